"""What users were promised is still there: the exported functions, options, job keys and JSON fields."""
import json
import os
import re
import shutil
import subprocess

from harness import GOLDEN, QUARTERS, WITH_GL, CommandTest

PROMISED = GOLDEN.parent / "compatibility"
INCLUDE = GOLDEN.parents[1] / "voxelizer/include"
HEADERS = sorted(INCLUDE.glob("voxelizer/*.h"))
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wpadded", "-Werror"]


def declared_functions():
    text = "".join(path.read_text() for path in HEADERS)
    return re.findall(r"^VXL_API [^(]*?(\w+)\(", re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL), re.M)


def shape_of(value):
    """JSON with each value replaced by its type's name, and each list by the shape of its first."""
    if isinstance(value, dict):
        return {key: shape_of(item) for key, item in value.items()}
    if isinstance(value, list):
        return [shape_of(item) for item in value[:1]]
    return {bool: "flag", int: "number", float: "number", str: "text", type(None): "null"}[type(value)]


class Library(CommandTest):
    def test_the_list_of_symbols_is_what_the_headers_declare(self):
        self.assertEqual((PROMISED / "symbols.txt").read_text().split(), sorted(declared_functions()))

    def test_each_header_compiles_alone_as_c_and_as_cxx_with_no_padding(self):
        sources = [self.write(header.name, f"#include <voxelizer/{header.name}>\n" * 2) for header in HEADERS]
        for language, standard in [("c", "c99"), ("c", "c11"), ("c++", "c++11"), ("c++", "c++20")]:
            subprocess.run([os.environ["CC"], "-x", language, f"-std={standard}", *STRICT, "-fsyntax-only",
                            "-I", INCLUDE, *sources], check=True)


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
        shutil.copytree(PROMISED / "jobs", self.folder, dirs_exist_ok=True)
        self.write("palette.png", QUARTERS)
        self.write("blocks.txt", "stone\n")

    def test_each_command_line_works_and_reports_its_fields(self):
        self.prepare()
        for line, promised in json.loads((PROMISED / "commands.json").read_text()).items():
            program, *arguments = line.split()
            if not WITH_GL:
                if program == "viewer":
                    continue
                arguments = [re.sub("^gpu.*", "cpu", argument) for argument in arguments]
            output = self.call(*arguments, program=program)[0]
            if promised:
                self.assert_holds(shape_of(json.loads(output)), promised, line)
