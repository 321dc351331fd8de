"""Tilesets: their cells, their hierarchy and their packs."""
import collections
import json
import math
import struct

from jobs import JobTest, ball, boxes
from svoz import morton, section, sections

TILES = {"format": "tiles", "voxelSize": 0.25, "tileSize": 16}


class Tilesets(JobTest):
    def setUp(self):
        super().setUp()
        self.write("in/model.obj", ball((-3.1, 50.3, 7.7), 6))

    def build(self, *options, **keys):
        return self.run_job(*options, **{**TILES, **keys})["sources"][0]

    def single_run(self, voxel_size, *options):
        self.call("in/model.obj", "single.svoz", "--voxel-size", voxel_size, *options)
        return self.svoz("single.svoz").cells()

    def test_every_level_has_the_cells_and_the_colours_of_a_single_run(self):
        for keys, options in [({"tileSize": 8, "batchedFileSize": 1}, ""), ({"tileSize": 128, "levels":
                                                                             3}, ""),
                              ({"thin": True, "up": "z", "levels": 2}, "--thin --up z"),
                              ({"bounds": [-8, 48, 0, 1, 55, 9]}, "--bounds -8,48,0,1,55,9")]:
            with self.subTest(keys):
                for facts in self.build(**keys)["levels"]:
                    cells = self.level(facts["level"])
                    self.assert_same_cells(cells, self.single_run(facts["voxel_size"], *options.split()))
                    self.assertEqual((facts["voxels"], facts["voxel_size"]),
                                     (len(cells), 0.25 * 2**facts["level"]))

    def test_faces_in_the_borders_of_tiles_and_of_the_model_leave_no_seam(self):
        room = boxes(("room", (0, 0, 0), (8, 4, 12)), ("step", (4, -4, 4), (12, 0, 8)))
        self.write("in/model.obj", room + "v 0 4 0\nv 0 4 4\nv 12 4 0\nf -1 -2 -3\n")
        self.build(tileSize=8)
        self.assert_same_cells(self.level(0), self.single_run(0.25))

    def test_solids_have_the_cells_and_the_colours_of_a_single_run(self):
        for solid, holes in [(True, 0), ("centres", 25), ("enclosed", 0)]:
            with self.subTest(solid):
                self.write("in/model.obj", ball((-3.1, 50.3, 7.7), 4.5, holes=holes))
                self.build(solid=solid, tileSize=8)
                option = "--solid" if solid is True else f"--solid={solid}"
                self.assert_same_cells(self.level(0), self.single_run(0.25, option))

    def test_a_large_solid_is_cut_into_whole_tiles(self):
        self.write("in/model.obj", boxes(("block", (0, 0, 0), (300, 256, 256))))
        for tile_size in (32, 128):
            facts = self.build(voxelSize=1, solid=True, tileSize=tile_size, levels=1)["levels"][0]
            self.assertEqual((facts["voxels"], facts["tiles"]),
                             (300 << 16, math.ceil(300 / tile_size) * (256 // tile_size)**2))
            self.assertEqual(self.report("info", "out/model.tiles/L0/0-0.svoz#0")["voxels"], tile_size ** 3)

    def test_a_tileset_may_exceed_65536_cells_a_side(self):
        rod = boxes(("rod", (-3, 0, 0), (140000, 3, 3)))
        for solid, across in ((False, 8), (True, 9)):
            self.write("in/model.obj", rod)
            facts = self.build(voxelSize=1, tileSize=1024, solid=solid)
            self.assertEqual((facts["size"], len(facts["levels"])), ([140003, 3, 3], 9))
            self.assertEqual(facts["levels"][0]["voxels"], 140003 * across + 2 * (9 - across))
        corners = [(0, 0, 0), (65530, 5, 131068), (-9000000, 3000000, 7)]
        self.write(
            "in/model.obj",
            boxes(*[(number, low, [start + 10 for start in low]) for number, low in enumerate(corners)]))
        self.build(voxelSize=1, tileSize=128)
        cells = self.level(0)
        self.assertEqual(len(cells), 3 * (10 ** 3 - 8 ** 3))
        self.assertLessEqual(set(corners), set(cells))

    def test_sizes_past_the_limits_are_refused_quickly(self):
        self.write("in/model.obj", boxes(("cube", (0, 0, 0), (1, 1, 1))))
        for voxel_size, words in [(1e-6, "16,777,216 tiles"), (1e-9, "tiles a side"), (1e-200, "2.44 cells")]:
            self.assertRegex(self.build(voxelSize=voxel_size, status=1)["error"], words)

    def test_the_hierarchy(self):
        self.write("in/a/second.obj", ball((30, 0, 0), 2))
        self.build(subtreeSize=12)
        tiles = self.tiles()
        self.assertEqual([tile.uri for tile in tiles if tile.parent is tiles[0]],
                         ["a/second.tiles/tileset.json", "model.tiles/tileset.json"])
        self.assertEqual({tile.level for tile in tiles}, {None, 0, 1, 2})
        for tile in tiles:
            low, high = tile.box()
            if tile.parent:
                self.assertLessEqual(tile.facts["geometricError"], tile.parent.facts["geometricError"])
                for start, end, outer_start, outer_end in zip(low, high, *tile.parent.box()):
                    self.assertTrue(outer_start - 1e-12 <= start < end <= outer_end + 1e-12)
            if tile.level is not None:
                size = 0.25 * 2 ** tile.level
                self.assertAlmostEqual(tile.facts["geometricError"], size * 3 ** 0.5)
                self.assertEqual(("children" in tile.facts, tile.facts["extras"]["voxels"]),
                                 (tile.level > 0, len(tile.cells())))
                for start, end, along in zip(low, high, zip(*tile.cells())):
                    self.assertTrue(start <= size * min(along) and size * (max(along) + 1) <= end)
        nodes = collections.Counter(tile.file for tile in tiles)
        self.assertTrue(len(nodes) > 4 and max(nodes.values()) <= 12)
        for file in nodes:
            document = json.loads(file.read_text())
            self.assertEqual((document["asset"]["version"], document["root"]["refine"]), ("1.1", "REPLACE"))
        facts = self.report("info", "out/tileset.json")
        self.assertEqual((facts["levels"], facts["tiles"], facts["voxels"]),
                         (3, sum(tile.level is not None for tile in tiles), len(self.level(0))))

    def test_options_for_levels(self):
        def errors():
            return {
                tile.level: tile.facts["geometricError"]
                for tile in self.tiles() if tile.level is not None
            }

        self.build(levelThresholds=[0, 5])
        self.assertEqual(errors(), {0: 0, 1: 5, 2: 10})
        self.build(levelThresholds=[9, 3], levels=2)
        self.assertEqual(errors(), {0: 3, 1: 9})
        self.assertEqual([facts["voxel_size"] for facts in self.build(minCellSize=8)["levels"]], [0.5, 1])
        self.assert_same_cells(self.level(1), self.single_run(0.5))
        self.assertEqual([facts["tiles"] for facts in self.build(minCellSize=60)["levels"]], [1])
        self.write("in/model.obj", boxes(("big", (0, 0, 0), (8, 2, 2)), ("small", (15, 0, 0), (16, 1, 1))))
        self.build(levelCulling=[0, 1, 1.5], colorizeLevels=True)
        levels = [self.level(level) for level in range(3)]
        self.assertEqual([max(cells)[0] for cells in levels], [63, 31, 7])
        self.assertEqual([{colour for colour, _ in cells.values()} for cells in levels],
                         [{(227, 100, 100, 127)}, {(100, 227, 100, 127)}, {(100, 100, 227, 127)}])

    def test_culling_everything_is_said(self):
        self.build(levelCulling=[0, 99])
        self.assertIn("leaves nothing from level 1 up", self.errors)
        self.assertIn("drops every part", self.build(levelCulling=[99], status=1)["error"])

    def test_a_coarse_tile_whose_finer_ones_are_empty_is_replaced_by_nothing(self):
        self.write("in/model.obj", boxes(("big", (0, 0, 0), (4, 4, 4)),
                                         ("sheet", (60, 0.9, 0), (64, 1.1, 4))))
        self.build(voxelSize=1, tileSize=8, solid="centres")
        self.assertEqual({tile.level for tile in self.tiles() if "children" not in tile.facts}, {None, 0})
        self.assertEqual((len(self.level(0)), len(self.level(1))), (64, 8 + 4))

    def test_packs_hold_whole_groups_in_morton_order_at_about_the_size_asked_for(self):
        self.build(voxelSize=0.05, tileSize=8, levels=1, batchedFileSize="16K")
        packs = sorted((self.folder / "out/model.tiles/L0").iterdir(),
                       key=lambda path: [*map(int, path.stem.split("-"))])
        sizes = sorted(path.stat().st_size / 16384 for path in packs)
        self.assertTrue(
            len(sizes) > 10 and sizes[0] > 0.25 and sizes[-1] < 1.8 and 0.7 < sizes[len(sizes) // 2] < 1.4,
            sizes)
        numbers = [[morton(corner) // side**3 for corner, side, _ in self.svoz(path).tiles()]
                   for path in packs]
        self.assertEqual(sum(numbers, []), sorted(set(sum(numbers, []))))
        self.assertTrue(all(before[-1] // 8 < after[0] // 8 for before, after in zip(numbers, numbers[1:])))
        self.assertLess(
            self.build(voxelSize=0.05, tileSize=128, compressionLevel=19)["bytes"],
            self.build(voxelSize=0.05, tileSize=128)["bytes"])

    def test_a_pack_opens_whole_or_by_tile(self):
        self.build()
        name = "out/model.tiles/L0/0-0.svoz"
        self.call("convert", name, "whole.svoz")
        self.assert_same_cells(self.svoz("whole.svoz").cells(), self.level(0))
        tile = next(tile for tile in self.tiles() if tile.level == 0 and tile.uri.endswith("#5"))
        self.call("convert", tile.path, "tile.svoz")
        self.assert_same_cells(self.svoz("tile.svoz").cells(), tile.cells())
        self.call("compare", tile.path, "tile.svoz")
        self.assert_refused(["info", name + "#9999"], 1, "there is no .*#9999")
        self.assert_refused(["convert", "out/tileset.json", "out.svo"], 2, "PACK.svoz#N")
        for word, value in [(0, 3), (0, 16), (3, 11), (4, 0), (4, 2), (4, 1 << 20), (5, 1), (7, 99)]:
            file = self.svoz(name)
            entries = bytearray(dict(sections(file.more_directory))["TILE"])
            struct.pack_into("<I", entries, 64 + 4 * word,
                             value + (word == 0) * struct.unpack_from("<I", entries, 64)[0])
            file.more_directory = section("TILE", entries)
            self.write("bad.svoz", file.pack())
            self.assert_refused(["info", "bad.svoz#1"], 1, "not a valid .svoz")

    def test_a_changed_job_leaves_only_its_own_files_and_the_users(self):
        self.build(voxelSize=0.1, batchedFileSize=2000, subtreeSize=9, content="svoz")
        self.write("out/model.tiles/L0/notes.txt", "mine")
        self.assertEqual(self.build(levels=2)["status"], "written")
        self.assertEqual(self.build(levels=2, subtreeSize=20, levelThresholds=[1, 7])["status"], "skipped")
        self.build(levels=2, subtreeSize=20, levelThresholds=[1, 7], destination="fresh")
        self.assert_same_results(self.results(),
                                 {**self.results("fresh"), "model.tiles/L0/notes.txt": b"mine"})
        self.build(skipAsset=True)
        self.assertIn("out/tileset.json is from an earlier run", self.errors)
        self.build(destination="bare", skipAsset=True)
        self.assertEqual({name.split("/")[0] for name in self.results("bare")}, {"model.tiles"})

    def test_a_damaged_hierarchy_is_refused(self):
        self.build()
        master = (self.folder / "out/tileset.json").read_text()
        for old, new, words in [("model.tiles/", "", "linked to twice"),
                                ("model.", "absent.", "absent.tiles"),
                                ('"version":2', '"version":3', "later release"),
                                ('"extras"', '"x"', "another program"),
                                ('"box":[', '"box":[1,', "12 numbers"), ("tileset.json", "a.b3dm", "a.b3dm"),
                                ('"size":[', '"size":[-', "out of range")]:
            self.write("out/tileset.json", master.replace(old, new))
            self.assert_refused(["info", "out/tileset.json"], 1, words)
        self.assert_refused(["info", "job.json"], 1, "voxelizer batch")

    def test_info_names_a_tile_file_that_is_missing_empty_or_cut(self):
        for content in ("svoz", "glb"):
            self.build(content=content, destination=content, voxelSize=0.5)
            path = max((self.folder / content / "model.tiles/L0").iterdir())
            whole = path.read_bytes()
            for damaged in (b"", whole[:-1], whole[:len(whole) // 2], bytes(len(whole)), None):
                with self.subTest(content=content, bytes=damaged and len(damaged)):
                    path.unlink() if damaged is None else path.write_bytes(damaged)
                    self.assert_refused(["info", f"{content}/tileset.json"], 1, f"L0/{path.name}")
        self.build(tileSize=64, levels=1)
        root = self.folder / "out/model.tiles/tileset.json"
        root.write_text(root.read_text().replace('"tile":0', '"tile":99'))
        self.assert_refused(["info", root], 1, "there is no .*svoz#99")

    def test_packs_are_declared_by_an_extension_and_the_summary_says_what_cesium_needs(self):
        for content, declared in (("svoz", ["VOXELIZER_content_svoz"]), ("glb", None)):
            self.write_job(**TILES, content=content, subtreeSize=9)
            self.assertEqual('CesiumJS needs "content": "glb"' in self.call("batch", "job.json")[0],
                             content == "svoz")
            for tile in self.tiles():
                document = json.loads(tile.file.read_text())
                self.assertEqual([document.get(f"extensions{key}") for key in ("Used", "Required")],
                                 [declared] * 2)
                self.assertTrue(not tile.uri or (tile.file.parent / tile.facts["content"]["uri"]).is_file())
