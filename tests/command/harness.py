"""Running the built programs in a scratch folder, and reading what they write."""
import hashlib
import itertools
import json
import os
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

BIN = Path(os.environ["VOXELIZER_BIN"])
DEVICE = os.environ.get("VOXELIZER_TEST_DEVICE", "auto")
SANITIZED = os.environ.get("VOXELIZER_SANITIZED") == "1"
WITH_GL = os.environ.get("VOXELIZER_WITH_GL") != "0"
FORMATS = [".svo", ".svoz", ".vox", ".schem", ".binvox", ".npy", ".npz", ".vdb", ".nrrd", ".vti", ".ply",
           ".glb"]
DEMO_MODEL = Path(__file__).resolve().parents[2] / "models" / "lighthouse.glb"
CUBE = """v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nv 0 0 1\nv 1 0 1\nv 0 1 1\nv 1 1 1
f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6
"""
CUBE_PLY = """ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z
element face 6\nproperty list uchar int vertex_indices\nend_header
0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1
4 0 2 3 1\n4 4 5 7 6\n4 0 1 5 4\n4 2 6 7 3\n4 0 4 6 2\n4 1 3 7 5
"""
EARLIER = b"an earlier result"
GOLDEN = Path(__file__).resolve().parents[1] / "golden"
RED, GREEN, BLUE, WHITE, GREY = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (200, 200, 200)
WALL = """mtllib wall.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4
"""


def needs_gl(test):
    """Marks a test, or a class of tests, that exists only in a build with OpenGL and the viewer."""
    return test if WITH_GL else None


def png(rows):
    """Encodes rows of RGB or RGBA pixels as a PNG."""
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, {3: 2, 4: 6}[len(rows[0][0])], 0, 0, 0)
    pixels = b"".join(b"\0" + bytes(value for pixel in row for value in pixel) for row in rows)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(pixels), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


QUARTERS = png([[RED, GREEN], [BLUE, WHITE]])
UPRIGHT = {(0, 1, 0): RED, (1, 1, 0): GREEN, (0, 0, 0): BLUE, (1, 0, 0): WHITE}


def parent(block):
    return 0x80000000 | 8 * block


def svo(size, *blocks):
    """A file of these blocks, each filled up with empty nodes."""
    nodes = [node for block in blocks for node in (*block, *[0] * (8 - len(block)))]
    levels = max(1, (max(size) - 1).bit_length())
    return struct.pack(f"<{6 + len(nodes)}I", 1, *size, levels, 4 * len(nodes), *nodes)


def read_svo(path, channels=3):
    """The colour of each filled cell, decoded without the library."""
    data = path.read_bytes()
    words = struct.unpack(f"<{len(data) // 4}I", data)
    cells = {}

    def visit(node, cell, level):
        if level > 0 and node < parent(0):
            side = 1 << words[4] - level
            for inner in itertools.product(*(range(side * start, side * (start + 1)) for start in cell)):
                cells[inner] = tuple(node.to_bytes(4, "little")[:channels])
            return
        first = 6 + (node & 0x7FFFFFFF)
        for child, value in enumerate(words[first:first + 8]):
            if value:
                visit(value, tuple(2 * cell[axis] + (child >> axis & 1) for axis in range(3)), level + 1)

    visit(0, (0, 0, 0), 0)
    return cells


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.write("cube.obj", CUBE)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def write_glazed(self):
        """A cube of many colours, with a smaller one of glass sticking out of it."""
        text = "mtllib glazed.mtl\n"
        for number, (material, start, side) in enumerate([("paint", 0, 1), ("glass", 0.7, 0.6)]):
            text += f"usemtl {material}\n"
            for kind, *values in map(str.split, CUBE.splitlines()):
                if kind == "v":
                    numbers = [start + side * int(value) for value in values] + values
                else:
                    numbers = [int(value) + 8 * number for value in values]
                text += " ".join(map(str, [kind, *numbers])) + "\n"
        self.write("glazed.mtl", "newmtl paint\nnewmtl glass\nd 0.3\n")
        return self.write("glazed.obj", text)

    def start(self, *arguments, program="voxelizer", env=(), **options):
        headless = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([BIN / program, *map(str, arguments)], cwd=self.folder,
                                env={**headless, **dict(env)}, encoding="utf-8", errors="replace", **streams)

    def call(self, *arguments, status=0, **options):
        """Returns standard output and standard error."""
        with self.start(*arguments, **options) as process:
            output, errors = process.communicate()
        self.assertEqual(process.returncode, status, errors)
        return output, errors

    def report(self, *arguments):
        return json.loads(self.call(*arguments, "--json")[0])

    def cells(self, model, height, *options, channels=3):
        self.call(model, height, "out.svo", "--device", DEVICE, *options)
        return read_svo(self.folder / "out.svo", channels)

    def colours(self, name, content, channels=3):
        return set(self.cells(self.write(name, content), 2, channels=channels).values())

    def row(self, model, width, *options):
        """The bottom row of a square wall, with alpha. An empty cell is None."""
        cells = self.cells(model, width, *options, channels=4)
        return [cells.get((x, 0, 0)) for x in range(width)]

    def bounds(self, model, *options):
        found = self.report("info", model, *options)["bounds"]
        return [round(value, 4) for value in found["min"] + found["max"]]

    def peak_and_hash(self, height, *options, model=DEMO_MODEL):
        """Returns the peak memory in MiB, and the file's hash. It is measured by /usr/bin/time, since a
        direct child would inherit this process's peak."""
        command = ["/usr/bin/time", "--format=%M", BIN / "voxelizer", model, str(height), "out.svo",
                   "-q", "--device", DEVICE, *options]
        errors = subprocess.run(command, cwd=self.folder, check=True, stderr=subprocess.PIPE).stderr
        return int(errors.split()[-1]) / 1024, hashlib.sha256((self.folder / "out.svo").read_bytes()).digest()

    def assert_unreadable(self, name, content, words):
        self.assert_refused([self.write(name, content).name, 4, "out.svo"], 1, f"error: {name}: .*{words}")

    def assert_refused(self, arguments, status, words, **options):
        """Checks the status and the error, that the earlier output is intact, and that no file is left
        behind."""
        earlier = self.write("out.svo", EARLIER)
        before = set(self.folder.iterdir())
        output, errors = self.call(*arguments, status=status, **options)
        self.assertRegex(errors, words)
        self.assertEqual(output, "")
        self.assertEqual(earlier.read_bytes(), EARLIER)
        self.assertEqual(set(self.folder.iterdir()), before)
