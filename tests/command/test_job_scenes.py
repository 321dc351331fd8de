"""Assemblies, placing and fields in a job: its files are the command's, and so is each level of a tileset."""
from harness import CUBE
from jobs import JobTest, ball, site

CASES = [
    ({"rotate": [20, 90, 0], "mirror": "x"}, "--rotate 20,90,0 --mirror x"),
    ({"up": "z", "mirror": ["y", "z"], "rotate": [0, 0, 90]}, "--up z --mirror y,z --rotate 0,0,90"),
    ({"skip": "Tür", "ids": "object"}, "--skip Tür --ids object"),
    ({"only": ["Roof", "Kn*"], "ids": "object", "rotate": [0, 30, 0]},
     "--only Roof --only Kn* --ids object --rotate 0,30,0"),
    ({"add": "ball.obj", "ids": "file"}, "--add ball.obj --ids file"),
    ({"add": ["ball.obj"], "skip": "Roof", "ids": "material"}, "--add ball.obj --skip Roof --ids material"),
]


class JobScenes(JobTest):
    def setUp(self):
        super().setUp()
        self.write("in/site.glb", site())
        self.write("ball.obj", ball((15, 6, 2), 3))

    def single(self, size, options, name="single.svoz"):
        self.call("in/site.glb", name, "--voxel-size", size, *options.split(), "--device", "cpu")
        return self.folder / name

    def test_a_file_is_the_commands(self):
        for keys, options, extension in [
            *((*case, "svoz") for case in CASES),
            ({"pad": 2}, "--pad 2", "npz"),
            ({"ids": "object", "solid": True}, "--ids object --solid", "npy"),
            ({"with": "coverage"}, "--with coverage", "svoz"),
            ({"with": "distance"}, "--with distance", "npy"),
            ({"with": "distance", "band": 2, "pad": 0}, "--with distance --band 2 --pad 0", "vdb"),
        ]:
            with self.subTest(options):
                self.assertEqual(self.run_job(format=extension, voxelSize=0.7, **keys)["written"], 1)
                self.assertEqual(self.results()[f"site.{extension}"],
                                 self.single(0.7, options, f"single.{extension}").read_bytes())

    def test_each_level_of_a_tileset_is_the_commands(self):
        for keys, options in CASES:
            with self.subTest(options):
                self.run_job(format="tiles", voxelSize=0.5, tileSize=8, levels=2, **keys)
                for level in (0, 1):
                    single = self.svoz(self.single(0.5 * 2**level, options))
                    self.assert_same_cells(self.level(level), single.cells())

    def test_a_tilesets_coverage_is_the_commands(self):
        keys = {"add": "ball.obj", "with": "coverage"}
        self.run_job(format="tiles", voxelSize=0.3, tileSize=8, batchedFileSize=2000, **keys)
        single = self.svoz(self.single(0.3, "--add ball.obj --with coverage"))
        self.assert_same_cells(self.level(0), single.cells())

    def test_a_change_to_an_added_model_puts_the_result_out_of_date(self):
        for name in ("svoz", "tiles"):
            keys = {"format": name, "voxelSize": 1, "add": "cube.obj"}
            self.run_job(**keys)
            self.assertEqual(self.run_job(**keys)["skipped"], 1)
            self.write("cube.obj", CUBE + "\n" * len(name))
            self.assertEqual(self.run_job(**keys)["written"], 1)

    def test_what_a_job_cannot_do_is_refused_by_name(self):
        for words, keys in [
            ('"pad" is for single files', {"format": "tiles", "pad": 1}),
            ("tiles cannot hold the distance", {"format": "tiles", "with": "distance"}),
            ("tiles of glb cannot hold", {"format": "tiles", "content": "glb", "with": "coverage"}),
            ('"band" is for the distance', {"band": 2}),
            ("holds no object ids", {"format": ["svoz", "vox"], "ids": "object"}),
        ]:
            with self.subTest(words):
                self.assert_job_refused(words, voxelSize=1, **keys)
