"""Batch jobs: their keys, finding sources, and what is done again."""
import json
import os
import shutil

from gltf import arm, wall
from harness import CUBE, FORMATS, GOLDEN, QUARTERS, RED, WALL, png
from jobs import JobTest, ball


class Batch(JobTest):
    def setUp(self):
        super().setUp()
        self.write("in/cube.obj", CUBE)

    def outcomes(self, **keys):
        return {source["source"]: source["status"] for source in self.run_job(**keys)["sources"]}

    def written(self, **keys):
        return [
            name for name, outcome in self.outcomes(**{"height": 8, **keys}).items() if outcome == "written"
        ]

    def test_every_format_is_what_the_command_writes(self):
        self.write("in/a/b.1.obj", ball((0, 0, 0), 1))
        for extension in FORMATS:
            with self.subTest(extension):
                self.run_job(format=extension[1:], height=12, threads=2)
                self.call("in/a/b.1.obj", 12, "single" + extension)
                self.assertEqual(self.results()["a/b.1" + extension],
                                 (self.folder / f"single{extension}").read_bytes())

    def test_each_option_is_the_commands(self):
        shutil.rmtree(self.folder / "in")
        self.write("in/arm.gltf", arm().paint("leaf.png", alphaMode="MASK").text())
        self.write("maps/leaf.png", png([[(*RED, 255), (0, 9, 0, 0)]]))
        self.write("colours.png", QUARTERS)
        self.write("blocks.txt", "minecraft:stone\nminecraft:red_wool\n")
        self.call("bake", self.write("ball.obj", ball((0, 0, 0), 1)), "ball.vxb.gz")
        for source, extension, keys, options in [
            ("in/arm.gltf", "svoz", {"animation": "bend", "time": 0.5, "textureDir": "maps"},
             "9 --animation bend --time 0.5 --texture-dir maps"),
            ("in/arm.gltf", "svoz", {"animation": 0, "time": 1, "textureDir": "maps", "opaque": True},
             "9 --time 1 --opaque --texture-dir maps"),
            ("ball.vxb.gz", "svoz", {"fit": "longest", "up": "z", "thin": True},
             "9 --fit longest --up z --thin"),
            ("ball.obj", "svoz", {"cube": True, "solid": "centres"}, "9 --cube --solid=centres"),
            ("ball.obj", "svoz", {"height": None, "voxelSize": 0.1, "bounds": [0, 0, 0, 1, 2, 1]},
             "--voxel-size 0.1 --bounds 0,0,0,1,2,1"),
            ("ball.obj", "npy", {"solid": True}, "9 --solid"),
            ("cube.obj", "svo", {"dag": True, "solid": False}, "9 --dag"),
            ("ball.obj", "vox", {"palette": "colours.png"}, "9 --palette colours.png"),
            ("ball.obj", "schem", {"blocks": "blocks.txt", "dither": True}, "9 --blocks blocks.txt --dither"),
        ]:
            with self.subTest(options):
                output = self.run_job(
                    **{"source": source, "format": extension, "height": 9, **keys})["sources"][0]["output"]
                self.call(source, *options.split(), f"single.{extension}")
                self.assertEqual(self.results()[output], (self.folder / f"single.{extension}").read_bytes())

    def test_paths_lead_from_the_job_file_and_all_may_move_together(self):
        self.write("a/in/cube.obj", CUBE)
        self.write_job(height=4, statistics="logs/report.json").rename(self.folder / "a" / "job.json")
        self.assertIn("1 written, 0 up to date, 0 failed", self.call("batch", "a/job.json")[0])
        (self.folder / "a").rename(self.folder / "b")
        self.assertIn("0 written, 1 up to date", self.call("batch", self.folder / "b" / "job.json")[0])
        source, = json.loads((self.folder / "b/out/logs/report.json").read_text())["sources"]
        self.assertEqual([source[key] for key in ("output", "size", "voxels", "triangles", "bytes")],
                         ["cube.svoz", [4, 4, 4], 56, 12, (self.folder / "b/out/cube.svoz").stat().st_size])

    def test_patterns(self):
        for name in ("a/b/deep.OBJ", "a/top.obj", "c/b/other.obj", ".hidden/x.obj", "._cube.obj",
                     "notes.txt"):
            self.write(f"in/{name}", CUBE)
        (self.folder / "in/a/loop").symlink_to("..")
        everything = ["a/b/deep.OBJ", "a/top.obj", "c/b/other.obj", "cube.obj"]
        for pattern, names in [(None, everything), ("*.obj", everything), ("**/*.obj", everything),
                               ("a/*.obj", ["a/top.obj"]), ("./a/**", everything[:2]),
                               ("a/**/d*", everything[:1]), ("{top,c{u,x}be}.*", everything[1::2]),
                               (["o*", "?op.*"], everything[1:3])]:
            with self.subTest(pattern):
                self.assertEqual(list(self.outcomes(height=2, pattern=pattern)), names)

    def test_only_what_has_changed_is_done_again(self):
        self.write("in/wall.obj", WALL)
        self.write("in/wall.mtl", "newmtl paint\nmap_Kd paint.png\n")
        self.write("in/card.gltf", (card := wall().paint("card.png")).text("card.bin"))
        self.write("in/card.bin", card.data)
        self.write("in/card.png", QUARTERS)
        everything = ["card.gltf", "cube.obj", "wall.obj"]
        self.assertEqual(self.written(), everything)
        self.assertEqual(self.written(threads=1, statistics=True, thin=False), [])
        self.write("in/paint.png", QUARTERS)
        self.assertEqual(self.written(), ["wall.obj"])
        for name, source in [("cube.obj", "cube.obj"), ("wall.mtl", "wall.obj"), ("paint.png", "wall.obj"),
                             ("card.bin", "card.gltf"), ("card.png", "card.gltf")]:
            os.utime(self.folder / "in" / name, (1, 1))
            self.assertEqual(self.written(), [source])
        (self.folder / "out/cube.svoz").unlink()
        self.assertEqual(self.written(), ["cube.obj"])
        for record in (self.folder / "out/.voxelizer").iterdir():
            record.write_bytes(record.read_bytes()[:-3])
        self.assertEqual(self.written(), everything)
        self.assertEqual(self.written(forceUpdate=True), everything)
        self.assertEqual(self.written(height=9), everything)

    def test_a_lost_file_is_seen_under_any_name_that_the_search_finds(self):
        for keys in ({}, {"format": "tiles", "height": None, "voxelSize": 0.5}):
            for name in ("a/art/t.png", "a/T.PNG", "a/Textures/t.png", "a/ART/T.png", "TEXTURES/Art/t.PNG",
                         "../maps/T.png"):
                with self.subTest(keys=keys, name=name):
                    shutil.rmtree(self.folder / "in")
                    self.write("in/a/wall.obj", WALL)
                    self.write("in/a/WALL.mtl", "newmtl paint\nmap_Kd art/t.png\n")
                    self.write("maps/other.png", QUARTERS)
                    for expected, supplied in [(["a/wall.obj"], "a/u.png"), ([], name),
                                               (["a/wall.obj"], "b.png"), ([], "c.png")]:
                        self.assertEqual(self.written(**keys, textureDir="maps"), expected)
                        self.write(f"in/{supplied}", QUARTERS)
                    (self.folder / "in" / name).unlink()
                    self.assertEqual(self.written(**keys, textureDir="maps"), ["a/wall.obj"])

    def test_bad_sources_are_reported_in_order_and_the_rest_go_on(self):
        self.write("in/a.obj", "")
        self.write("in/b.glb", wall().binary()[:90])
        (self.folder / "in/gone.obj").symlink_to("nowhere")
        os.mkfifo(self.folder / "in/pipe.obj")
        self.write("in/z.obj", CUBE)
        for skipped in (0, 2):
            report = self.run_job(height=4, threads=3, statistics=True, status=1)
            self.assertEqual((report["written"], report["skipped"], report["failed"]),
                             (2 - skipped, skipped, 4))
            self.assertRegex(self.errors,
                             r"(?s)error: in/a.obj: the file is empty.*b.glb.*gone.*pipe.*4 of 6")
        self.assertEqual(sorted(self.results()), ["cube.svoz", "z.svoz"])
        self.assertIn("is empty",
                      json.loads((self.folder / "out/statistics.json").read_text())["sources"][0]["error"])

    def test_results_among_the_sources_are_not_taken_for_models(self):
        for destination in ("in", "in/voxels", "."):
            with self.subTest(destination):
                for outcome in ("written", "skipped"):
                    self.assertEqual(self.outcomes(destination=destination, format="ply", height=4),
                                     {"cube.obj": outcome})
                shutil.rmtree(self.folder / "in")
                self.write("in/cube.obj", CUBE)

    def test_names_stay_text(self):
        names = ['a "b"\n#%.obj', os.fsdecode(b"caf\xe9.obj")]
        for name in names:
            self.write(f"in/{name}", CUBE)
        self.assertEqual(list(self.outcomes(format="tiles", voxelSize=0.5)),
                         [names[0], "caf\ufffd.obj", "cube.obj"])
        self.assertEqual([child["content"]["uri"] for child in self.tiles()[0].facts["children"]][:2],
                         ["a%20%22b%22%0A%23%25.tiles/tileset.json", "caf%E9.tiles/tileset.json"])
        self.assertEqual(self.report("info", "out/tileset.json")["voxels"], 3 * 8)

    def test_a_job_as_editors_save_it(self):
        text = json.dumps(json.loads(self.write_job(height=4.0, destination="öut/").read_text()), indent=1,
                          ensure_ascii=False)
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            self.write("job.json", text.replace("\n", "\r\n").encode(encoding))
            self.assertIn("56 voxels", self.call("batch", "job.json")[0])
        self.assertEqual(list(self.results("öut")), ["cube.svoz"])
        for content, words in [(text.encode("latin-1"), "line 3: .*save it as UTF-8"), ("", "not valid JSON"),
                               ('{"height": 4, "height": 5}', "duplicate"), ("[]", "one JSON object"),
                               ("[" * 100000, "depth"), (" " * (5 << 20), "limit of 4 MiB")]:
            self.write("job.json", content)
            self.assert_refused(["batch", "job.json"], 1, f"job.json: .*{words}")

    def test_a_wrong_job_is_refused_before_any_work(self):
        tiles = {"format": "tiles", "height": None, "voxelSize": 1}
        for keys, words in [
            ({"voxelsize": 1}, 'unknown key "voxelsize"; the nearest valid one is "voxelSize"'),
            ({"keep_list": "a"}, '"keep_list".*"keepList"'),
            ({"heigth": 1}, '"heigth".*"height"'),
            ({"dest": "a"}, '"dest".*"destination"'),
            ({"height": "64"}, '"height" must be a whole number.*"64"'),
            ({"height": 1.5}, '"height" must'),
            ({"height": None}, '"height" or "voxelSize"'),
            ({"source": None}, 'needs the key "source"'),
            ({"source": "absent"}, "absent: No such"),
            ({"format": "obj"}, '"obj", but must be "tiles" or one of .svo'),
            ({"format": "a.svo"}, "must be"),
            ({"solid": "yes"}, '"solid" must'),
            ({"thin": 1}, '"thin" must be true or false'),
            ({"voxelSize": 1}, "cannot be combined"),
            ({"dag": True}, '"dag" is for the format .svo'),
            ({"bounds": [0, 0, 0, 1, 1]}, "six numbers"),
            ({"bounds": [0, 0, 0, 1, 1, 0]}, "each minimum below"),
            ({"minBounds": [0, 2, 0], "maxBounds": [1, 1, 1]}, "above .* in y"),
            ({"memory": "2K"}, '"memory" must'),
            ({"pattern": "*.fbx"}, "no file that matches"),
            ({"pattern": "{a,b}" * 13}, "limit of 4,096 patterns"),
            ({"keepList": "absent.txt"}, "absent.txt"),
            *(({"keepList": "cube.obj", "format": name[1:]}, f"{name} file holds no object ids; .*.svoz")
              for name in (".svo", ".vox", ".schem", ".binvox")),
            ({"allowDir": [".", "absent"]}, "no folder absent"),
            ({"units": "km"}, '"units" must be one of mm'),
            ({"height": None, "voxelSize": "5 parsecs"}, '"voxelSize" must .*"5cm"'),
            ({"height": None, "voxelSize": "-5cm"}, '"voxelSize" must'),
            ({"bounds": [0, 0, "2m", "1m", "1m", "100cm"]}, "each minimum below"),
            ({"textureDir": "absent"}, "no texture folder"),
            ({"format": "vox", "palette": "absent.png"}, "absent.png"),
            ({"statistics": "job.json", "destination": "."}, "neither the job"),
            ({"destination": "cube.obj"}, "cube.obj"),
            ({**tiles, "voxelSize": None}, 'tiles need "voxelSize"'),
            ({**tiles, "tileSize": 100}, "power of two"),
            ({**tiles, "content": "b3dm"}, '"svoz" or "glb"'),
            ({**tiles, "levelThresholds": [4, 2, 1]}, "finest level to the coarsest"),
            ({**tiles, "levels": 2, "minCellSize": 300}, "every one of the 2 levels"),
        ]:
            with self.subTest(keys):
                self.assert_job_refused(words, **{"height": 4, **keys})

    def outputs(self, *options, **keys):
        return {source["source"]: source["output"]
                for source in self.run_job(*options, **{"height": 4, **keys})["sources"]}

    def test_sources_that_would_share_an_output_keep_their_extensions(self):
        for name in ("a.obj", "a.OBJ", "a.obj.obj", "b/a.obj", "c.obj"):
            self.write(f"in/{name}", CUBE)
        self.call("bake", self.write("ball.obj", ball((0, 0, 0), 1)), "in/c.vxb.gz")
        expected = {"a.obj": "a.obj.svoz", "a.OBJ": "a.OBJ.svoz", "a.obj.obj": "a.obj.obj.svoz",
                    "b/a.obj": "b/a.svoz", "c.obj": "c.obj.svoz", "c.vxb.gz": "c.vxb.gz.svoz",
                    "cube.obj": "cube.svoz"}
        self.assertEqual({**self.outputs("--shard", "0/2"), **self.outputs("--shard", "1/2")}, expected)
        self.assertEqual(self.outputs(), expected)
        self.assertEqual(sorted(self.results()), sorted(expected.values()))
        self.assertNotEqual(self.results()["c.obj.svoz"], self.results()["c.vxb.gz.svoz"])
        self.assertEqual(self.written(height=4), [])

    def test_exclude_leaves_out_files_and_folders(self):
        for name in ("a.obj", "a.OBJ.obj", "old/b.obj", "new/Old/c.obj", "new/older.obj"):
            self.write(f"in/{name}", CUBE)
        self.assertEqual(list(self.outputs(exclude=["old", "{a,x}.*"])), ["cube.obj", "new/older.obj"])
        self.assertEqual(self.written(height=4, exclude="{new/**,a.*.obj}"), ["a.obj", "old/b.obj"])
        self.assert_job_refused('no model, apart from what "exclude" leaves out', height=4, exclude="*")

    def test_each_result_that_would_replace_a_source_fails_even_when_forced(self):
        for name in ("a", "b"):
            self.write(f"in/{name}.glb", wall().binary())
        report = self.run_job(height=4, destination="in", format="glb", forceUpdate=True, status=1)
        self.assertEqual((report["written"], report["failed"]), (1, 2))
        self.assertRegex(self.errors, "(?s)in/a.glb would be replaced .* is a source.*in/b.glb would")
        self.assertEqual(self.results("in")["a.glb"], wall().binary())
        self.write("in/in/a.obj", CUBE)
        self.run_job(height=4, destination=".", format="glb", forceUpdate=True, status=1)
        self.assertIn("result of in/in/a.obj, but it is a source", self.errors)

    def test_a_source_that_failed_lays_no_claim_to_its_output(self):
        beside = {"destination": "in", "format": "glb"}
        self.run_job(**beside, height=4, bounds=[5, 5, 5, 6, 6, 6], status=1)
        self.write("in/cube.glb", wall().binary())
        self.assertEqual(self.outputs(**beside), {"cube.glb": "cube.glb.glb", "cube.obj": "cube.obj.glb"})

    def test_a_key_without_effect_gets_a_warning(self):
        self.assertRegex(self.run_job(height=4, tileSize=64)["warnings"][0], '"tileSize" is for tiles')

    def test_the_command_line_overrides_the_jobs_device(self):
        self.write_job(height=4, device="gpu:999")
        self.assertNotIn("cube.obj", self.call("batch", "job.json", status=1)[1])
        self.assertIn("baseline",
                      self.report("batch", "job.json", "--device", "cpu:baseline")["sources"][0]["device"])

    def test_wrong_usage(self):
        for arguments, words in [("batch", "usage"), ("batch j.json --shard 3/3", "from 0 to N - 1"),
                                 ("batch j.json --shard -1/3", "K/N"), ("batch j.json --shard 1", "K/N"),
                                 ("batch j.json --shard 0/2 --finish", "does not go with"),
                                 ("batch j.json --solid", "has a key for it"),
                                 ("cube.obj 4 out.svo --finish", "for batch")]:
            self.assert_refused(arguments.split(), 2, words)

    def test_the_golden_tileset_of_version_2_is_in_metres(self):
        path = GOLDEN / "job-v2/tiles/tileset.json"
        facts = self.report("info", path)
        self.assertEqual((facts["voxels"], facts["voxel_size"], facts["origin"]), (286, 0.005, [-0.04, 0, 0]))
        self.assert_same_cells(self.level(0, path), self.level(0, GOLDEN / "job-v1/tiles/tileset.json"))

    def test_the_golden_job_still_gives_its_golden_tileset(self):
        shutil.copytree(GOLDEN / "job-v1", self.folder / "job")
        expected = self.level(0, "job/tiles/tileset.json")
        self.assertEqual(self.report("info", "job/tiles/tileset.json")["voxels"], len(expected))
        tile = next(tile for tile in self.tiles("job/tiles/tileset.json") if tile.level == 0)
        self.call("convert", tile.path, "tile.svoz")
        self.assert_same_cells(self.svoz("tile.svoz").cells(), tile.cells())
        shutil.rmtree(self.folder / "job/tiles")
        self.assertEqual(self.call("batch", "job/job.json")[1], "")
        self.assert_same_cells(self.level(0, "job/tiles/tileset.json"), expected)
