"""Pending textures and UDIM tiles, with each allocation failing in turn."""
import test_faults
from harness import RED, CommandTest, png
from test_large_textures import noise
from test_udim import squares


class TextureFaults(CommandTest):
    turns = test_faults.Faults.turns

    def test_without_memory_a_result_is_whole_or_an_error(self):
        self.write("a.1001.png", noise(200, 170))
        self.write("a.1002.png", png([[RED] * 64] * 64)[:-40])
        self.write("mask.png", noise(9, 9))
        self.write("wall.mtl", "newmtl paint\nmap_Kd a.<UDIM>.png\nmap_d mask.png\n")
        self.write("wall.obj", squares((0.5, 0.5, 0.5, 0.5), (0, 0, 2, 1)))
        job = ["wall.obj", 2, "out.svo", "--device", "cpu", "--threads", 1, "--memory", "1M"]
        self.call(*job)
        whole = (self.folder / "out.svo").read_bytes()
        for status, _, errors in self.turns("memory", *job):
            self.assertEqual((self.folder / "out.svo").read_bytes(), whole, errors)
            if status != 0:
                self.assertEqual(status, 1, errors)
                self.assertRegex(errors, "error: .*memory")
