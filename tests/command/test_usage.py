"""Arguments, reports and exit statuses."""
import json
import os
import pty
import re

from harness import CUBE, DEMO_MODEL, CommandTest, parent, svo


class Usage(CommandTest):
    def test_help_and_version(self):
        self.assertIn("MODEL HEIGHT OUT", self.call("--help")[0])
        self.assertIn("usage: voxelizer info", self.call("info", "-h")[0])
        self.assertIn("usage: voxelizer compare", self.call("compare", "-h")[0])
        self.assertIn("usage: voxelizer convert", self.call("convert", "-h")[0])
        self.assertIn("usage: voxelizer devices", self.call("devices", "--help")[0])
        self.assertRegex(self.call("--version")[0], r"^voxelizer \d+\.\d+\.\d+\n$")

    def test_the_help_lists_the_formats_that_the_library_has(self):
        rows = re.findall(r"^  ((?:\.\w+ )+) *(\*?)", self.call("--help")[0], re.MULTILINE)
        for arguments, marks in (("cube.obj 8 out.txt", ("", "*")), ("convert a.txt out.svo", ("*",))):
            known = re.findall(r" (\.\w+)", self.call(*arguments.split(), status=2)[1])
            listed = [name for names, mark in rows if mark in marks for name in names.split()]
            self.assertIn(".svo", listed)
            self.assertEqual(set(listed), set(known))

    def test_each_command_takes_the_options_of_its_help_and_no_other(self):
        def flags(*command):
            return set(re.findall(r"^  (--[a-z-]+)  ", self.call(*command, "--help")[0], re.MULTILINE))

        for command in ("info", "compare", "convert", "bake", "batch", "devices"):
            taken = flags(command)
            for flag in flags() - {"--version"}:
                with self.subTest(command=command, flag=flag):
                    errors = self.call(command, "a", "b", "c", flag, status=2)[1]
                    self.assertIn("usage:" if flag in taken else flag, errors)

    def test_wrong_usage_is_named(self):
        job = "cube.obj 8 out.svo "
        for line, words in {
            "": "usage",
            "cube.obj out.svo": "HEIGHT",
            "cube.obj 0 out.svo": "HEIGHT.*'0'",
            "cube.obj -4 out.svo": "HEIGHT.*'-4'",
            "cube.obj 8.5 out.svo": "HEIGHT",
            "cube.obj 4294967304 out.svo": "65536",
            "cube.obj 8 out.txt": r"out\.txt.*\.svo",
            "cube.obj out.svo --voxel-size 0": "positive",
            "cube.obj out.svo --voxel-size 0,5": "0,5",
            "cube.obj out.svo --voxel-size 1 --cube": "--cube",
            job + "more": "usage",
            job + "--voxel-size 1": "replaces HEIGHT",
            job + "--colour-me": "--colour-me",
            job + "--cub": "--cub",
            job + "--fit": "needs a value",
            job + "--fit wide": "wide",
            job + "--up x": "y or z",
            job + "--bounds 0,0,0,1,1": "six numbers",
            job + "--bounds 0,0,0,1,nan,1": "six numbers",
            job + "--bounds 0,0,2,1,1,1": "minimum below",
            job + "--device gpu:x": "gpu:x",
            job + "--threads 0": "--threads.*1 to 1024",
            job + "--threads two": "--threads.*'two'",
            job + "--memory 512": "512M.*at least 1M.*'512'",
            job + "--memory 1,5G": "--memory.*'1,5G'",
            job + "--memory -1G": "--memory",
            job + "--memory nanM": "--memory",
            job + "--memory 99999999T": "--memory",
            job + "--solid=full": "--solid=centres.*'full'",
            job + "--solid centres": "equals sign: --solid=centres",
            job + "--thin=yes": "--thin",
            job + "-x": "unknown option '-x'",
            job + "--height 8": "unknown option",
            job + "--level 2": "--level is for convert",
            job + "--allow-dir . " * 257: "up to 256 times",
            "info out.svo --opaque": "--opaque is for a model",
            "convert out.svo": "usage: voxelizer convert IN OUT",
            "convert out.svo out.svo --solid": "does not take --solid",
            "convert cube.obj out.svo": r"cube\.obj.*\.svo",
            "info cube.obj --dag": "does not take --dag",
            "info": "usage",
            "info cube.obj --cube": "does not take --cube",
            "compare out.svo": "usage: voxelizer compare A B",
            "compare cube.obj out.svo": r"cube\.obj.*\.svo",
        }.items():
            with self.subTest(line):
                self.assert_refused(line.split(), 2, words)

    def test_failures_are_named(self):
        for line, words in {
            "cube.obj 65536 out.svo": "out.svo.*4 GiB",
            "cube.obj out.svo --voxel-size 1e-6": "cube.obj.*65,536",
            "cube.obj 8 out.svo --bounds 5,5,5,6,6,6": "cube.obj.*bounds",
            "cube.obj 8 out.svo --bounds .2,.2,.2,.8,.8,.8": "cube.obj.*bounds",
            "cube.obj 8 out.svo --device gpu:99": "gpu:99",
            "cube.obj 8 out.svo --device cpu:mmx": "no device cpu:mmx",
            "info out.svo": "out.svo.*truncated",
            "compare out.svo out.svo --json": "out.svo.*truncated",
        }.items():
            with self.subTest(line):
                self.assert_refused(line.split(), 1, words)

    def test_without_a_driver_only_the_gpu_is_refused(self):
        without = {"__EGL_VENDOR_LIBRARY_FILENAMES": str(self.folder / "absent.json")}
        job = ["cube.obj", 8, "out.svo"]
        self.assert_refused([*job, "--device", "gpu"], 1, "OpenGL 4.5.*install.*--device cpu", env=without)
        self.assertRegex(self.call("devices", env=without)[0], r"^cpu +CPU \(.*\)\n$")
        self.assertRegex("".join(self.call(*job, env=without)), r"296 voxels.* on CPU \(.*\)\n$")

    def test_memory_as_people_write_it(self):
        for size in ("512M", "512m", "2G", "1.5GB", "64MiB", "2048k", "1048576", "1T"):
            self.assertEqual(self.report("cube.obj", 8, "out.svo", "--memory", size)["voxels"], 296)

    def test_the_summary_is_one_line_and_quiet_is_silent(self):
        output, errors = self.call("cube.obj", 16, "out.svo")
        self.assertRegex(output, r"^out\.svo: 16x16x16, 1,352 voxels from 12 triangles, 11\.6 kB, .*\n$")
        self.assertEqual(errors, "")
        self.assertEqual(self.call("--quiet", "cube.obj", 16, "out.svo"), ("", ""))

    def test_the_json_report(self):
        report = self.report("cube.obj", "out.svo", "--voxel-size=0.25", "--bounds", "-1,0,0,1,1,1")
        seconds = report.pop("seconds")
        self.assertEqual(report, {
            "size": [8, 4, 4], "origin": [-1, 0, 0], "voxel_size": 0.25, "voxels": 56, "triangles": 12,
            "points": 0, "bytes": (self.folder / "out.svo").stat().st_size, "warnings": [], "volume": 0.875,
            "filled_volume": 0.875, "model_volume": None, "unit": None, "metres_per_unit": None,
            "device": self.report("devices")["devices"][-1]["name"]})
        total = seconds.pop("total")
        self.assertEqual(set(seconds), {"load", "voxelize", "build", "write"})
        self.assertTrue(min(seconds.values()) > 0 and sum(seconds.values()) <= total)

    def test_grid_options_reach_the_grid(self):
        self.write("slab.obj", "v 0 0 0\nv 8 0 0\nv 8 4 2\nf 1 2 3\n")
        for options, size in {"": [16, 8, 4], "--fit longest": [8, 4, 2], "--cube": [8, 8, 8],
                              "--up z": [32, 8, 16]}.items():
            self.assertEqual(self.report("slab.obj", 8, "out.svo", *options.split())["size"], size)

    def test_any_file_name_stays_text(self):
        name = os.fsdecode(b'-a "b"\\\n\x1b[2J\xff\xc3\xa9.obj')
        self.write(name, CUBE + "v nan 0 0\nf 1 2 9\n")
        (warning,) = self.report("./" + name, 4, "out.svo")["warnings"]
        self.assertIn('-a "b"\\\n\x1b[2J\ufffd\u00e9.obj', warning)
        errors = self.call("--", name, 4, "out.svo")[1]
        self.assertEqual((errors.count("\n"), errors.count("\x1b")), (1, 0))

    def test_info(self):
        self.call("cube.obj", 16, "out.svo")
        facts = self.report("info", "out.svo")
        self.assertEqual((facts["size"], facts["voxels"], facts["levels"]), ([16, 16, 16], 1352, 4))
        self.assertRegex(self.call("info", "out.svo")[0], "voxels +1,352")
        facts = self.report("info", "cube.obj")
        self.assertEqual((facts["triangles"], facts["bounds"]), (12, {"min": [0, 0, 0], "max": [1, 1, 1]}))
        self.assertRegex(self.call("info", DEMO_MODEL)[0], "triangles +13,196")

    def test_compare(self):
        red, darker, clearer = 0x7F0000FF, 0x7F0000F0, 0x400000FF
        self.write("a.svo", svo([2, 2, 2], [red, red, red]))
        self.write("b.svo", svo([2, 2, 2], [0, red, darker, red, red]))
        self.write("wider.svo", svo([4, 2, 2], [parent(1)], [red, red, red]))
        self.write("clearer.svo", svo([2, 2, 2], [red, red, clearer]))
        self.assertEqual(json.loads(self.call("compare", "a.svo", "b.svo", "--json", status=1)[0]), {
            "both": 2, "only_a": 1, "only_b": 2, "changed": 1, "mean_colour_difference": 2.5,
            "max_colour_difference": 15, "size_a": [2, 2, 2], "size_b": [2, 2, 2], "channels_a": ["colour"],
            "channels_b": ["colour"], "channel_differences": {}, "warnings": []})
        self.assertRegex(self.call("compare", "a.svo", "b.svo", status=1)[0], "A +1\n.*B +2\n")
        self.assertIn("alpha only", self.call("compare", "a.svo", "clearer.svo", status=1)[0])
        self.assertIn("2x2x2 and 4x2x2", self.call("compare", "a.svo", "wider.svo")[0])
        self.assertEqual(self.call("compare", "-q", "a.svo", "b.svo", status=1), ("", ""))

    def test_each_listed_device_works(self):
        devices = self.report("devices")["devices"]
        self.assertEqual(len(self.call("devices")[0].splitlines()), len(devices))
        for device in devices:
            report = self.report("cube.obj", 16, "out.svo", "--device", device["id"])
            self.assertEqual((report["device"], report["voxels"]), (device["name"], 1352))

    def test_a_terminal_gets_a_progress_bar_that_is_cleared(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.call("cube.obj", 64, "out.svo", stderr=theirs)
        os.close(theirs)
        shown = os.read(ours, 1 << 16).decode()
        self.assertRegex(shown, r"\[#*\.*\] +\d+%")
        self.assertRegex(shown, r"\r +\r$")
