"""The programs themselves under tests/faults: signals in mid-write, a full disk, no memory, closed pipes."""
import itertools
import json
import os
import re
import signal

from harness import BIN, CUBE_PLY, EARLIER, FORMATS, QUARTERS, WALL, CommandTest, needs_gl

DURABLE = ["sync file", "rename", "sync folder"]
WRITERS = [*(["cube.obj", 70, f"out{extension}"] for extension in FORMATS),
           ["convert", "in.svoz", "out.svo", "--dag"], ["bake", "cube.obj", "out.vxb.gz"]]


class Faults(CommandTest):
    def setUp(self):
        super().setUp()
        # A background shell ignores SIGINT, and the command would inherit and respect that.
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.call("cube.obj", 8, "in.svoz")

    def turns(self, fault, *arguments, **options):
        """Yields the exit status, the output and the errors of each run in which the fault comes."""
        for turn in itertools.count(1):
            env = {"LD_LIBRARY_PATH": str(BIN), "LD_PRELOAD": "libpreloaded_faults.so",
                   "FAULT": f"{fault}:{turn}"}
            with self.start(*arguments, env=env, **options) as process:
                output, errors = process.communicate()
            if "the fault never came" in errors:
                self.assertEqual(process.returncode, 0, errors)
                self.assertGreater(turn, 1)
                return
            yield process.returncode, output, errors

    def assert_whole_or_earlier(self, fault, status, arguments, words="", **options):
        result = self.folder / next(str(word) for word in arguments if str(word).startswith("out."))
        self.call(*arguments, **options)
        whole, names, kept = result.read_bytes(), set(os.listdir(self.folder)), 0
        result.write_bytes(EARLIER)
        arguments = [*arguments, "--force"] if result.suffix in (".ply", ".glb") else arguments
        for found, _, errors in self.turns(fault, *arguments, **options):
            self.assertEqual(found, status, errors)
            self.assertIn(words, errors)
            self.assertEqual(set(os.listdir(self.folder)), names)
            # Only a signal that can be caught may come too late to stop the work.
            self.assertIn(result.read_bytes(), [EARLIER, whole] if fault == "interrupt" else [EARLIER])
            kept += result.read_bytes() == EARLIER
            result.write_bytes(EARLIER)
        result.unlink()
        return kept

    def test_sigkill_in_any_write_leaves_the_earlier_file_and_no_other(self):
        for arguments in WRITERS:
            with self.subTest(arguments):
                self.assert_whole_or_earlier("kill", -signal.SIGKILL, arguments)

    def test_sigint_in_any_write_leaves_the_earlier_file_and_no_other(self):
        for arguments in WRITERS:
            with self.subTest(arguments):
                self.assertGreater(self.assert_whole_or_earlier("interrupt", -signal.SIGINT, arguments), 0)

    def test_a_full_disk_is_named(self):
        for arguments in WRITERS[0], *WRITERS[-2:]:
            self.assert_whole_or_earlier("disk-full", 1, arguments, "No space left on device")

    def disk_steps(self, line, **options):
        env = {"LD_LIBRARY_PATH": str(BIN), "LD_PRELOAD": "libpreloaded_faults.so", "TRACE_DISK": "1"}
        return re.findall("disk: (.*)", self.call(*line.split(), env=env, **options)[1])

    def test_only_a_write_over_an_input_is_synced(self):
        self.write("cube.ply", CUBE_PLY)
        (self.folder / "link.svoz").symlink_to("in.svoz")
        for line in "cube.obj 8 out.svo", "convert in.svoz out.vox --force", "bake cube.obj out.vxb":
            self.assertEqual([self.disk_steps(line), self.disk_steps(line)], [[], ["rename"]], line)
        for line in ("convert in.svoz in.svoz", "convert in.svoz link.svoz", "cube.ply 8 cube.ply --force",
                     "bake out.vxb out.vxb --force"):
            self.assertEqual(self.disk_steps(line), DURABLE, line)

    @needs_gl
    def test_a_screenshot_over_an_input_is_synced(self):
        self.write("wall.obj", WALL)
        self.write("wall.mtl", "newmtl paint\nmap_Kd wall.png\n")
        self.write("wall.png", QUARTERS)
        self.assertEqual(self.disk_steps("in.svoz wall.obj --size 8x8 --screenshot wall.png --force",
                                         program="viewer")[-3:], DURABLE)

    def test_a_failed_sync_keeps_the_input(self):
        before = (self.folder / "in.svoz").read_bytes()
        for status, _, errors in self.turns("disk-full", "convert", "in.svoz", "in.svoz", "--level", 2):
            self.assertEqual((status, (self.folder / "in.svoz").read_bytes()), (1, before), errors)

    def test_without_memory_a_report_is_whole_or_an_error(self):
        self.write("wall.obj", WALL)
        self.write("wall.mtl", "newmtl paint\nmap_Kd wall.png\nnewmtl lost\nmap_Kd absent.png\n")
        self.write("wall.png", QUARTERS)
        for command in ("info wall.obj", "compare in.svoz in.svoz", "convert in.svoz out.schem"):
            arguments = [*command.split(), "--threads", 1]
            whole = {**self.report(*arguments), "seconds": None}
            for status, output, errors in self.turns("memory", *arguments, "--json"):
                if status == 0:
                    self.assertEqual({**json.loads(output), "seconds": None}, whole)
                else:
                    self.assertEqual((status, output), (1, ""), errors)
                    self.assertRegex(errors, "error: .*memory")

    def test_a_closed_pipe_is_an_error_only_for_the_report(self):
        self.call("cube.obj", 8, "whole.svo")
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        for arguments in (["cube.obj", 8, "out.svo", "--json"], ["info", "cube.obj"], ["--help"]):
            self.assertIn("standard output: Broken pipe", self.call(*arguments, status=1, stdout=writing)[1])
        self.assertEqual((self.folder / "out.svo").read_bytes(), (self.folder / "whole.svo").read_bytes())
        self.write("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n")
        self.assertIn("flat.svo", self.call("flat.obj", 8, "flat.svo", stderr=writing)[0])
        self.call("absent.obj", 8, "out.svo", status=1, stderr=writing)
