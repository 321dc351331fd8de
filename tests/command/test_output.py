"""The output appears whole or not at all."""
import os
import pty
import resource
import signal

from harness import DEVICE, EARLIER, CommandTest, read_svo


class Output(CommandTest):
    def test_a_signal_leaves_the_earlier_file_and_no_other(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            # A background shell ignores SIGINT, and the command would inherit and respect that.
            self.addCleanup(signal.signal, number, signal.signal(number, signal.SIG_DFL))
            earlier = self.write("out.svo", EARLIER)
            ours, theirs = pty.openpty()
            with self.start("cube.obj", 6000, "out.svo", "--device", DEVICE, stderr=theirs) as process:
                os.close(theirs)
                while b"counting" not in os.read(ours, 4096):
                    pass
                process.send_signal(number)
            os.close(ours)
            self.assertEqual(process.returncode, -number)
            self.assertEqual(earlier.read_bytes(), EARLIER)
            self.assertEqual(sorted(os.listdir(self.folder)), ["cube.obj", "out.svo"])

    def test_running_out_of_room_leaves_the_earlier_file(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20))

        self.assert_refused(["cube.obj", 256, "out.svo", "--device", DEVICE], 1, "out.svo: File too large",
                            preexec_fn=limit_file_size)

    def test_places_that_cannot_be_written(self):
        (self.folder / "folder.svo").mkdir()
        os.mkfifo(self.folder / "pipe.svo")
        self.assert_refused(["unread.obj", 8, "absent/out.svo"], 1, "absent/out.svo: No such file")
        self.assert_refused(["cube.obj", 8, "folder.svo"], 1, "folder.svo: it is a folder")
        self.assert_refused(["cube.obj", 8, "pipe.svo"], 1, "pipe.svo: it is not a regular file")

    def test_a_link_and_its_targets_mode_survive(self):
        target = self.write("kept/target.svo", EARLIER)
        target.chmod(0o640)
        (self.folder / "link.svo").symlink_to(target)
        self.call("cube.obj", 2, "link.svo")
        self.assertTrue((self.folder / "link.svo").is_symlink())
        self.assertEqual(target.stat().st_mode & 0o777, 0o640)
        self.assertEqual(len(read_svo(target)), 8)

    def test_a_link_to_a_new_file_is_followed(self):
        (self.folder / "kept").mkdir()
        (self.folder / "kept/link.svo").symlink_to("new.svo")
        self.call("cube.obj", 2, "kept/link.svo")
        self.assertEqual(len(read_svo(self.folder / "kept/new.svo")), 8)

    def test_the_longest_name_works(self):
        name = "n" * 251 + ".svo"
        self.call("cube.obj", 2, name)
        self.assertEqual(len(read_svo(self.folder / name)), 8)

    def test_a_report_that_cannot_be_printed_is_a_failure(self):
        with open("/dev/full", "w") as full:
            self.assertIn("standard output", self.call("info", "cube.obj", status=1, stdout=full)[1])
