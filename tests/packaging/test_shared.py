"""A shared library, built by Clang with warnings as errors, as it is delivered."""
from delivery import PROGRAMS, DeliveryChecks
from same_bytes import SameBytesChecks
from tools import VERSION, ScratchTest, build_again, dynamic_entries, run

SONAME = f"libvoxelizer.so.{VERSION.split('.')[0]}"


class Shared(DeliveryChecks, SameBytesChecks, ScratchTest):
    library_files = ["libvoxelizer.so", SONAME, f"libvoxelizer.so.{VERSION}"]
    # There is one package where Debian would have three, and CPack runs ldconfig from scripts.
    excused_lintian_tags = ["package-name-doesnt-match-sonames", "link-to-shared-library-in-wrong-package",
                            "lacks-ldconfig-trigger", "maintscript-calls-ldconfig"]

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.deliver(build_again("clang-shared", "-DCMAKE_C_COMPILER=clang", "-DBUILD_SHARED_LIBS=ON",
                                "-DCMAKE_INSTALL_PREFIX=/usr"))
        cls.command = [cls.installed / "bin/voxelizer"]

    def test_it_was_clang(self):
        library = self.installed / self.libdir / SONAME
        self.assertIn("clang version", run("readelf", "--string-dump=.comment", library))

    def test_the_programs_load_the_library_beside_them_by_its_soname(self):
        for prefix in self.prefixes:
            self.assertEqual(dynamic_entries(prefix / self.libdir / "libvoxelizer.so", "SONAME"), [SONAME])
            for name in PROGRAMS:
                self.assertIn(f"{SONAME} => {prefix}/", run("ldd", prefix / "bin" / name))
