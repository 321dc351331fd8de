"""What a job takes of the machine: memory and threads."""
import hashlib
import os
import subprocess

from harness import BIN, DEMO_MODEL, DEVICE, CommandTest


class Resources(CommandTest):
    def run_job(self, height, *options):
        """Returns the peak memory in MiB, and the file's hash. A child of ours would inherit our own peak."""
        command = ["/usr/bin/time", "--format=%M", BIN / "voxelizer", DEMO_MODEL, str(height), "out.svo",
                   "-q", "--device", DEVICE, *options]
        errors = subprocess.run(command, cwd=self.folder, check=True, stderr=subprocess.PIPE).stderr
        return int(errors.split()[-1]) / 1024, hashlib.sha256((self.folder / "out.svo").read_bytes()).digest()

    def test_memory_keeps_to_its_cap_and_changes_no_byte(self):
        self.run_job(40, "--memory", "1M")  # a driver compiles its shaders
        idle = self.run_job(40, "--memory", "1M")[0]
        peak, capped = self.run_job(900, "--memory", "16M")
        self.assertGreater((self.folder / "out.svo").stat().st_size, 32 << 20)
        self.assertLess(peak - idle, 16)
        self.assertEqual(capped, self.run_job(900)[1])

    def test_the_cpu_needs_no_cap_to_stream(self):
        idle = self.run_job(40, "--device", "cpu", "--threads", "2")[0]
        peak = self.run_job(2000, "--device", "cpu", "--threads", "2")[0]
        self.assertGreater((self.folder / "out.svo").stat().st_size, 160 << 20)
        self.assertLess(peak - idle, 32)

    def test_threads_are_as_many_as_asked(self):
        for threads in (1, 3):
            most = 0
            with self.start(DEMO_MODEL, 2000, "out.svo", "--device", "cpu", "--threads", threads) as process:
                while process.poll() is None:
                    most = max(most, len(os.listdir(f"/proc/{process.pid}/task")))
            self.assertEqual((process.returncode, most), (0, threads))
