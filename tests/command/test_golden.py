"""Stored files of release 1.0 that the formats' own tests do not already open."""
import itertools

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
