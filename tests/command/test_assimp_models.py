"""Assimp's own test files, valid or not, and files that bring Assimp down."""
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import SANITIZED, BIN, CommandTest

MODELS = Path(os.environ.get("ASSIMP_TEST_MODELS", "/usr/share/assimp"))
SECONDS = 10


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
        loop = ('<COLLADA version="1.4.1"><asset/><library_visual_scenes><visual_scene id="s"><node id="n">'
                '<instance_node url="#n"/></node></visual_scene></library_visual_scenes>'
                '<scene><instance_visual_scene url="#s"/></scene></COLLADA>')
        self.assert_unreadable("loop.dae", loop, "Assimp crashed")
        self.assert_unreadable("cut.smd", 'version 1\nnodes\n0 "T', "time allowed")
        self.assert_unreadable("vast.x", "xof 0303txt 0032\nMesh {\n2000000000;\n",
                               "Assimp crashed" if SANITIZED else "Assimp ran out of memory")
        self.call("cube.obj", 2, "cube.svo")
        _, errors = self.call("cube.svo", "loop.dae", "--screenshot", "a.png", program="viewer", status=1)
        self.assertIn("loop.dae: Assimp crashed", errors)

    def test_draco_gives_what_the_plain_file_does(self):
        plain, packed = (self.report("info", next(MODELS.rglob(pattern)))
                         for pattern in ("2CylinderEngine.glb", "draco/2CylinderEngine.gltf"))
        self.assertAlmostEqual(packed["triangles"] / plain["triangles"], 1, delta=0.1)
        for found, wanted in zip(packed["bounds"]["max"], plain["bounds"]["max"]):
            self.assertAlmostEqual(found, wanted, delta=0.5)

    def test_an_animation_that_assimp_reads_moves_its_skin(self):
        model = next(MODELS.rglob("huesitos.fbx"))
        boxes = [self.bounds(model, "--time", time) for time in (0, 0.6)]
        self.assertGreater(max(abs(a - b) for a, b in zip(*boxes)), 0.05 * max(boxes[0]))
