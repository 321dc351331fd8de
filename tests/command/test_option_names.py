"""The library's messages name an option as the front end does, and never spell a flag themselves."""
import re
from pathlib import Path

from harness import CUBE
from jobs import JobTest
from test_named_files import LWS

ROOT = Path(__file__).resolve().parents[2]
# Comments and character constants are matched too, so that a quote in one does not start a string.
TOKEN = re.compile(r'''/\*.*?\*/|//[^\n]*|'(?:\\.|[^'\\])+'|"((?:\\.|[^"\\\n])*)"''', re.DOTALL)
# These hold the flags of other programs.
OTHERS = {"converter.c": r"^--", "xml.c": r"`xmllint "}


def library_sources():
    return {path: path.read_text(encoding="utf-8") for path in (ROOT / "voxelizer/src").rglob("*.[ch]")}


class OptionNames(JobTest):
    def test_no_string_in_the_library_holds_a_flag_or_a_command(self):
        found = [(path.name, text) for path, code in library_sources().items() for text in TOKEN.findall(code)
                 if re.search(r"--[a-z]|`voxelizer ", text)]
        self.assertIn(("converter.c", "--yes"), found)
        self.assertEqual([(name, text) for name, text in found
                          if name not in OTHERS or not re.search(OTHERS[name], text)], [])

    def test_each_name_in_a_message_has_a_row_and_is_in_the_manual(self):
        names = set(re.findall(r'VXL_NAME\("([\w=]+)"\)', "".join(library_sources().values())))
        rows = re.findall(r'^    \{(?:KEY\()?"([\w=]+)"', (ROOT / "common/options.c").read_text(), re.M)
        manual = "".join((ROOT / "docs" / name).read_text() for name in ("library.md", "batch.md"))
        self.assertIn("allowDir", names)
        self.assertEqual(names - set(rows), set())
        self.assertEqual([name for name in names if f"`{name}`" not in manual], [])

    def test_the_command_names_flags_and_a_batch_names_keys(self):
        self.write("in/a.obj", "mtllib /outside/a.mtl\nusemtl red\n" + CUBE)
        self.assertRegex(self.call("in/a.obj", 2, "out.svo")[1], "allow its folder with --allow-dir\n")
        (warning,) = self.run_job(height=2)["warnings"]
        self.assertRegex(warning, 'allow its folder with "allowDir"$')

    def test_a_batch_names_a_key_with_its_value_and_the_commands_that_it_has_no_key_for(self):
        self.write("in/a.obj", "v 0 0 0\nv 100 0 0\nv 0 1 0\nf 1 2 3\n")
        (source,) = self.run_job(height=1000, status=1)["sources"]
        self.assertRegex(source["error"], 'or "fit": "longest"$')
        (source,) = self.run_job(height=2, skipPattern="*", status=1)["sources"]
        self.assertRegex(source["error"], "`voxelizer info` lists its objects$")

    def test_a_reader_in_a_child_process_names_options_likewise(self):
        self.write("private/part.obj", CUBE)
        self.write("in/a.lws", LWS.format("../private/part.obj"))
        self.assert_refused(["in/a.lws", 2, "out.svo"], 1, "it needs .* with --allow-dir")
        (source,) = self.run_job(height=2, pattern="*.lws", status=1)["sources"]
        self.assertRegex(source["error"], 'it needs .* with "allowDir"')
