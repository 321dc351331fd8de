"""A build without OpenGL or any optional library passes its tests, reads what it can, and refuses the rest
by name."""
import io
import zipfile

from PIL import Image
from same_bytes import ASSIMP_MODELS
from tools import BUILD, CTEST, DEMO_MODEL, ScratchTest, attempt, build_again, run

OPTIONS = ["ASSIMP", "DRACO", "EXPAT", "GL", "JPEG", "LASZIP", "LIBDEFLATE", "LZ4", "LZF", "MESHOPT",
           "OPENEXR", "PNG", "TIFF", "WEBP", "ZIP"]
# All tests are built. These are run: they are quick without optimisation, and need no library for a format.
TESTS = ["accuracy", "alpha", "api", "batch", "boundaries", "client", "coarsen", "command_batch",
         "command_compatibility", "command_examples", "command_golden", "command_hashes", "command_output",
         "command_parts", "command_replacing", "command_shapes", "devices", "grid", "octree", "svo",
         "textures"]
WALL = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"


class Minimal(ScratchTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        switches = [f"-DVOXELIZER_WITH_{name}=OFF" for name in OPTIONS]
        cls.build = build_again("minimal", "-DCMAKE_BUILD_TYPE=None", "-DVOXELIZER_BUILD_TESTS=ON", *switches)
        cls.program = cls.build / "bin/voxelizer"

    def attempt_on(self, model):
        return attempt(self.program, model, 8, "out.svo", cwd=self.folder)

    def test_its_own_tests_pass(self):
        chosen = f"^({'|'.join(TESTS)})@(auto|cpu)$"
        output = run(CTEST, "--test-dir", self.build, "--tests-regex", chosen, "--output-on-failure")
        self.assertIn(f"0 tests failed out of {len(TESTS)}\n", output)

    def test_our_own_readers_give_the_same_bytes(self):
        for model in (DEMO_MODEL, ASSIMP_MODELS / "FBX/huesitos.fbx", ASSIMP_MODELS / "STL/Spider_ascii.stl"):
            with self.subTest(model.name):
                for program, name in [(self.program, "a.svo"), (BUILD / "bin/voxelizer", "b.svo")]:
                    run(program, model, 32, name, "--device", "cpu", cwd=self.folder)
                self.assertEqual((self.folder / "a.svo").read_bytes(), (self.folder / "b.svo").read_bytes())

    def test_other_models_are_refused_with_the_library_that_they_need(self):
        with zipfile.ZipFile(self.folder / "a.zip", "w") as archive:
            archive.writestr("a.obj", WALL)
        for model, words in [(ASSIMP_MODELS / "Collada/duck.dae", "COLLADA.*without Assimp"),
                             (ASSIMP_MODELS / "3DS/test1.3ds", "without Assimp"),
                             (ASSIMP_MODELS / "3MF/box.3mf", "it is 3MF.*without libzip"),
                             ("a.zip", "without libzip"),
                             (ASSIMP_MODELS / "glTF2/draco/2CylinderEngine.gltf", "without Draco")]:
            with self.subTest(str(model)):
                refusal = self.attempt_on(model)
                self.assertEqual(refusal.returncode, 1)
                self.assertRegex(refusal.stderr, words)

    def test_only_the_images_that_need_a_library_are_left_out(self):
        (self.folder / "a.obj").write_text(WALL)
        (self.folder / "a.mtl").write_text("newmtl a\nmap_Kd image\n")
        for kind, library in [("PNG", None), ("JPEG", None), ("WebP", "libwebp"), ("TIFF", "libtiff")]:
            with self.subTest(kind):
                encoded = io.BytesIO()
                Image.new("RGB", (512, 512)).save(encoded, kind)
                (self.folder / "image").write_bytes(encoded.getvalue())
                result = self.attempt_on("a.obj")
                self.assertEqual(result.returncode, 0)
                if library:
                    self.assertRegex(result.stderr, f"left out: it is {kind}.*without {library}")
                else:
                    self.assertNotIn("left out", result.stderr)
