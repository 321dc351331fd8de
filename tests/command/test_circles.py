"""No module of the library depends on itself through others.

A module is x.c with x.h. It depends on each module whose header it includes, and on each module that defines
a function that its header declares.
"""
import graphlib
import re
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[2] / "voxelizer/src"
# In these folders several files make up one part, such as a reader or a back end, and share a header.
# Only their includes count.
SHARED_HEADERS = ("platform/", "import/", "formats/", "scene/", "voxelize/cpu/kernels/", "voxelize/gl/",
                  "voxelize/solid/")
# A function at the start of a line: its name, and the semicolon or brace after its parameters.
FUNCTION = re.compile(r"^(?!static|typedef)\w[\w *\n]*?\b(vxl_\w+)\([^;{}]*([;{])", re.MULTILINE)


def module_of(path, root):
    return path.relative_to(root).with_suffix("").as_posix()


def dependencies(root):
    """For each module, the modules that it depends on, each with a reason."""
    graph = defaultdict(dict)
    declared, defined = [], defaultdict(list)
    for path in sorted(path for path in root.rglob("*") if path.suffix in (".c", ".cpp", ".h")):
        module = module_of(path, root)
        text = re.sub(r"/\*.*?\*/", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
        for name in re.findall(r'^#include "(.+?)"', text, re.MULTILINE):
            header = next((place for place in (path.parent / name, root / name) if place.is_file()), None)
            if header:
                graph[module][module_of(header, root)] = f"{path.relative_to(root)} includes {name}"
        for name, end in FUNCTION.findall(text):
            if end == "{":
                defined[name].append(module)
            elif path.suffix == ".h" and not module.startswith(SHARED_HEADERS):
                declared.append((module, name))
    for module, name in declared:
        for other in defined[name]:
            graph[module].setdefault(other, f"{module}.h declares {name}(), which {other} defines")
    return {module: {other: why for other, why in others.items() if other != module}
            for module, others in graph.items()}


def circles(root):
    """The reasons for each step of each circle. A circle that is found is cut, so that the next one shows."""
    graph = dependencies(root)
    found = []
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return found
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            found.append(sorted(graph[one][other] for one, other in zip(circle, circle[1:])))
            del graph[circle[0]][circle[1]]


class Circles(unittest.TestCase):
    def circles_among(self, files):
        with tempfile.TemporaryDirectory() as folder:
            for name, text in files.items():
                (Path(folder) / name).write_text(text, encoding="utf-8")
            return circles(Path(folder))

    def test_the_library_has_none(self):
        self.assertIn("base/context", dependencies(LIBRARY)["base/list"])
        found = circles(LIBRARY)
        self.assertEqual(len(found), 0, "".join("\n" + "; ".join(steps) for steps in found))

    def test_a_circle_of_includes_is_found(self):
        files = {"a.h": "", "a.c": '#include "a.h"\n#include "b.h"\n', "b.h": '#include "c.h"\n', "c.h": ""}
        self.assertEqual(self.circles_among(files), [])
        self.assertEqual(self.circles_among({**files, "c.c": '#include "a.h"\n'}),
                         [["a.c includes b.h", "b.h includes c.h", "c.c includes a.h"]])

    def test_a_function_in_another_module_s_header_is_found(self):
        files = {"a.h": "int *vxl_f(int one,\n           int two);\n",
                 "b.c": '#include "a.h"\n\nint *vxl_f(int one, int two) {\n}\n'}
        self.assertEqual(self.circles_among(files),
                         [["a.h declares vxl_f(), which b defines", "b.c includes a.h"]])
