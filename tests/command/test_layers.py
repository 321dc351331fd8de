"""Includes point one way, as docs/how-it-works.md says."""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = ROOT / "voxelizer/src"
PLATFORM = "voxelizer/src/platform"
# The folders outside voxelizer/src, each with the others that it may include.
OUTER = {
    "voxelizer/include": [],
    "examples": ["voxelizer/include"],
    "common": ["voxelizer/include", PLATFORM],
    "frontend": ["voxelizer/include", PLATFORM, "common"],
    "voxelizer/cli": ["voxelizer/include", PLATFORM, "common", "frontend"],
    "python/native": ["voxelizer/include", PLATFORM, "common"],
    "viewer": ["voxelizer/include", PLATFORM, "common", "frontend"],
}


def library_layers():
    """Each folder of the docs' table, with all that it may include. It can build only on earlier rows."""
    text = (ROOT / "docs/how-it-works.md").read_text(encoding="utf-8")
    table = text.split("| Builds on |")[1].split("\n\n")[0]
    layers = {}
    for name, builds_on in re.findall(r"^\| `([\w/]+)` \|([^|]*)\|", table, re.MULTILINE):
        below = [layers[other] for other in re.findall(r"[\w/]+", builds_on)]
        layers[name] = {LIBRARY / name, ROOT / "voxelizer/include", ROOT / "common"}.union(*below)
    return layers


def headers_of(source, folder):
    """The names that it includes, each with the header of ours that it stands for."""
    places = [source.parent, folder, LIBRARY, *(ROOT / name for name in OUTER)]
    for name in re.findall(r'#include [<"](.+?)[">]', source.read_text(encoding="utf-8")):
        found = [place / name for place in places if (place / name).is_file()]
        if found:
            yield name, found[0].resolve()


class Layers(unittest.TestCase):
    def assert_includes_only(self, folder, allowed):
        named = {LIBRARY / name for name in library_layers()} | {ROOT / name for name in OUTER}

        def layer_of(path):
            return next(parent for parent in path.parents if parent in named)

        sources = [source for source in sorted(folder.rglob("*.[ch]")) if layer_of(source) == folder]
        self.assertTrue(sources, folder)
        wrong = [f"{source.relative_to(ROOT)} includes {name}" for source in sources
                 for name, header in headers_of(source, folder) if layer_of(header) not in allowed]
        self.assertEqual(wrong, [])

    def test_the_table_has_every_folder(self):
        self.assertEqual({name.split("/")[0] for name in library_layers()},
                         {path.name for path in LIBRARY.iterdir() if path.is_dir()})

    def test_the_library_includes_only_what_it_builds_on(self):
        for name, allowed in library_layers().items():
            with self.subTest(name):
                self.assert_includes_only(LIBRARY / name, allowed)

    def test_the_rest_includes_nothing_private(self):
        for name, others in OUTER.items():
            with self.subTest(name):
                self.assert_includes_only(ROOT / name, {ROOT / other for other in [name, *others]})
