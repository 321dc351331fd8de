"""The strict layer is under every program that the tests start. See tests/gl/strict/strict_gl.h."""
import json

from desktop import WindowTest
from harness import EARLIER

COMPLAINED = 86


class StrictGl(WindowTest):
    def setUp(self):
        super().setUp()
        self.call("cube.obj", 4, "cube.svo")

    def test_a_gl_error_ends_each_program_and_is_logged(self):
        for program, line in [("voxelizer", "cube.obj 4 out.svo --device gpu"),
                              ("example_gl_buffer", "cube.obj 4"),
                              ("example_gl_frames", "1"),
                              ("viewer", "cube.svo --screenshot out.png"),
                              ("viewer", "cube.svo")]:
            with self.subTest(line):
                log = self.write("log", "")
                env = {"STRICT_GL_BLUNDER": "1", "STRICT_GL_LOG": str(log), "DISPLAY": self.display}
                _, errors = self.call(*line.split(), program=program, status=COMPLAINED, env=env)
                self.assertIn("strict GL: ", errors)
                self.assertRegex(log.read_text(), f"^{program}: .")

    def test_a_full_device_is_named_and_the_earlier_output_stays(self):
        picture = self.write("out.png", EARLIER)
        for allocations in "0", "9":
            env = {"STRICT_GL_FULL_AFTER": allocations, "DISPLAY": self.display}
            self.assert_refused(["cube.obj", 4, "out.svo", "--device", "gpu"], 1,
                                "cube.obj: the GPU .*memory", env=env)
            for line in "cube.svo --screenshot out.png", "cube.svo":
                self.assert_refused(line.split(), 1, r"\A.*the device .*memory.*\n\Z",
                                    program="viewer", env=env)
        self.assertEqual(picture.read_bytes(), EARLIER)

    def test_a_program_that_makes_a_context_leaves_its_counts(self):
        counts = self.write("counts", "")
        for device in "cpu", "gpu":
            self.call("cube.obj", 4, "out.svo", "--device", device, env={"STRICT_GL_COUNTS": str(counts)})
        found = json.loads(counts.read_text())
        for name in "waits", "passes", "storage_allocations", "uploaded_bytes":
            self.assertGreater(found[name], 0, name)

    def round_trips(self, card_mib, *options):
        """Voxelizes a cube of 1.6 million voxels on a card with that much memory. Returns its waits."""
        counts = self.write("counts", "")
        env = {"STRICT_GL_COUNTS": str(counts), "STRICT_GL_CLAIMS_HARDWARE": "1",
               "STRICT_GL_VIDEO_MEMORY": str(card_mib << 10)}
        self.call("cube.obj", 512, "out.svoz", "--device", "gpu", *options, env=env)
        self.assertEqual(self.report("info", "out.svoz")["voxels"], 512 ** 3 - 510 ** 3)
        return json.loads(counts.read_text())["waits"]

    def test_regions_follow_the_cards_memory_and_each_takes_one_round_trip(self):
        self.assertEqual(self.round_trips(8192), 1)
        self.assertEqual(self.round_trips(256), 8)  # the grid's octants
        self.assertEqual(self.round_trips(8192, "--memory", "128M"), 8)

    def test_a_driver_that_runs_nothing_is_named(self):
        env = {"STRICT_GL_RUNS_NOTHING": "1"}
        self.assert_refused(["cube.obj", 4, "out.svo", "--device", "gpu"], 1, "does not run them", env=env)
        self.assert_refused(["cube.svo", "--screenshot", "out.png"], 1, "does not run them", program="viewer",
                            env=env)
