"""A job's units, axes and allowed folders."""
import json
import re
import struct

from harness import QUARTERS, WALL
from jobs import JobTest, boxes

TILES = {"format": "tiles", "tileSize": 8}
BOX = boxes(("box", (100, 0, 0), (300, 100, 50)))
# Its triangle reaches 100 along x and 50 along z.
COLLADA = """<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="f" count="9">0 0 0 100 0 0 0 0 50</float_array><technique_common>
<accessor source="#f" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>
"""


def node_of(glb):
    return json.loads(glb[20:20 + struct.unpack_from("<I", glb, 12)[0]])["nodes"][0]


class JobUnits(JobTest):
    def build(self, *options, **keys):
        return self.run_job(*options, **keys)["sources"][0]

    def assert_near(self, found, expected):
        self.assertEqual([round(value, 3) for value in found], expected)

    def test_lengths_with_units_are_the_bare_ones(self):
        self.write("in/box.obj", BOX)
        bare = {"voxelSize": 7, "bounds": [0, 0, 0, 250, 100, 50], "minBounds": [-1, -1, -1],
                "maxBounds": [400, 400, 400], "minCellSize": 100, "levelCulling": [0, 20],
                "levelThresholds": [10, 30]}
        suffixed = {"voxelSize": "7cm", "bounds": [0, 0, 0, "2.5m", 100, "500 mm"], "minBounds": ["-1cm"] * 3,
                    "maxBounds": ["4m"] * 3, "minCellSize": "1m", "levelCulling": [0, "0.2m"],
                    "levelThresholds": ["10cm", 30]}
        for keys in ({"format": "svoz"}, TILES):
            self.run_job(**keys, **bare, units="cm", destination="bare")
            for shard in ("0/2", "1/2"):
                self.run_job("--shard", shard, **keys, **suffixed, units="cm")
            self.run_job("--finish", **keys, **suffixed, units="cm")
            self.assert_same_results(self.results(), self.results("bare"))

    def test_a_length_with_a_unit_fails_only_the_sources_that_state_none(self):
        self.write("in/box.obj", BOX)
        self.write("in/sail.dae", COLLADA)
        for keys in ({}, TILES):
            for outcome in ("written", "skipped"):
                box, sail = self.run_job(**keys, voxelSize="5cm", status=1)["sources"]
                self.assertRegex(box["error"], '"voxelSize" has a unit, .* "units"')
                self.assertEqual((sail["status"], sail["size"]), (outcome, [20, 10, 1]))

    def test_a_glb_is_in_metres_where_the_unit_is_known(self):
        self.write("in/box.obj", BOX)
        for units, scale in ((None, 1), ("cm", 0.01), ("mm", 0.001)):
            self.assertEqual(self.build(format="glb", voxelSize=25, units=units)["status"], "written")
            node = node_of(self.results()["box.glb"])
            self.assert_near([node["translation"][0], node["scale"][0]], [100 * scale, 25 * scale])

    def test_a_tileset_is_in_metres_throughout(self):
        self.write("in/box.obj", BOX)
        for content in ("glb", "svoz"):
            facts = self.build(**TILES, voxelSize=12.5, units="cm", content=content)
            self.assertEqual((facts["voxel_size"], facts["metres_per_unit"]), (12.5, 0.01))
            self.assert_near(sum(self.tiles()[0].box(), []), [1, 0, 0, 3, 1, 0.5])
            tile = next(tile for tile in self.tiles() if tile.level == 0)
            self.assertAlmostEqual(tile.facts["geometricError"], 0.125 * 3 ** 0.5)
            if content == "glb":
                node = node_of(tile.path.read_bytes())
                self.assertEqual((node["translation"], node["scale"]), ([1, 0, 0], [0.125] * 3))
        for path in ("out/tileset.json", tile.path):
            facts = self.report("info", path)
            self.assertEqual((facts["origin"], facts["voxel_size"], facts["unit"]), ([1, 0, 0], 0.125, "m"))

    def test_a_master_states_its_unit_only_if_all_its_tilesets_do(self):
        self.write("in/sail.dae", COLLADA)
        self.run_job(**TILES, voxelSize="25cm", content="glb")
        self.assertRegex(self.call("info", "out/tileset.json")[0], "units +m\n")
        self.run_job(**TILES, voxelSize=0.5, content="glb", source="cube.obj")
        self.assertRegex(self.call("info", "out/tileset.json")[0], "units +not stated\n")

    def test_jobs_in_different_units_share_a_lattice(self):
        self.write("in/box.obj", BOX)
        self.write("more/post.obj", boxes(("post", (0, 0, 0), (100, 2000, 100))))
        self.run_job(**TILES, voxelSize="10cm", units="cm")
        self.run_job(**TILES, voxelSize="10cm", units="mm", source="more")
        self.assertEqual((self.report("info", "out/tileset.json")["size"], self.errors), ([30, 20, 5], ""))

    def test_up_replaces_what_the_file_says(self):
        self.write("in/sail.dae", COLLADA)
        for up, size in ((None, [20, 10, 1]), ("z", [20, 10, 1]), ("y", [20, 1, 10])):
            facts = self.build(voxelSize="5cm", up=up)
            self.assertEqual((facts["status"], facts["size"]), ("written", size))

    def test_a_model_may_name_files_under_the_source_and_the_allowed_folders(self):
        self.write("in/walls/wall.obj", WALL)
        self.write("in/common/paint.png", QUARTERS)
        self.write("private/paint.png", QUARTERS)
        for name, allowed, colours in [("../common", None, 4), ("../../private", None, 1),
                                       ("../../private", "private", 4), ("../../private", ["in"], 1),
                                       (self.folder / "private", ["in", "private/"], 4)]:
            with self.subTest(name=name, allowed=allowed):
                text = f"newmtl paint\nmap_Kd {name}/paint.png\n"
                if self.results("in").get("walls/wall.mtl") != text.encode():
                    self.write("in/walls/wall.mtl", text)
                self.assertEqual(self.build(height=2, allowDir=allowed)["status"], "written")
                self.assertEqual(len(set(self.svoz("out/walls/wall.svoz").cells().values())), colours)
                self.assertEqual(bool(re.search('outside.*"allowDir"', self.errors)), colours == 1)
