"""The library built inside a user's project. tests/consumer itself checks that it changes no setting."""
import shutil
from pathlib import Path

from tools import CMAKE, SOURCE, ScratchTest, build_and_test_consumer, files_under, run


def not_source(folder, names):
    return [name for name in names if name.startswith(".") or Path(folder, name, "CMakeCache.txt").exists()]


class Subproject(ScratchTest):
    def installed_files(self):
        run(CMAKE, "--install", self.folder / "build", "--prefix", self.folder / "prefix")
        return files_under(self.folder / "prefix")

    def commit_sources(self):
        """A repository of the files as they are now, which need not be committed or even be a clone."""
        repository = shutil.copytree(SOURCE, self.folder / "repository", ignore=not_source, symlinks=True)
        for arguments in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--message=Sources"]):
            run("git", "-c", "user.name=test", "-c", "user.email=", *arguments, cwd=repository,
                env={"GIT_CONFIG_GLOBAL": "/dev/null"})
        return repository

    def test_add_subdirectory_installs_nothing(self):
        build_and_test_consumer(self.folder / "build", "add_subdirectory")
        self.assertEqual(self.installed_files(), set())

    def test_fetch_content_installs_a_shared_library_when_asked(self):
        url = self.commit_sources().as_uri()
        build_and_test_consumer(self.folder / "build", "FetchContent", f"-DGIT_URL={url}",
                                "-DBUILD_SHARED_LIBS=ON", "-DVOXELIZER_INSTALL=ON",
                                "-DCMAKE_INSTALL_LIBDIR=lib64")
        found = self.installed_files()
        self.assertLessEqual({"lib64/libvoxelizer.so", "lib64/cmake/voxelizer/voxelizer-config.cmake",
                              "include/voxelizer/gl.h", "share/doc/voxelizer/LICENSE"}, found)
        self.assertEqual([name for name in found if name.startswith(("bin/", "share/man/"))], [])
