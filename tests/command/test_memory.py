"""The cap on memory, on any device."""
from harness import CommandTest, DEVICE

# In MiB. No cap covers them, and a software driver holds them a second time.
DEPTH_MAPS = 1.1 * (2 if DEVICE == "gpu" else 1)


class Memory(CommandTest):
    def test_memory_keeps_to_its_cap_and_changes_no_byte(self):
        self.peak_and_hash(40, "--memory", "1M")  # a driver compiles its shaders
        idle = self.peak_and_hash(40, "--memory", "1M")[0]
        peak, capped = self.peak_and_hash(900, "--memory", "16M")
        self.assertGreater((self.folder / "out.svo").stat().st_size, 32 << 20)
        self.assertLess(peak - idle, 16)
        self.assertEqual(capped, self.peak_and_hash(900)[1])

    def test_a_solid_streams_too(self):
        for option in ("--solid", "--solid=enclosed"):
            self.peak_and_hash(40, option, "--memory", "1M")
            idle = self.peak_and_hash(40, option, "--memory", "1M")[0]
            peak, capped = self.peak_and_hash(700, option, "--memory", "16M")
            self.assertGreater((self.folder / "out.svo").stat().st_size, 30 << 20)
            self.assertLess(peak - idle, 16 + DEPTH_MAPS)
        self.assertEqual(capped, self.peak_and_hash(700, option)[1])
