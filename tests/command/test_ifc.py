"""IFC without IfcOpenShell, and how IfcConvert is run, for which a script stands in here."""
import json
import os
import signal
import time
from pathlib import Path

from harness import RED, CommandTest
from samples_assimp import METRES, box, guid, ifc, samples, zipped

WALL = f"IfcWallStandardCase_Südwall,''A''_{guid(40)}"
STOREY = f"IfcBuildingStorey_Level1_{guid(20)}"
MAP = (512345.25, 5432100.25)


class IfcTest(CommandTest):
    """The programs get the scratch folder's `bin` as their PATH, and its `temporary` as their TMPDIR."""

    def setUp(self):
        super().setUp()
        (self.folder / "temporary").mkdir()
        self.path = self.folder / "bin"

    def start(self, *arguments, env=(), **options):
        own = {"PATH": str(self.path), "TMPDIR": str(self.folder / "temporary")}
        return super().start(*arguments, env={**own, **dict(env)}, **options)

    def tearDown(self):
        self.assertEqual(list((self.folder / "temporary").iterdir()), [])

    def assert_wall_in(self, metres, model, notes=0):
        facts = self.report("info", model)
        self.assertEqual(facts["metres_per_unit"], 1)
        self.assertEqual(len(facts["warnings"]), notes, facts["warnings"])
        for found, wanted in zip(facts["bounds"]["min"] + facts["bounds"]["max"], [0, 0, -2, 1, 4, 0]):
            self.assertAlmostEqual(found / metres, wanted, 5)


class ThroughAssimp(IfcTest):
    def test_every_unit_becomes_metres(self):
        for unit, metres in METRES.items():
            with self.subTest(unit):
                self.assert_wall_in(metres, self.write("a.ifc", ifc(unit)))
                self.assert_wall_in(metres, self.write("a.ifczip", zipped({"b/c.IFC": ifc(unit)})))

    def test_a_unit_that_is_not_defined_in_metres_is_unknown(self):
        unit = "IFCCONTEXTDEPENDENTUNIT(#10,.LENGTHUNIT.,'brick')"
        self.write("a.ifc", ifc().replace("IFCSIUNIT(*,.LENGTHUNIT.,$,.METRE.)", unit))
        self.assertIsNone(self.report("info", "a.ifc")["metres_per_unit"])

    def test_the_layout_of_the_text_does_not_matter(self):
        text = ifc("ft")
        comment = "/* #9=IFCSIUNIT(*,.LENGTHUNIT.,$,.METRE.); it's " + "long " * 1000 + "*/"
        for name, content in [("line.ifc", text.replace("\n", "")), ("mark.ifc", "\ufeff" + text),
                              ("spaced.ifc", text.replace(",#", " ,\r\n\t#").replace("=", " = ")),
                              ("comment.ifc", text.replace("HEADER;", "HEADER;" + comment)),
                              ("wide.ifc", text.encode("utf-16")), ("named.txt", text),
                              ("apostrophe.ifc", text.replace("Level 1", "Bob's"))]:
            with self.subTest(name):
                self.assert_wall_in(0.3048, self.write(name, content))

    def test_objects_have_their_class_name_and_guid_and_styles_their_colour(self):
        names = [each["name"] for each in self.report("info", self.write("a.ifc", ifc()))["objects"]]
        self.assertLessEqual({WALL, STOREY}, set(names))
        self.assertEqual(set(self.cells("a.ifc", 4).values()), {RED})

    def test_an_element_that_gets_no_triangles_is_named(self):
        loose = box(11, 2) + f"#50=IFCSLAB('{guid(50)}',#5,'In no storey',$,$,#113,#118,$,$);"
        errors = self.call("info", self.write("a.ifc", ifc(more=loose)))[1]
        self.assertRegex(errors, f"warning: .* 1 of its elements, such as IfcSlab_Innostorey_{guid(50)}")

    def test_ifc4_is_refused_with_what_to_install(self):
        for schema in "IFC4", "IFC4X3_ADD2":
            self.assert_unreadable("a.ifc", ifc(schema=schema), f"it is {schema},.* install IfcOpenShell")

    def test_map_coordinates_are_refused_where_floats_are_too_coarse(self):
        self.write("a.ifc", ifc(site=MAP))
        self.assert_refused(["a.ifc", 8, "out.svo"], 1, "map coordinates.*precision.*install IfcOpenShell")
        self.assertRegex(self.call("a.ifc", 2, "out.svo")[1], "warning: .*install IfcOpenShell")

    def test_other_files_are_refused_by_their_cause(self):
        self.assert_unreadable("a.ifcxml", "<ifcXML/>", "ifcXML")
        self.assert_unreadable("a.ifczip", zipped({"a.ifcxml": "<ifcXML/>"}), "ifcXML")
        self.assert_unreadable("a.ifczip", zipped({"a.ifc": ifc(), "b.ifc": ifc()}), "2 .ifc files")
        self.assert_unreadable("a.ifc", ifc().replace("#20=", "20 "), r"line \d+.*no entity")

    def test_a_file_that_is_cut_short_is_refused(self):
        whole = samples()["ifc/yards.ifc"]
        for length in range(1, whole.rindex("ENDSEC;") + len("ENDSEC"), 41):
            self.assert_unreadable("a.ifc", whole[:length], "truncated")


class RunningTheConverter(IfcTest):
    def setUp(self):
        super().setUp()
        self.write("-a.ifc", ifc(schema="IFC4"))

    def install(self, code):
        self.write("bin/IfcConvert", f"#!/usr/bin/python3\nimport json, os, sys, time\n{code}\n").chmod(0o755)

    def test_it_gets_plain_names_in_a_private_folder_and_prints_nothing(self):
        self.install(f"""print("out"); print("error", file=sys.stderr)
json.dump([sys.argv, os.getcwd(), os.stat(".").st_mode & 0o777], open("{self.folder}/seen", "w"))
open("model.mtl", "w").write("newmtl Style-31\\nKd 1 0 0\\n")
open("model.obj", "w").write("g id-40\\nv 0 0 0\\nv 1 0 0\\nv 0 2 4\\nusemtl Style-31\\nf 1 2 3\\n")""")
        self.assert_wall_in(1, "./-a.ifc")
        output, errors = self.call("./-a.ifc", 4, "out.svo", "-q")
        self.assertEqual((output, errors), ("", ""))
        arguments, folder, mode = json.loads((self.folder / "seen").read_text())
        self.assertEqual((arguments[1:3], Path(folder).parent.name, mode),
                         (["model.ifc", "model.obj"], "temporary", 0o700))

    def test_its_failures_are_errors(self):
        wrong_index = 'open("model.mtl", "w"); open("model.obj", "w").write("g id-40\\nf 1 2 3")'
        for code, words in [("print('[Error] [today] No luck'); sys.exit(1)", "IFC4 .*No luck"),
                            ("os.abort()", "IfcConvert crashed"), ("pass", "made no surface"),
                            ("os.kill(os.getpid(), 24)", "time allowed"), (wrong_index, "cannot be read")]:
            self.install(code)
            self.assert_refused(["./-a.ifc", 4, "out.svo"], 1, words)

    def test_a_temporary_folder_that_cannot_be_made_is_named(self):
        self.install("pass")
        self.assert_refused(["./-a.ifc", 4, "out.svo"], 1, "/no/such.*TMPDIR", env={"TMPDIR": "/no/such"})

    def wait_until(self, is_so):
        deadline = time.monotonic() + 30
        while not is_so():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def test_nothing_is_left_when_the_command_is_stopped(self):
        """The script forks, as one that wraps the real program would."""
        self.install(f'os.fork() or os.symlink(str(os.getpid()), "{self.folder}/pid"); time.sleep(100)')

        def has_ended():
            try:
                return ") Z" in Path("/proc", os.readlink(self.folder / "pid"), "stat").read_text()
            except OSError:
                return True

        for number in signal.SIGTERM, signal.SIGKILL:
            with self.start("./-a.ifc", 4, "out.svo") as process:
                self.wait_until((self.folder / "pid").is_symlink)
                process.send_signal(number)
                self.assertEqual(process.wait(30), -number)
            self.wait_until(lambda: has_ended() and not any((self.folder / "temporary").iterdir()))
            (self.folder / "pid").unlink()
