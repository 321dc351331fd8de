"""Assimp's own test files, valid or not, and files that bring Assimp down."""
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import SANITIZED, BIN, CommandTest, needs_gl

MODELS = Path(os.environ.get("ASSIMP_TEST_MODELS", "/usr/share/assimp"))
SECONDS = 10
LOOP = ('<COLLADA version="1.4.1"><asset/><library_visual_scenes><visual_scene id="s"><node id="n">'
        '<instance_node url="#n"/></node></visual_scene></library_visual_scenes>'
        '<scene><instance_visual_scene url="#s"/></scene></COLLADA>')


class AssimpModels(CommandTest):
    def attempt(self, numbered):
        """ASan needs terabytes of addresses, and with a device it is too slow for so many files."""
        number, model = numbered
        program = BIN / "voxelizer"
        capped = ["prlimit", f"--as={4 * 10 ** 9}", program, model, "32", f"{number}.svo", "--fit", "longest"]
        command = [program, "info", model] if SANITIZED else capped
        return subprocess.run(command, cwd=self.folder, capture_output=True, errors="replace",
                              timeout=SECONDS)

    def test_every_file_ends_in_a_result_or_a_clear_error(self):
        files = sorted(path for path in MODELS.rglob("*") if path.is_file())
        self.assertGreater(len(files), 500, "install assimp-testmodels, or set ASSIMP_TEST_MODELS")
        with ThreadPoolExecutor(2) as pool:
            runs = list(pool.map(self.attempt, enumerate(files)))
        for model, run in zip(files, runs):
            with self.subTest(str(model)):
                self.assertIn(run.returncode, (0, 1), run.stderr)
                self.assertNotRegex(run.stderr, "Assimp crashed|Sanitizer|runtime error|out of memory")
                if run.returncode:
                    self.assertIn(f"voxelizer: error: {model}: ", run.stderr)
        self.assertGreater(sum(run.returncode == 0 for run in runs), 270)

    def test_a_crash_a_hang_or_a_grab_for_memory_is_only_an_error(self):
        self.assert_unreadable("loop.dae", LOOP, "Assimp crashed")
        self.assert_unreadable("cut.smd", 'version 1\nnodes\n0 "T',
                               "(time allowed|Unexpected EOF)")  # only 5.2 hangs
        self.assert_unreadable("vast.x", "xof 0303txt 0032\nMesh {\n2000000000;\n",
                               "Assimp crashed" if SANITIZED else "Assimp ran out of memory")

    def test_the_formats_that_we_read_are_read_by_us_under_any_name(self):
        for pattern in "box.fbx", "box.3mf", "Spider_ascii.stl", "Spider_binary.stl", "2CylinderEngine.glb":
            model = next(MODELS.rglob(pattern))
            self.write("a.bin", model.read_bytes())
            with self.subTest(pattern), self.start("info", "a.bin") as process:
                output, errors = process.communicate()
                if process.returncode == 0:
                    self.assertEqual(output, self.call("info", model)[0])
                else:
                    self.assertIn(f"give it a name that ends in {model.suffix}", errors)

    def test_draco_gives_what_the_plain_file_does(self):
        plain, packed = (self.report("info", next(MODELS.rglob(pattern)))
                         for pattern in ("2CylinderEngine.glb", "draco/2CylinderEngine.gltf"))
        self.assertAlmostEqual(packed["triangles"] / plain["triangles"], 1, delta=0.1)
        for found, wanted in zip(packed["bounds"]["max"], plain["bounds"]["max"]):
            self.assertAlmostEqual(found, wanted, delta=0.5)

    def test_an_animation_that_assimp_reads_moves_its_skin(self):
        model = next(MODELS.rglob("Testwuson.X"))
        boxes = [self.bounds(model, "--animation", "Wuson_Run", "--time", time) for time in (0, 0.3)]
        self.assertGreater(max(abs(a - b) for a, b in zip(*boxes)), 0.05 * max(boxes[0]))


@needs_gl
class InTheViewer(CommandTest):
    def test_a_crash_is_only_an_error(self):
        self.call("cube.obj", 2, "cube.svo")
        self.write("loop.dae", LOOP)
        _, errors = self.call("cube.svo", "loop.dae", "--screenshot", "a.png", program="viewer", status=1)
        self.assertIn("loop.dae: Assimp crashed", errors)
