"""What release 1.0 offers is still there: its declarations, layouts, options, job keys and JSON fields."""
import json
import os
import re
import shutil
import subprocess

from harness import GOLDEN, QUARTERS, CommandTest

SURFACE = GOLDEN.parent / "surface"
FROZEN, PRESENT = SURFACE / "v1", GOLDEN.parents[1] / "voxelizer/include"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def code_of(include):
    text = "".join(path.read_text() for path in sorted(include.glob("voxelizer/*.h")))
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


def functions_of(include):
    """Each one's declaration, by its name."""
    found = re.findall(r"^(VXL_API [^(]*?(\w+)\([^;]*;)", code_of(include), re.M)
    return {name: whole for whole, name in found}


def shape_of(value):
    """JSON with each value replaced by its type's name, and each list by the shape of its first."""
    if isinstance(value, dict):
        return {key: shape_of(item) for key, item in value.items()}
    if isinstance(value, list):
        return [shape_of(item) for item in value[:1]]
    return {bool: "flag", int: "number", float: "number", str: "text", type(None): "null"}[type(value)]


class Library(CommandTest):
    def compile(self, include, code, *options):
        headers = "#include <voxelizer/gl.h>\n#include <voxelizer/voxelizer.h>\n"
        source = self.write("probe.c", "#include <stddef.h>\n#include <stdio.h>\n" + headers + code)
        subprocess.run([os.environ["CC"], *STRICT, "-I", include, source, *options], check=True)

    def test_the_list_of_symbols_is_what_the_headers_declare(self):
        self.assertEqual((SURFACE / "symbols.txt").read_text().split(), sorted(functions_of(PRESENT)))

    def test_the_client_calls_every_function(self):
        called = set(re.findall(r"(\w+)\(", (FROZEN / "client.c").read_text()))
        self.assertGreater(len(functions_of(FROZEN)), 50)
        self.assertEqual(functions_of(FROZEN).keys() - called, set())

    def test_each_header_compiles_alone_as_c_and_as_cxx_with_no_padding(self):
        headers = list(PRESENT.glob("voxelizer/*.h"))
        self.assertGreaterEqual(len(headers), len(list(FROZEN.glob("voxelizer/*.h"))))
        sources = [self.write(header.name, f"#include <voxelizer/{header.name}>\n" * 2) for header in headers]
        for language, standard in [("c", "c99"), ("c", "c11"), ("c++", "c++11"), ("c++", "c++20")]:
            subprocess.run([os.environ["CC"], "-x", language, f"-std={standard}", *STRICT, "-Wpadded",
                            "-fsyntax-only", "-I", PRESENT, *sources], check=True)

    def test_functions_and_callbacks_keep_their_types(self):
        callbacks = re.findall(r"^typedef [^;{]*\(\*[^;]*;", code_of(FROZEN), re.M)
        self.assertLessEqual(functions_of(FROZEN).keys(), functions_of(PRESENT).keys())
        self.compile(PRESENT, "\n".join([*functions_of(FROZEN).values(), *callbacks, ""]), "-fsyntax-only")

    def test_fields_keep_their_places_and_constants_their_values(self):
        code = code_of(FROZEN)
        facts = [*re.findall(r"^\s*(VXL_\w+) = ", code, re.M), *re.findall(r"[{,] (VXL_\w+) = ", code),
                 *re.findall(r"#define (VXL_\w+) \d", code)]
        for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", code, re.DOTALL):
            facts += [] if "struct_size" in body else [f"sizeof({name})"]
            for field in set(re.findall(r"(\w+)(?:\[\d+\])?[,;]", body)) - {"reserved"}:
                facts += [f"offsetof({name}, {field})", f"sizeof((({name} *)0)->{field})"]
        self.assertGreater(len(facts), 400)
        program = "".join(f'printf("{fact} %zu\\n", (size_t){fact});\n' for fact in facts)
        found = []
        for include in (FROZEN, PRESENT):
            self.compile(include, f"int main(void) {{\n{program}}}\n", "-o", self.folder / "probe")
            found.append(subprocess.check_output(self.folder / "probe", text=True).splitlines())
        self.assertEqual(*found)


class Programs(CommandTest):
    def assert_holds(self, found, promised, place):
        if isinstance(promised, dict):
            self.assertLessEqual(promised.keys(), found.keys(), place)
            for key in promised:
                self.assert_holds(found[key], promised[key], f"{place}: {key}")
        elif isinstance(promised, list):
            self.assertIsInstance(found, list, place)
            for item in promised:
                self.assert_holds(found[0], item, place)
        else:
            self.assertEqual(found, promised, place)

    def prepare(self):
        shutil.copytree(GOLDEN, self.folder, dirs_exist_ok=True)
        shutil.copytree(FROZEN / "jobs", self.folder, dirs_exist_ok=True)
        self.write("palette.png", QUARTERS)
        self.write("blocks.txt", "stone\n")

    def test_each_command_line_works_and_reports_its_fields(self):
        self.prepare()
        for line, promised in json.loads((FROZEN / "commands.json").read_text()).items():
            program, *arguments = line.split()
            output = self.call(*arguments, program=program)[0]
            if promised:
                self.assert_holds(shape_of(json.loads(output)), promised, line)
