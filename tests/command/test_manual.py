"""The commands, code and links of the README and the manual, as they stand there."""
import json
import os
import re
import shutil
import subprocess
import sys

from harness import BIN, CUBE, DEMO_MODEL, CommandTest
from jobs import boxes

ROOT = DEMO_MODEL.parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# What builds or installs the project is scripts/test itself, or tests/packaging does it, as it does
# with the changes to the source in extending.md. tests/python runs what uses the Python package.
BUILDS = re.compile(r"^(scripts/|pip |cmake |sudo |cc |find_package|--- |/\* voxelizer/src/)", re.MULTILINE)
VIEWER = """#!/bin/sh
case "$*" in *--screenshot*) ;; *) set -- "$@" --screenshot window.png --size 64x64 ;; esac
exec "$VOXELIZER_BIN/viewer" "$@"
"""


class Manual(CommandTest):
    def prepare(self):
        """What the pages take a reader to have. Where one opens a window, the viewer takes a picture."""
        self.write("model.obj", boxes(("slab", (0, 0, 0), (0.2, 1, 0.1))))
        self.write("models/cube.obj", CUBE)
        shutil.copy(DEMO_MODEL, self.folder / "models")
        self.write("plant/pump.obj", boxes(("pump", (0, 0, 0), (1, 1, 1))))
        self.write("equipment.txt", "pump\n")
        self.write("build/bin/viewer", VIEWER).chmod(0o755)
        (self.folder / "build/bin/voxelizer").symlink_to(BIN / "voxelizer")
        self.run_json('{"source": "plant", "destination": "tiles", "format": "tiles", "voxelSize": 0.1}')
        self.call("model.obj", 8, "out.svo")

    def execute(self, *command, **options):
        path = f"{self.folder}/build/bin:{os.environ['PATH']}"
        subprocess.run(command, cwd=self.folder, env={**os.environ, "PATH": path}, check=True,
                       stdout=subprocess.DEVNULL, **options)

    def run_sh(self, code):
        self.execute("sh", "-e", "-c", code)
        for name in re.findall(r" ([a-z]+\.[a-z]+)\b", re.sub(r"#.*", "", code)):
            self.assertGreater((self.folder / name).stat().st_size, 0)

    def run_python(self, code):
        self.execute(sys.executable, "-c", code)

    def run_json(self, code):
        self.assertGreater(self.report("batch", self.write("job.json", code))["written"], 0)

    def run_csv(self, code):
        blocks = self.report("cube.obj", 2, "out.schem", "--blocks", self.write("blocks.csv", code))["blocks"]
        self.assertEqual(blocks, {"create:brass_block": 8})

    def run_glsl(self, code):
        shader = ("#version 450 core\n" + (ROOT / "shaders/traverse.glsl").read_text() + code +
                  "layout(local_size_x = 1) in;\nvoid main() {}\n")
        self.execute("glslangValidator", "--stdin", "-S", "comp", input=shader.encode())

    def compile(self, *sources):
        libraries = ["jansson", "zlib", "libzstd", "libdeflate"]
        needed = subprocess.check_output(["pkg-config", "--libs", *libraries], text=True)
        headers = f"-I{ROOT / 'voxelizer/include'}"
        self.execute(os.environ["CC"], "-Wall", "-Werror", headers, *sources, "-o", "app",
                     os.environ["VOXELIZER_LIBRARY"], *needed.split(), "-lm")

    def run_c(self, code):
        if "int main(" not in code:
            self.execute(os.environ["CC"], "-Wall", "-Werror", f"-I{ROOT / 'voxelizer/include'}", "-c",
                         self.write("part.c", code))
            return
        (self.folder / "out.svo").unlink()
        self.compile(self.write("app.c", code))
        self.execute("./app")
        self.assertEqual(self.report("info", "out.svo")["size"][1], 64)

    def run_(self, code):
        """A synopsis."""
        for line in code.splitlines():
            command = re.match(r"voxelizer ([a-z]*)", line)[1]
            self.assertLessEqual(set(re.findall(r"--[a-z-]+", line)),
                                 set(re.findall(r"--[a-z-]+", self.call(*command.split(), "--help")[0])))

    def test_each_block_runs(self):
        count = 0
        for page in PAGES:
            blocks = [(language, code) for language, code in BLOCK.findall(page.read_text())
                      if not (BUILDS.search(code) or "import voxelizer" in code or page.name == "python.md")]
            if blocks:
                self.setUp()
                self.prepare()
            for language, code in blocks:
                count += 1
                with self.subTest(page=page.name, code=code):
                    getattr(self, f"run_{language}")(code)
        self.assertGreater(count, 20)

    def test_what_builds_names_real_scripts_options_and_packages(self):
        code = "".join(code for page in PAGES for _, code in BLOCK.findall(page.read_text()))
        scripts = "".join(path.read_text() for path in (ROOT / "scripts").iterdir())
        options = "".join((ROOT / name / "CMakeLists.txt").read_text() for name in (".", "tests/packaging"))
        packages = " ".join(re.findall(r"sudo apt install ([a-z].*)", code.replace("\\\n", ""))).split()
        self.assertGreater(len(packages), 10)
        self.assertEqual(set(packages) - set(re.split(r"[\s()]+", scripts)), set())
        for name in re.findall(r"scripts/[\w-]+", code):
            self.assertTrue(os.access(ROOT / name, os.X_OK), name)
        for name in re.findall(r"-D(VOXELIZER_\w+)", code):
            self.assertIn(f"option({name} ", options)

    def test_each_link_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / name if name else page
                self.assertTrue(target.exists(), f"{page.name}: {name}")
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
                self.assertIn(anchor, [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-")
                                       for text in headings], f"{page.name}: {name}")

    def test_each_option_and_job_key_is_in_the_manual(self):
        manual = "".join(page.read_text() for page in PAGES)
        helps = self.call("--help")[0] + self.call("convert", "--help")[0] + self.call("batch", "--help")[0]
        options = re.findall(r"--[a-z-]+", helps + self.call("--help", program="viewer")[0])
        table = (ROOT / "common/options.c").read_text().split("only names for messages")[0]
        keys = set(re.findall(r'^    \{(?:KEY\()?"(\w+)"', table, re.M)) - {"level", "force"}
        stored = [*(ROOT / "tests/compatibility/jobs").iterdir(), ROOT / "tests/golden/job-v1/job.json"]
        self.assertLessEqual({key for path in stored for key in json.loads(path.read_text())}, set(keys))
        self.assertEqual([word for word in options if word not in manual], [])
        self.assertEqual([key for key in keys if f"`{key}`" not in manual or key not in helps], [])
