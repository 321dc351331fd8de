"""Another build of the command must write the very bytes that this one does."""
from pathlib import Path

from tools import BUILD, DEMO_MODEL, SOURCE, run

ASSIMP_MODELS = Path("/usr/share/assimp/models")
SPIDER = ASSIMP_MODELS / "OBJ/spider.obj"  # with JPEG textures
PUPPET = SOURCE / "tests/golden/puppet-v1.vxb"


class SameBytesChecks:
    """Checks for a ScratchTest that has a `command`."""

    def assert_same_bytes(self, model, size, name, *options, threads=(3,)):
        def written(command, *more):
            run(*command, model, size, name, "--device", "cpu", *options, *more, cwd=self.folder)
            content = (self.folder / name).read_bytes()
            (self.folder / name).unlink()
            return content

        expected = written([BUILD / "bin/voxelizer"])
        for count in threads:
            with self.subTest(model=model.name, size=size, name=name, options=options, threads=count):
                self.assertTrue(written(self.command, "--threads", count) == expected, "the files differ")

    def test_same_bytes_for_a_textured_gltf(self):
        self.assert_same_bytes(DEMO_MODEL, 40, "out.svo", threads=(1, 4))
        self.assert_same_bytes(DEMO_MODEL, 700, "out.svo")

    def test_same_bytes_for_a_textured_obj(self):
        self.assert_same_bytes(SPIDER, 100, "out.svo")
        self.assert_same_bytes(SPIDER, "--voxel-size=0.7", "out.svoz", "--up", "z")

    def test_same_bytes_for_other_formats(self):
        for name in ("Collada/duck.dae", "STL/Spider_binary.stl", "FBX/spider.fbx"):
            self.assert_same_bytes(ASSIMP_MODELS / name, 64, "out.svo")

    def test_same_bytes_for_a_pose(self):
        self.assert_same_bytes(PUPPET, 64, "out.svoz", "--animation", "bend", "--time", 0.4)

    def test_same_bytes_for_thin_surfaces_and_solids(self):
        for shape in ("--thin", "--solid", "--solid=centres", "--solid=enclosed"):
            self.assert_same_bytes(DEMO_MODEL, 96, "out.svo", shape)
        self.assert_same_bytes(SPIDER, 48, "out.svo", "--solid")

    def test_same_bytes_for_distance_and_coverage(self):
        self.assert_same_bytes(DEMO_MODEL, 48, "out.svoz", "--with", "distance,coverage")
        self.assert_same_bytes(SPIDER, 12, "out.npy", "--with", "distance")

    def test_same_bytes_in_every_format(self):
        self.assert_same_bytes(DEMO_MODEL, 300, "out.svoz", "--memory", "2M", threads=(1, 4))
        self.assert_same_bytes(DEMO_MODEL, 48, "out.svo", "--dag")
        for extension in ("vox", "schem", "binvox", "npy", "npz", "vdb", "nrrd", "vti", "ply", "glb"):
            self.assert_same_bytes(DEMO_MODEL, 48, f"out.{extension}")
