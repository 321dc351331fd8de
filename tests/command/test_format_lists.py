"""Jobs that list several formats."""
import shutil

from harness import CUBE, FORMATS, QUARTERS, WALL, png
from jobs import JobTest, ball, site

ALL = [extension[1:] for extension in FORMATS]


class FormatLists(JobTest):
    def setUp(self):
        super().setUp()
        self.write("in/ball.obj", ball((0, 0, 0), 1))

    def statuses(self, *options, **keys):
        return {entry["output"]: entry["status"]
                for entry in self.run_job(*options, **{"height": 8, **keys})["sources"]}

    def written(self, **keys):
        return [output for output, status in self.statuses(**keys).items() if status == "written"]

    def assert_like_single_jobs(self, formats, **keys):
        for folder in ("out", "single"):
            shutil.rmtree(self.folder / folder, ignore_errors=True)
        together = {entry["output"]: entry for entry in self.run_job(format=formats, **keys)["sources"]}
        for name in formats:
            for alone in self.run_job(format=name, destination="single", **keys)["sources"]:
                listed = together[alone["output"]]
                listed["warnings"] = [text.replace("out/", "single/") for text in listed["warnings"]]
                self.assertEqual({**listed, "seconds": 0}, {**alone, "seconds": 0})
        self.assert_same_results(self.results(), self.results("single"))

    def test_each_file_and_its_statistics_are_those_of_a_job_with_one_format(self):
        self.write_glazed().rename(self.folder / "in/glazed.obj")
        (self.folder / "glazed.mtl").rename(self.folder / "in/glazed.mtl")
        self.write("in/wall.obj", WALL)
        self.write("in/wall.mtl", "newmtl paint\nmap_Kd leaf.png\nmap_d leaf.png\nmap_Ke lost.png\n")
        self.write("in/leaf.png", png([[(9, 200, 9, 255), (0, 9, 0, 0)], [(0, 0, 0, 0), (200, 9, 9, 255)]]))
        self.assert_like_single_jobs(ALL, height=20)
        self.assert_like_single_jobs(ALL[::-1], height=70, solid=True, pattern="[bg]*.obj", memory="1M")

    def test_channels_and_ids_reach_every_file(self):
        self.assert_like_single_jobs(["npy", "svoz", "ply", "nrrd", "npz"], height=20, **{"with": "normal"})
        self.write("in/site.glb", site())
        self.write("keep.txt", "House\n\nTür\nRoof")
        for solid in (False, True):
            self.assert_like_single_jobs(["npy", "glb", "svoz", "npz", "ply"], voxelSize=0.2,
                                         keepList="keep.txt", pattern="*.glb", solid=solid)

    def test_dense_and_sparse_files_each_get_their_kind_of_field(self):
        formats = ["npy", "svoz", "nrrd", "vdb", "npz"]
        for keys in ({"with": "distance"}, {"with": "distance", "band": 1.5}, {"with": "coverage"}):
            self.assert_like_single_jobs(formats, height=20, **keys)

    def test_a_further_format_makes_only_its_files_and_a_formats_option_concerns_only_those(self):
        self.write("colours.png", QUARTERS)
        self.assertEqual(self.written(format="svoz"), ["ball.svoz"])
        self.assertEqual(self.written(format=["vox", "svoz", "svo"]), ["ball.vox", "ball.svo"])
        keys = {"format": ["svoz", "svo", "vox"], "palette": "colours.png", "dag": True}
        self.assertEqual(self.written(**keys), ["ball.svo", "ball.vox"])
        self.assertEqual(self.written(format=["vox"], palette="colours.png"), [])
        self.write("colours.png", png([[(1, 2, 3), (200, 100, 0)]]))
        self.assertEqual(self.written(**keys, compressionLevel=9), ["ball.svoz", "ball.vox"])
        self.call("in/ball.obj", 8, "single.vox", "--palette", "colours.png")
        self.call("in/ball.obj", 8, "single.svo", "--dag")
        for extension in ("vox", "svo"):
            self.assertEqual(self.results()[f"ball.{extension}"],
                             (self.folder / f"single.{extension}").read_bytes())

    def test_every_files_record_lists_the_models_textures(self):
        self.write("in/ball.obj", WALL)
        self.write("in/wall.mtl", "newmtl paint\nmap_Kd wall.png\n")
        self.write("in/wall.png", QUARTERS)
        self.run_job(format=["svoz", "vox"], height=8)
        self.write("in/wall.png", png([[(1, 2, 3)]]))
        self.assertEqual(self.written(format=["svoz", "vox"]), ["ball.svoz", "ball.vox"])

    def test_a_file_that_fails_leaves_the_others(self):
        self.write("out/ball.vox", "mine")
        self.assertEqual(self.statuses(format=["vox", "svoz"], status=1),
                         {"ball.vox": "failed", "ball.svoz": "written"})
        self.assertEqual(self.results()["ball.vox"], b"mine")
        self.assertIn("1 of 2 files failed", self.errors)
        self.write("in/ball.obj", CUBE.replace("v 1 ", "v 5000 "))
        self.assertEqual(self.statuses(format=["binvox", "svoz", "npz"], height=1, status=1),
                         {"ball.binvox": "failed", "ball.svoz": "written", "ball.npz": "written"})

    def test_a_damaged_model_is_reported_once_and_fails_each_file(self):
        self.write("in/ball.obj", "v 0 0 0\nf 1 2 9\n")
        for options in ([], ["--finish"]):
            entries = self.run_job(*options, format=["svoz", "vox"], height=8, status=1)["sources"]
            self.assertEqual([entry["status"] for entry in entries], ["failed", "failed"])
            self.assertEqual(entries[0]["error"], entries[1]["error"])
            self.assertEqual(self.errors.count(entries[0]["error"]), 1)

    def test_a_models_files_come_from_one_shard(self):
        self.write("in/cube.obj", CUBE)
        self.write("in/cube.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 1\n3 0 1 2\n")
        formats = ["svoz", "npz"]
        self.assertEqual(list(self.statuses("--shard", "1/2", format=formats)),
                         ["cube.obj.svoz", "cube.obj.npz"])
        report = self.run_job("--finish", format=formats, height=8, status=1)
        self.assertEqual((report["written"], report["missing"]), (2, 4))
        self.run_job("--shard", "0/2", format=formats, height=8)
        self.assertEqual(self.run_job("--finish", format=formats, height=8)["written"], 6)
        self.run_job(format=formats, height=8, destination="whole", threads=2)
        self.assert_same_results(self.results(), self.results("whole"))

    def test_a_model_that_proves_too_large_to_share_the_threads_keeps_its_skipped_file(self):
        self.write("in/large.obj", CUBE.replace(" 1 0 0\n", " 1700 0 0\n") + "v 0 1700 1700\nf 1 2 9\n" * 12)
        keys = {"height": None, "voxelSize": 1, "threads": 2}
        self.run_job(format="svoz", **keys)
        self.assertEqual(self.statuses(format=["svoz", "svo"], **keys),
                         {"ball.svoz": "skipped", "ball.svo": "written",
                          "large.svoz": "skipped", "large.svo": "written"})

    def test_what_a_list_cannot_do_is_refused(self):
        self.write("keep.txt", "House")
        for words, keys in [
            ("empty list", {"format": []}),
            ("lists .vox twice", {"format": ["vox", "svoz", ".VOX"]}),
            ('"tiles" with other formats.*another job', {"format": ["tiles", "svoz"]}),
            ('"obj", but must be', {"format": ["svoz", "obj"]}),
            ('"format" must be', {"format": ["svoz", 3]}),
            ('"dag" is for the format .svo', {"format": ["svoz", "vox"], "dag": True}),
            (".vox file holds no normals", {"format": ["svoz", "vox"], "with": "normal"}),
            ('"keepList": a .vox file holds no object ids',
             {"format": ["svoz", "vox"], "keepList": "keep.txt"}),
        ]:
            with self.subTest(words):
                self.assert_job_refused(words, height=8, **keys)
