"""The CPU path, cross-compiled for ARM64 without GL or x86's intrinsics, and run under qemu-user."""
from same_bytes import SameBytesChecks
from tools import (CMAKE, CONSUMER, DEMO_MODEL, KEPT, SOURCE, ScratchTest, attempt, build_again, files_under,
                   install, run)

SYSROOT = KEPT / "arm64-sysroot"


class Arm64(SameBytesChecks, ScratchTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run(SOURCE / "scripts/arm64-sysroot", SYSROOT)
        folder = build_again("arm64", "--toolchain", SOURCE / "cmake/arm64-toolchain.cmake",
                             f"-DCMAKE_SYSROOT={SYSROOT}", "-DVOXELIZER_WITH_GL=OFF",
                             "-DVOXELIZER_GLAD=absent")
        cls.prefix = install(folder, cls.common / "prefix")
        cls.command = ["qemu-aarch64", "-L", SYSROOT, cls.prefix / "bin/voxelizer"]

    def test_it_is_for_arm64(self):
        self.assertRegex(run("readelf", "--file-header", self.prefix / "bin/voxelizer"), "Machine: +AArch64")

    def test_without_gl_the_gpu_is_refused_by_name(self):
        refusal = attempt(*self.command, DEMO_MODEL, 8, "out.svo", "--device", "gpu", cwd=self.folder)
        self.assertNotEqual(refusal.returncode, 0)
        self.assertIn("no OpenGL back end; use --device cpu", refusal.stderr)

    def test_without_gl_neither_its_header_nor_the_viewer_is_installed(self):
        found = {name for name in files_under(self.prefix) if not name.startswith("share/doc/")}
        self.assertLessEqual({"include/voxelizer/voxelizer.h", "share/man/man1/voxelizer.1"}, found)
        self.assertEqual([name for name in found if "viewer" in name or name.endswith("/gl.h")], [])

    def test_without_gl_find_package_lacks_that_component(self):
        refusal = attempt(CMAKE, "-S", CONSUMER, "-B", self.folder, "-DROUTE=find_package",
                          f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assertNotEqual(refusal.returncode, 0)
        self.assertIn("set voxelizer_FOUND to FALSE", refusal.stderr)

    def test_the_sysroot_script_leaves_other_files_alone(self):
        (self.folder / "mine").touch()
        refusal = attempt(SOURCE / "scripts/arm64-sysroot", self.folder)
        self.assertIn("holds other files", refusal.stderr)
        self.assertEqual((refusal.returncode, files_under(self.folder)), (1, {"mine"}))
