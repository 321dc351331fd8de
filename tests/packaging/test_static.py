"""The default build, as it is delivered."""
from delivery import DeliveryChecks
from tools import BUILD, CMAKE, CONSUMER, ScratchTest, attempt, files_under, run


class Static(DeliveryChecks, ScratchTest):
    library_files = ["libvoxelizer.a"]
    # The library has a folder for its architecture only where the build's prefix is /usr.
    excused_lintian_tags = ["pkg-config-unavailable-for-cross-compilation"]

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.deliver(BUILD)

    def test_find_package_names_a_missing_dependency(self):
        refusal = attempt(CMAKE, "-S", CONSUMER, "-B", self.folder, "-DROUTE=find_package",
                          f"-DCMAKE_PREFIX_PATH={self.installed}",
                          env={"PKG_CONFIG_LIBDIR": self.folder, "PKG_CONFIG_PATH": ""})
        self.assertNotEqual(refusal.returncode, 0)
        self.assertIn("no suitable JANSSON", refusal.stderr)

    def test_the_components_divide_the_install(self):
        parts = {}
        for name in ("runtime", "development", "documentation"):
            run(CMAKE, "--install", BUILD, "--prefix", self.folder / name, "--component", f"voxelizer_{name}")
            parts[name] = files_under(self.folder / name)
        self.assertIn("bin/voxelizer", parts["runtime"])
        self.assertIn("include/voxelizer/voxelizer.h", parts["development"])
        self.assertCountEqual([name for part in parts.values() for name in part], files_under(self.installed))
