"""What must hold for the install, the tarball and the .deb of any full build."""
import os
import re
import shlex
import shutil

from tools import (BUILD, CMAKE, CONSUMER, DEMO_MODEL, SOURCE, VERSION, attempt, build_and_test_consumer,
                   dynamic_entries, files_under, install, pack, run)

PROGRAMS = ["voxelizer", "viewer"]
# They ask for an address to write to, and for the history of an upload to Debian.
EXCUSED_LINTIAN_TAGS = ["malformed-contact", "no-changelog"]


def owner(path):
    """The package of a file, which dpkg may know with or without /usr."""
    path = os.path.realpath(path)
    return attempt("dpkg-query", "--search", path, path.removeprefix("/usr")).stdout.split(":")[0]


class DeliveryChecks:
    """Checks for a ScratchTest that calls deliver() and has `library_files` and `excused_lintian_tags`."""

    @classmethod
    def deliver(cls, build):
        cls.build = build
        cls.installed = install(build, cls.common / "moved here")
        pack(build, cls.common)
        [tarball], [cls.deb] = cls.common.glob("*.tar.gz"), cls.common.glob("*.deb")
        run("tar", "--extract", "--file", tarball, cwd=cls.common)
        cls.from_tarball = cls.common / tarball.name.removesuffix(".tar.gz")
        run("dpkg-deb", "--extract", cls.deb, cls.common / "deb")
        cls.from_deb = cls.common / "deb" / "usr"
        cls.prefixes = [cls.installed, cls.from_tarball, cls.from_deb]
        [package_file] = cls.installed.rglob("voxelizer.pc")
        cls.libdir = package_file.parents[1].relative_to(cls.installed)

    def expected_bytes(self, height):
        run(BUILD / "bin/voxelizer", DEMO_MODEL, height, self.folder / "expected.svo", "--device", "cpu")
        return (self.folder / "expected.svo").read_bytes()

    def deb_names(self, field):
        """Returns the packages in a field of the .deb, taking the first of any alternatives."""
        return set(re.findall(r"(?:^|, )([^ ,\n]+)", run("dpkg-deb", "--field", self.deb, field)))

    def test_the_install_has_these_files_and_the_tarball_the_same(self):
        expected = {f"include/{name}" for name in files_under(SOURCE / "voxelizer/include")}
        expected |= {f"{self.libdir}/{name}" for name in [*self.library_files, "pkgconfig/voxelizer.pc"]}
        for name in PROGRAMS:
            expected |= {f"bin/{name}", f"share/man/man1/{name}.1", f"share/zsh/site-functions/_{name}",
                         f"share/bash-completion/completions/{name}",
                         f"share/fish/vendor_completions.d/{name}.fish"}
        found = files_under(self.installed)
        listed_elsewhere = ("share/doc/voxelizer/", f"{self.libdir}/cmake/voxelizer/")
        self.assertEqual({name for name in found if not name.startswith(listed_elsewhere)}, expected)
        self.assertEqual(files_under(self.from_tarball), found)

    def test_the_licences_and_the_manual_are_installed(self):
        documents = self.installed / "share/doc/voxelizer"
        pages = [f"docs/{name}" for name in files_under(SOURCE / "docs")]
        for name in ["LICENSE", "third_party/block-colours.txt", "README.md", "CHANGELOG.md",
                     "examples/minimal.c", *pages]:
            self.assertEqual((documents / name).read_bytes(), (SOURCE / name).read_bytes(), name)

    def test_nothing_leads_back_to_the_checkout(self):
        for prefix in self.prefixes:
            texts = [path.read_text() for path in prefix.rglob("*") if path.suffix in (".cmake", ".pc")]
            texts += [run("readelf", "--dynamic", prefix / "bin" / name) for name in PROGRAMS]
            for folder in (SOURCE, self.build):
                self.assertNotRegex("\n".join(texts), rf"(?<![\w}}.]){re.escape(str(folder))}\b")

    def test_the_programs_do_the_main_job_outside_the_checkout(self):
        expected = self.expected_bytes(96)
        shutil.copy(DEMO_MODEL, self.folder / "model.glb")
        for prefix in self.prefixes:
            with self.subTest(prefix.name):
                voxelizer, viewer = (prefix / "bin" / name for name in PROGRAMS)
                self.assertEqual(run(voxelizer, "--version"), f"voxelizer {VERSION}\n")
                run(voxelizer, "model.glb", 96, "out.svo", "--device", "cpu", cwd=self.folder)
                self.assertEqual((self.folder / "out.svo").read_bytes(), expected)
                run(viewer, "out.svo", "model.glb", "--screenshot", "out.png", "--size", "64x48",
                    cwd=self.folder)
                self.assertEqual((self.folder / "out.png").read_bytes()[:4], b"\x89PNG")
                for name in ("out.svo", "out.png"):
                    (self.folder / name).unlink()

    def test_the_packaged_command_has_its_shaders(self):
        run(self.from_deb / "bin/voxelizer", DEMO_MODEL, 16, "gpu.svo", "--device", "gpu", cwd=self.folder)
        run(BUILD / "bin/voxelizer", DEMO_MODEL, 16, "expected.svo", "--device", "gpu", cwd=self.folder)
        run(self.from_deb / "bin/voxelizer", "compare", "gpu.svo", "expected.svo", cwd=self.folder)

    def test_clients_through_find_package(self):
        for prefix in (self.installed, self.from_deb):
            with self.subTest(prefix.name):
                folder = self.folder / prefix.name
                build_and_test_consumer(folder, "find_package", f"-DCMAKE_PREFIX_PATH={prefix}",
                                        f"-DVERSION={VERSION}")
                self.assertIn(f"voxelizer_DIR:PATH={prefix}/", (folder / "CMakeCache.txt").read_text())

    def test_find_package_refuses_a_later_version(self):
        refusal = attempt(CMAKE, "-S", CONSUMER, "-B", self.folder, "-DROUTE=find_package", "-DVERSION=99",
                          f"-DCMAKE_PREFIX_PATH={self.installed}")
        self.assertNotEqual(refusal.returncode, 0)
        self.assertIn(f"voxelizer-config.cmake, version: {VERSION}", refusal.stderr)

    def test_clients_through_pkg_config(self):
        expected = self.expected_bytes(16)
        for prefix, extra in [(self.installed, []), (self.from_tarball, ["--static"]), (self.from_deb, [])]:
            with self.subTest(prefix.name):
                search = {"PKG_CONFIG_PATH": prefix / self.libdir / "pkgconfig"}
                self.assertEqual(run("pkg-config", "--modversion", "voxelizer", env=search).strip(), VERSION)
                flags = shlex.split(run("pkg-config", "--cflags", "--libs", *extra, "voxelizer", env=search))
                flags.append(f"-Wl,-rpath,{prefix / self.libdir}")
                run("cc", SOURCE / "examples/minimal.c", *flags, "-o", "from_c", cwd=self.folder)
                run("c++", CONSUMER / "app.cpp", *flags, "-o", "from_cxx", cwd=self.folder)
                run("./from_cxx", cwd=self.folder)
                run("./from_c", DEMO_MODEL, 16, f"{prefix.name}.svo", cwd=self.folder)
                self.assertEqual((self.folder / f"{prefix.name}.svo").read_bytes(), expected)

    def test_the_manuals_lines_for_cmake_and_pkg_config_build_a_client(self):
        def block(page, start):
            return re.search(rf"```\w+\n({start}.*?)```", (SOURCE / "docs" / page).read_text(), re.DOTALL)[1]

        (self.folder / "app.c").write_text((SOURCE / "examples/minimal.c").read_text())
        (self.folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.21)\nproject(app C)\nadd_executable(app app.c)\n" +
            block("library.md", "find_package"))
        run(CMAKE, "-B", "made", f"-DCMAKE_PREFIX_PATH={self.installed}", cwd=self.folder)
        run(CMAKE, "--build", "made", cwd=self.folder)
        (self.folder / "prefix").symlink_to(self.installed)  # a shell's $(...) cannot keep a path's spaces
        libraries = self.folder / "prefix" / self.libdir
        run("sh", "-ec", block("install.md", "export").replace("PREFIX/lib", str(libraries)), cwd=self.folder)
        for program in ("./app", "made/app"):
            self.assertEqual(run(program, DEMO_MODEL, 16, "out.svo", cwd=self.folder,
                                 env={"LD_LIBRARY_PATH": libraries}), "1005 voxels\n")

    def test_the_deb_depends_on_every_library_that_it_links_or_loads(self):
        owners = set()
        for binary in [*self.from_deb.glob("bin/*"), *self.from_deb.rglob("*.so")]:
            places = dict(re.findall(r"(\S+) => (/\S+)", run("ldd", binary)))
            owners |= {owner(places[name]) for name in dynamic_entries(binary, "NEEDED")
                       if not name.startswith(("libvoxelizer", "ld-linux"))}
        self.assertTrue(any(name.startswith("libjansson") for name in owners), owners)
        for loaded in ("assimp", "expat", "zip", "png", "jpeg", "webp", "tiff", "openexr", "meshoptimizer"):
            self.assertRegex(" ".join(self.deb_names("Depends")), rf"\blib{loaded}-?\d")
        self.assertLessEqual(owners, self.deb_names("Depends"))

    def test_the_deb_depends_on_what_its_clients_need(self):
        search = {"PKG_CONFIG_PATH": self.from_deb / self.libdir / "pkgconfig"}
        required = run("pkg-config", "--print-requires", "--print-requires-private", "voxelizer", env=search)
        modules = [line.split()[0] for line in required.splitlines()]
        owners = {owner(run("pkg-config", "--variable=pcfiledir", name).strip() + f"/{name}.pc")
                  for name in modules}
        self.assertEqual({name for name in self.deb_names("Depends") if name.endswith("-dev")}, owners)

    def test_the_deb_recommends_the_library_that_is_loaded_at_run_time(self):
        folder = run("pkg-config", "--variable=libdir", "egl").strip()
        self.assertIn(owner(f"{folder}/libEGL.so.1"), self.deb_names("Recommends"))

    def test_apt_would_install_the_deb(self):
        plan = run("apt-get", "install", "--simulate", "--reinstall", "--allow-downgrades", self.deb)
        self.assertRegex(plan, rf"(?m)^Inst voxelizer .*\({re.escape(VERSION)} ")

    def test_the_deb_is_laid_out_for_debian(self):
        self.assertEqual(files_under(self.from_deb / "share/zsh"),
                         {f"vendor-completions/_{name}" for name in PROGRAMS})
        notice = (self.from_deb / "share/doc/voxelizer/copyright").read_text()
        for name in ("LICENSE", "third_party/block-colours.txt", "third_party/draco.txt"):
            self.assertIn((SOURCE / name).read_text(), notice)
        run("lintian", "--no-cfg", "--fail-on", "error,warning", "--suppress-tags",
            ",".join(EXCUSED_LINTIAN_TAGS + self.excused_lintian_tags), self.deb)
