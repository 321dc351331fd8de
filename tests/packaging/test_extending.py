"""The examples of docs/extending.md, applied to a copy of the source, give a command that works."""
import os
import re
import shutil

from tools import CMAKE, SOURCE, ScratchTest, run

PAGE = (SOURCE / "docs/extending.md").read_text(encoding="utf-8")
WITHOUT = ["ASSIMP", "DRACO", "GL", "JPEG", "MESHOPT", "OPENEXR", "PNG", "TIFF", "WEBP"]
# Two vertex colours, so that a coarse cell has a mean of its own.
STRIPES = "".join(f"v {x} {y} 0.5 {red} 0 0\n" for left, red in [(0, 1), (1, 0)]
                  for x, y in [(left, 0), (left + 1, 0), (left + 1, 4), (left, 4)]) + "f 1 2 3 4\nf 5 6 7 8\n"


def apply_examples(source):
    """Writes each C block to the file that its first line names, and makes each change of a diff block."""
    files = re.findall(r"^```c\n(/\* (\S+) \*/\n.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
    for code, path in files:
        (source / path).write_text(code)
    for path, old, new in re.findall(r"^--- (\S+)\n-(.*)\n((?:\+.*\n)+)", PAGE, re.MULTILINE):
        text = (source / path).read_text()
        if text.count(old) != 1:
            raise ValueError(f"{path} has {old!r} {text.count(old)} times")
        (source / path).write_text(text.replace(old, re.sub(r"^\+", "", new, flags=re.MULTILINE)[:-1]))
    return len(files)


class Extending(ScratchTest):
    def lines_of(self, name):
        return {tuple(map(int, line.split())) for line in (self.folder / name).read_text().splitlines()}

    def test_a_reader_a_channel_an_operation_a_format_and_an_option(self):
        source, build = self.folder / "source", self.folder / "build"
        for name in ["cmake", "common", "frontend", "shaders", "third_party", "voxelizer"]:
            shutil.copytree(SOURCE / name, source / name)
        shutil.copy(SOURCE / "CMakeLists.txt", source)
        self.assertEqual(apply_examples(source), 4)
        switches = [f"WITH_{name}" for name in WITHOUT] + ["BUILD_TESTS", "INSTALL"]
        run(CMAKE, "-S", source, "-B", build, "-DCMAKE_BUILD_TYPE=None", "-DVOXELIZER_WARNINGS_AS_ERRORS=ON",
            *(f"-DVOXELIZER_{name}=OFF" for name in switches))
        run(CMAKE, "--build", build, "--parallel", os.cpu_count())

        def call(line):
            return run(build / "bin/voxelizer", *line.split(), cwd=self.folder)

        self.assertIn("--brightness", call("convert --help"))
        (self.folder / "model.tris").write_text("0 0 0  2 0 0  0 2 0\n")
        call("model.tris 2 out.svo")
        call("convert out.svo out.xyz --brightness")
        self.assertEqual(self.lines_of("out.xyz"), {(0, 0, 0, 600), (1, 0, 0, 600), (0, 1, 0, 600)})

        (self.folder / "stripes.obj").write_text(STRIPES)
        call("stripes.obj 4 out.svoz")
        call("convert out.svoz out.xyz --brightness --level 1")
        self.assertEqual(self.lines_of("out.xyz"), {(0, 0, 0, 128), (0, 1, 0, 128)})
