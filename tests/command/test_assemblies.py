"""--add, --skip and --only, in the command and in jobs."""
import os

from gltf import arm, wall
from harness import BLUE, CUBE_PLY, DEMO_MODEL, DEVICE, GREEN, QUARTERS, RED, UPRIGHT, WALL, png
from jobs import JobTest, boxes, site
from threemf import CUBE_FACES, CUBE_POINTS, mesh, model, package, thing

# A box of 1 by 2 by 3 metres, with z up.
CORNERS = [(1000 * x, 2000 * y, 3000 * z) for x, y, z in CUBE_POINTS]
MILLIMETRES = package(model(thing(mesh(CORNERS, CUBE_FACES))))


class Choosing(JobTest):
    def spans(self, *options):
        """Where along x each cube of the site that is left has its lower faces."""
        _, self.errors = self.call("site.glb", "out.svoz", "--voxel-size", 2, "--device", DEVICE, *options)
        return sorted({2 * x for x, _, _ in self.svoz("out.svoz").cells()})

    def setUp(self):
        super().setUp()
        self.write("site.glb", site())

    def test_a_name_covers_its_children_and_skipping_wins(self):
        for options, expected in [(["--skip", "House"], [30, 32]), (["--only", "T*r"], [2, 4, 10, 12]),
                                  (["--skip", "T*r", "--skip", "{Shed*,Roof}"], [0, 2]),
                                  (["--only", "Knob", "--only", "Roof"], [10, 12, 20, 22]),
                                  (["--only", "House", "--skip", "Tür"], [0, 2, 20, 22])]:
            self.assertEqual(self.spans(*options), expected, options)
            self.assertNotIn("warning", self.errors)

    def test_the_grid_fits_what_is_left(self):
        report = self.report("site.glb", 4, "out.svo", "--only", "Roof")
        self.assertEqual((report["size"], report["origin"], report["triangles"]), ([4, 4, 4], [20, 0, 0], 12))
        self.assertEqual(self.bounds("site.glb", "--skip", "House"), [30, 0, 0, 34, 4, 4])
        self.call("bake", "site.glb", "shed.vxb", "--skip", "House")
        self.assertEqual(self.bounds("shed.vxb"), [30, 0, 0, 34, 4, 4])

    def test_a_name_with_brackets_can_be_given_as_it_is_listed(self):
        self.write("walls.obj", boxes(("Wall [12]", (0, 0, 0), (1, 1, 1)),
                                      ("Wall [13]", (2, 0, 0), (3, 1, 1))))
        self.assertEqual(self.bounds("walls.obj", "--only", "Wall [13]"), [2, 0, 0, 3, 1, 1])

    def test_a_glob_that_matches_nothing_is_reported(self):
        self.assertEqual(self.spans("--skip", "roof", "--only", "Shed*", "--only", "Barn"), [30, 32])
        self.assertRegex(self.errors,
                         "--skip 'roof' matches no object.*`voxelizer info`.*\n.*--only 'Barn' matches")
        self.assert_refused(["site.glb", 4, "out.svo", "--only", "Barn"], 1,
                            "site.glb: --only leaves none of its parts; `voxelizer info` lists")

    def test_a_job_chooses_as_the_command_does(self):
        self.write("in/site.glb", site())
        self.spans("--only", "House", "--skip", "Tür")
        for key in ("skip", "skipPattern"):
            self.run_job(voxelSize=2, only=["House", "Barn"], forceUpdate=True, **{key: "Tür"})
            self.assertEqual(self.results()["site.svoz"], (self.folder / "out.svoz").read_bytes())
            self.assertEqual(self.errors.count("matches no object"), 1)
            self.assertIn("only 'Barn'", self.errors)


class Adding(JobTest):
    def write_wall(self, folder, image, shift):
        self.write(f"{folder}/wall.mtl", "newmtl paint\nmap_Kd paint.png\n")
        self.write(f"{folder}/paint.png", image)
        self.write(f"{folder}/wall.obj",
                   WALL.replace("v 0 ", f"v {shift} ").replace("v 1 ", f"v {shift + 1}.0 "))

    def test_each_model_keeps_its_own_materials_textures_and_folder(self):
        self.write_wall("a", png([[GREEN]]), 2)
        self.write_wall("b", png([[BLUE]]), 4)
        self.write("c.glb", wall().paint(QUARTERS).binary())
        cells = self.cells("a/wall.obj", 2, "--add", "b/wall.obj", "--add", "c.glb")
        painted = {(x, y, 0): GREEN if x < 8 else BLUE for x in (4, 5, 8, 9) for y in (0, 1)}
        self.assertEqual(cells, {**UPRIGHT, **painted})
        self.write("b/wall.mtl", "newmtl paint\nKd 1 0 0\nmap_Kd ../a/paint.png\n")
        (self.folder / "b/paint.png").unlink()
        self.assertEqual(self.cells("a/wall.obj", 2, "--add", "b/wall.obj")[5, 0, 0], RED)

    def test_a_model_is_the_same_as_the_first_or_as_an_added_one(self):
        self.write("speck.obj", boxes(("speck", (0, 1, 0), (0.01, 1.01, 0.01))))
        self.call("bake", DEMO_MODEL, "demo.vxb")
        alone = self.cells(DEMO_MODEL, 24)
        for first, added in [("speck.obj", DEMO_MODEL), (DEMO_MODEL, "speck.obj"), ("speck.obj", "demo.vxb")]:
            self.assertEqual(self.cells(first, 24, "--add", added, "--skip", "speck.obj"), alone)
        self.call("bake", "speck.obj", "both.vxb", "--add", DEMO_MODEL)
        self.assertEqual(self.cells("both.vxb", 24, "--skip", "speck"), alone)

    def test_units_and_up_axes_are_brought_to_one(self):
        self.write("metre.glb", wall().binary())
        self.write("part.3mf", MILLIMETRES)
        self.assertEqual(self.bounds("metre.glb", "--add", "part.3mf"), [0, 0, -2, 1, 3, 0])
        self.assertEqual(self.bounds("part.3mf", "--add", "metre.glb"), [0, 0, -2000, 1000, 3000, 0])
        self.assertEqual(self.report("info", "part.3mf", "--add", "metre.glb")["metres_per_unit"], 0.001)
        _, errors = self.call("cube.obj", 4, "out.svo", "--add", "part.3mf")
        self.assertIn("cube.obj states no unit, so it is taken to have the others' unit of 0.001 m", errors)

    def test_replacing_the_unit_that_one_of_several_models_states_is_warned_of(self):
        self.write("metre.glb", wall().binary())
        self.write("part.3mf", MILLIMETRES)
        _, errors = self.call("cube.obj", 4, "out.svo", "--add", "metre.glb", "--add", "part.3mf",
                              "--units", "mm")
        self.assertRegex(errors, "warning: metre.glb: it states a unit of 1 m, but --units replaces")
        self.assertEqual(errors.count("warning"), 1)

    def test_an_animation_poses_the_models_that_have_it_and_survives_baking(self):
        self.write("arm.glb", arm().binary())
        self.write("part.3mf", MILLIMETRES)
        pose = ["--animation", "bend", "--time", 1]
        expected = [1000 * value for value in self.bounds("arm.glb", *pose)]
        self.assertEqual(self.bounds("part.3mf", "--add", "arm.glb", "--only", "arm", *pose), expected)
        self.call("bake", "part.3mf", "both.vxb", "--add", "arm.glb")
        self.assertEqual(self.bounds("both.vxb", "--only", "arm", *pose), expected)
        self.assert_refused(["cube.obj", 4, "out.svo", "--add", "arm.glb", "--animation", "walk"], 1,
                            "neither cube.obj nor an added model has the animation 'walk'")

    def test_an_added_model_is_checked_and_spared_like_the_first(self):
        self.write("other.ply", CUBE_PLY)
        self.write("broken.obj", "v 0 0 0\nf 1 2 3\n")
        self.assert_refused(["cube.obj", 4, "other.ply", "--add", "other.ply"], 2,
                            "other.ply, which this job reads")
        for name, status, words in [("absent.obj", 1, "cannot open absent.obj"),
                                    ("broken.obj", 1, "error: broken.obj: "),
                                    ("out.svo", 2, "out.svo is a voxel file")]:
            self.assert_refused(["cube.obj", 4, "new.svo", "--add", name], status, words)

    def test_a_batch_notices_when_an_added_model_or_its_texture_changes(self):
        self.write("in/box.obj", boxes(("box", (0, 0, 0), (1, 1, 1))))
        self.write_wall("extra", png([[GREEN]]), 2)
        keys = {"height": 2, "add": "extra/wall.obj"}
        self.assertEqual([self.run_job(**keys)["written"] for _ in range(2)], [1, 0])
        self.call("in/box.obj", 2, "out.svoz", "--add", "extra/wall.obj", "--device", DEVICE)
        self.assertEqual(self.results()["box.svoz"], (self.folder / "out.svoz").read_bytes())
        for name in ("wall.obj", "paint.png"):
            os.utime(self.folder / "extra" / name, (1, 1))
            self.assertEqual([self.run_job(**keys)["written"] for _ in range(2)], [1, 0])
