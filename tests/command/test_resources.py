"""What a job on the CPU takes of the machine: memory and threads."""
import os
import random
import struct

from harness import DEMO_MODEL, CommandTest


class Resources(CommandTest):
    def test_scattered_triangles_on_many_threads_keep_to_the_cap(self):
        draw = random.Random(1).random
        corners = ([draw(), draw(), draw()] for _ in range(300000))
        facets = [struct.pack("<12x9f2x", x, y, z, x + 0.002, y, z, x, y + 0.002, z) for x, y, z in corners]
        self.write("dust.stl", struct.pack("<80xI", len(facets)) + b"".join(facets))
        self.call("bake", "dust.stl", "dust.vxb")
        idle = self.peak_and_hash(8, "--memory", "1M", model="dust.vxb")[0]
        many = ["--threads", "16"]
        peak, capped = self.peak_and_hash(300, *many, "--memory", "8M", model="dust.vxb")
        self.assertLess(peak - idle, 8)
        self.assertEqual(capped, self.peak_and_hash(300, *many, model="dust.vxb")[1])

    def test_the_cpu_needs_no_cap_to_stream(self):
        idle = self.peak_and_hash(40, "--threads", "2")[0]
        peak = self.peak_and_hash(2000, "--threads", "2")[0]
        self.assertGreater((self.folder / "out.svo").stat().st_size, 160 << 20)
        self.assertLess(peak - idle, 32)

    def test_threads_are_as_many_as_asked(self):
        for threads in (1, 3):
            counts = []
            with self.start(DEMO_MODEL, 2000, "out.svo", "--device", "cpu", "--threads", threads) as process:
                while process.poll() is None:
                    counts.append(len(os.listdir(f"/proc/{process.pid}/task")))
            self.assertEqual(process.returncode, 0)
            self.assertIn(threads, counts)
            # A thread that has ended may linger beside the next pass's.
            self.assertLess(sum(count > threads for count in counts), len(counts) / 10)
