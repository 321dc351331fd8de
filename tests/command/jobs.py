"""Running batch jobs, models for them, and reading tilesets without the library."""
import functools
import json
import math
import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote_to_bytes

from gltf import Document
from harness import CUBE, DEVICE, SANITIZED, CommandTest
from svoz import Svoz


def boxes(*named):
    """An OBJ with an object for each name, low corner and high corner."""
    text = ""
    for number, (name, low, high) in enumerate(named):
        text += f"o {name}\n"
        for kind, *values in map(str.split, CUBE.splitlines()):
            numbers = ([(high if value == "1" else low)[axis] for axis, value in enumerate(values)]
                       if kind == "v" else [int(value) + 8 * number for value in values])
            text += " ".join(map(str, [kind, *numbers])) + "\n"
    return text


def room(side):
    """An OBJ of six walls, named wäll1 to wäll6, that enclose a cube only together."""
    return boxes(*((f"wäll{2 * axis + far + 1}", [far * (side - 1) * (axis == i) for i in range(3)],
                    [1 if axis == i and not far else side for i in range(3)])
                   for axis in range(3) for far in (0, 1)))


def ball(centre, radius, rings=10, holes=0):
    """An OBJ of a sphere. Each vertex has a colour, so that its tiles are not tiny."""
    text = ""
    for ring in range(rings + 1):
        for step in range(rings):
            up, around = math.pi * ring / rings, 2 * math.pi * step / rings
            across = math.sin(up) if 0 < ring < rings else 0
            way = (across * math.cos(around), math.cos(up), across * math.sin(around))
            numbers = [start + radius * part
                       for start, part in zip(centre, way)] + [abs(part) for part in way]
            text += "v " + " ".join(f"{number:.6f}" for number in numbers) + "\n"
    for face in range(holes, rings * rings):
        beside = face - face % rings + (face + 1) % rings
        text += f"f {face + 1} {beside + 1} {beside + rings + 1} {face + rings + 1}\n"
    return text


def site():
    """Cubes of side 4 along x. The door overlaps the house, whose child it is, and the knob is the door's."""
    made = Document()
    lines = [line.split() for line in CUBE.splitlines()]
    made.attributes["POSITION"] = made.accessor(
        [tuple(4 * int(value) for value in line[1:]) for line in lines[:8]])
    made.primitive["indices"] = made.accessor([
        int(line[k]) - 1 for line in lines[8:] for k in (1, 2, 3, 1, 3, 4)
    ], "H")
    made["nodes"] = [{"name": "House", "mesh": 0, "children": [1, 2]},
                     {"name": "Tür", "mesh": 0, "translation": [2, 0, 0], "children": [3]},
                     {"name": "Roof", "mesh": 0, "translation": [20, 0, 0]},
                     {"name": "Knob", "mesh": 0, "translation": [8, 0, 0]},
                     {"name": "Shed, old", "mesh": 0, "translation": [30, 0, 0]}]
    made["scenes"] = [{"nodes": [0, 4]}]
    return made.binary()


@functools.lru_cache(maxsize=4)
def parsed(data):
    return Svoz.parse(data)


@dataclass
class Tile:
    facts: dict
    file: Path  # that describes it
    parent: "Tile"

    @property
    def uri(self):
        """The content's URI. A pack's ends in #N, as the command takes it."""
        content = self.facts.get("content", {})
        extension = content.get("extensions", {}).get("VOXELIZER_content_svoz")
        return content.get("uri", "") + (f"#{extension['tile']}" if extension else "")

    @property
    def level(self):
        return self.facts.get("extras", {}).get("level")

    @property
    def path(self):
        return self.file.parent / os.fsdecode(unquote_to_bytes(self.uri))

    def box(self):
        """Its low and its high corner, with y up."""
        box = self.facts["boundingVolume"]["box"]
        centre, half = (box[0], box[2], -box[1]), (box[3], box[11], box[7])
        return [[middle + sign * reach for middle, reach in zip(centre, half)] for sign in (-1, 1)]

    def pack(self):
        return parsed(Path(str(self.path).rpartition("#")[0]).read_bytes())

    def cells(self):
        return self.pack().cells(self.pack().tiles()[int(self.uri.rpartition("#")[2])][2])


def tiles_of(path, parent=None, facts=None):
    """Every node, also those that link to a file and those in it."""
    tile = Tile(facts or json.loads(path.read_text())["root"], path, parent)
    yield tile
    if tile.uri.endswith(".json"):
        yield from tiles_of(tile.path, tile)
    for child in tile.facts.get("children", []):
        yield from tiles_of(path, tile, child)


class JobTest(CommandTest):
    def write_job(self, **keys):
        """Writes job.json, without the keys whose value is None."""
        job = {"source": "in", "destination": "out", "format": "svoz", "device": DEVICE, **keys}
        # Up to GCC 13, a sanitizer's allocator may hang in a process that was forked beside other threads.
        if SANITIZED and any(self.folder.glob("in/**/*.gl*")):
            job["threads"] = 1
        return self.write("job.json",
                          json.dumps({key: value
                                      for key, value in job.items() if value is not None}))

    def run_job(self, *options, status=0, **keys):
        """Returns the statistics, and keeps standard error."""
        self.write_job(**keys)
        output, self.errors = self.call("batch", "job.json", "--json", *options, status=status)
        return json.loads(output)

    def assert_job_refused(self, words, **keys):
        self.write_job(**keys)
        self.assert_refused(["batch", "job.json"], 1, words)

    def results(self, name="out"):
        folder = self.folder / name
        return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*")
                if path.is_file() and ".voxelizer" not in str(path) and path.name != "statistics.json"}

    def assert_same_results(self, found, expected):
        self.assertEqual(sorted(found), sorted(expected))
        self.assertEqual([name for name in expected if found[name] != expected[name]], [])

    def svoz(self, name):
        return Svoz.parse((self.folder / name).read_bytes())

    def tiles(self, name="out/tileset.json"):
        return list(tiles_of(self.folder / name))

    def level(self, level, name="out/tileset.json"):
        cells = {}
        for tile in self.tiles(name):
            own = tile.cells() if tile.level == level else {}
            self.assertFalse(own.keys() & cells.keys())
            cells.update(own)
        return cells

    def assert_same_cells(self, found, expected):
        a, b = (set(each.items() if isinstance(each, dict) else each) for each in (found, expected))
        self.assertTrue(b)
        self.assertEqual((sorted(a - b)[:5], sorted(b - a)[:5]), ([], []))
