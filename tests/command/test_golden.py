"""Stored files that the formats' own tests do not already open."""
import itertools
import math

from harness import GOLDEN, GREY, CommandTest, read_svo


class Golden(CommandTest):
    def test_each_holds_the_cells_of_the_plain_file(self):
        plain = read_svo(GOLDEN / "glazed-v1.svo", channels=4)
        self.assertEqual((len(plain), len({colour[3] for colour in plain.values()}) > 1), (701, True))
        for name in ("glazed-v1.svoz", "glazed-v1.vox", "glazed-v1.binvox"):
            with self.subTest(name):
                facts = self.report("convert", GOLDEN / name, "out.svo")
                found = read_svo(self.folder / "out.svo", channels=4)
                self.assertEqual(found.keys(), plain.keys())
                if not name.endswith("vox"):
                    self.assertEqual(found, plain)
                self.assertEqual((facts["origin"], facts["voxel_size"]), ([0, 0, 0], 0.125))

    def test_a_dag(self):
        self.call("convert", GOLDEN / "cube-dag-v1.svo", "out.svo")
        self.assertGreater((self.folder / "out.svo").stat().st_size,
                           3 * (GOLDEN / "cube-dag-v1.svo").stat().st_size)
        self.assertEqual(read_svo(self.folder / "out.svo"),
                         {cell: GREY for cell in itertools.product(range(16), repeat=3) if {0, 15} & {*cell}})

    def test_a_packed_baked_scene_is_the_plain_one(self):
        self.assertEqual(self.report("info", GOLDEN / "puppet-v1.vxb.gz"),
                         self.report("info", GOLDEN / "puppet-v1.vxb"))

    def assert_bounds(self, model, wanted):
        for found, number in zip(self.bounds(model, "--time", 1), wanted):
            self.assertAlmostEqual(found, number, places=3)

    def test_a_baked_scene_of_version_2(self):
        """A 2 x 1 x 2 box is held equally by a still bone and one that turns by 90 degrees, as dual
        quaternions. The bones ignore that their parent grows to 3 times its height, and the box's own node
        moves it by 7 along z."""
        reach = math.sqrt(2)
        self.assert_bounds(GOLDEN / "twist-v2.vxb", [-reach, 0, 7 - reach, reach, 1, 7 + reach])

    def test_in_version_1_the_fields_of_version_2_mean_nothing(self):
        data = (GOLDEN / "twist-v2.vxb").read_bytes()
        self.assertEqual(data[8], 2)
        self.assert_bounds(self.write("a.vxb", data[:8] + b"\1" + data[9:]), [-1, 0, -1, 1, 3, 1])
