"""The operations of `convert`, `combine`, and the key "operations" of a job."""
import itertools
import json

from harness import DEMO_MODEL, CommandTest, parent, read_svo, svo
from jobs import boxes


def cells_of(low, high):
    return set(itertools.product(*map(range, low, high)))


class OperationTest(CommandTest):
    def box(self, name, low, high, *options, size=1):
        self.write("box.obj", boxes((name, low, high)))
        self.call("box.obj", name, "--voxel-size", size, "--device", "cpu", *(options or ["--solid=centres"]))

    def world_cells(self, *arguments):
        """Runs a command that writes made.svo, whose cells are one unit wide."""
        origin = self.report(*arguments)["origin"]
        return {tuple(int(start) + own for start, own in zip(origin, cell))
                for cell in read_svo(self.folder / "made.svo")}


class Convert(OperationTest):
    def setUp(self):
        super().setUp()
        self.box("a.svoz", (2, 3, 4), (8, 9, 10))

    def convert(self, *options):
        return self.world_cells("convert", "a.svoz", "made.svo", *options)

    def test_operations_repeat_and_run_in_the_order_given(self):
        whole, inner = cells_of((2, 3, 4), (8, 9, 10)), cells_of((3, 4, 5), (7, 8, 9))
        self.assertEqual(self.convert("--fill", "--hollow"), whole - inner)
        self.assertEqual(self.convert("--hollow", "--fill"), whole)
        self.assertEqual(self.convert("--dilate", 2, "--erode=1", "--erode", 2, "--largest"), inner)
        self.assertEqual(self.convert("--crop", "1,0,2,3,99,6", "--crop", "1,1,1,2,3,3"),
                         cells_of((4, 4, 7), (5, 6, 9)))

    def test_the_level_comes_after_the_operations(self):
        report = self.report("convert", "a.svoz", "a.svoz", "--level", 1, "--crop", "2,2,2,6,6,6")
        self.assertEqual((report["size"], report["origin"], report["voxel_size"]), ([2, 2, 2], [4, 5, 6], 2))

    def test_a_distance_field_stands_for_the_cells_that_are_inside(self):
        self.write("two.obj", boxes(("large", (0.2, 0.2, 0.2), (199.8, 140.8, 140.8)),
                                    ("small", (210, 0, 0), (213, 3, 3))))
        self.call("two.obj", "solid.svoz", "--voxel-size", 1, "--solid=centres", "--pad", 3)
        for field in ("field.svoz", "field.nrrd"):
            self.call("two.obj", field, "--voxel-size", 1, "--with", "distance")
            for options in (["--largest"], ["--crop", "9,0,0,300,80,80", "--erode", 2]):
                self.call("convert", "solid.svoz", "wanted.binvox", *options)
                _, warning = self.call("convert", field, "made.binvox", *options)
                self.assertIn("the distance is left out", warning)
                self.assertEqual((self.folder / "made.binvox").read_bytes(),
                                 (self.folder / "wanted.binvox").read_bytes())
        self.assert_refused(["convert", "field.svoz", "out.npz", "--fill", "--with", "distance"], 2,
                            "distance")
        self.write("sheet.obj", "v 0 0 0\nv 4 0 0\nv 0 4 0\nf 1 2 3\n")
        self.call("sheet.obj", 4, "sheet.svoz", "--with", "distance")
        self.assert_refused(["convert", "sheet.svoz", "out.svo", "--fill"], 1, "every distance is positive")

    def test_what_is_wrong_is_refused(self):
        for options, status, words in [
                (["--erode", 3], 1, "a.svoz: the result would be empty: eroding leaves no voxel"),
                (["--crop", "6,0,0,9,9,9"], 2, "starts at cell 6, 0, 0, outside the grid of 6x6x6"),
                *((["--crop", box], 2, "--crop takes six whole numbers")
                  for box in ("0,0,0,1,1", "0,0,0,1,1,1,1", "1,0,0,1,1,1", "-1,0,0,1,1,1", "0,0,0,1.5,1,1")),
                (["--dilate", 1025], 2, "from 1 to 1024"), (["--erode", 0], 2, "from 1 to 1024"),
                (["--fill"] * 65, 2, "up to 64 operations")]:
            self.assert_refused(["convert", "a.svoz", "out.svo", *options], status, words)
        self.assert_refused(["cube.obj", 4, "out.svo", "--fill"], 2, "--fill is for convert")

    def test_a_grid_or_a_dag_that_would_be_too_large_is_refused_at_once(self):
        self.write("dag.svo", svo([65536] * 3, *([parent(level)] * 7 for level in range(1, 16)), [1 << 24]))
        self.assert_refused(["convert", "dag.svo", "out.svo", "--fill"], 1, "dag.svo: .* limit of 64 GiB")
        self.write("wide.svo", svo([65536] * 3, [1 << 24]))
        self.assert_refused(["convert", "wide.svo", "out.svo", "--dilate", 1], 1, "65537 cells along x")
        report = self.report("convert", "wide.svo", "o.svoz", "--fill", "--largest")
        self.assertEqual(report["voxels"], 1 << 45)

    def test_the_bytes_do_not_depend_on_threads_memory_or_shared_subtrees(self):
        self.call(DEMO_MODEL, 300, "tree.svo", "--solid", "--device", "cpu")
        self.call("convert", "tree.svo", "dag.svo", "--dag")
        chain = ["--crop", "3,5,7,999,999,999", "--dilate=3", "--hollow", "--fill", "--erode=2", "--largest"]
        results = set()
        for source, options in [("tree.svo", ["--threads", 1]), ("dag.svo", ["--threads", 5]),
                                ("tree.svo", ["--memory", "1M"]), ("tree.svo", ["--memory", "16M"])]:
            self.call("convert", source, "made.svoz", *chain, *options)
            results.add((self.folder / "made.svoz").read_bytes())
        self.assertEqual(len(results), 1)


class Combine(OperationTest):
    def setUp(self):
        super().setUp()
        self.box("a.svoz", (0, 0, 0), (6, 6, 6))

    def test_files_meet_where_their_placements_say(self):
        self.box("b.svoz", (-3, 4, 1), (2, 9, 3))
        a, b = cells_of((0, 0, 0), (6, 6, 6)), cells_of((-3, 4, 1), (2, 9, 3))
        for how, expected in [("union", a | b), ("intersect", a & b), ("subtract", a - b)]:
            self.assertEqual(self.world_cells("combine", how, "a.svoz", "b.svoz", "made.svo"), expected)

    def test_objects_with_one_number_and_different_names_stay_apart(self):
        for name, start in [("c.svoz", 0), ("d.svoz", 5)]:
            self.box(name, (start, 0, 0), (start + 2, 2, 2), "--ids", "object")
        self.call("combine", "union", "c.svoz", "d.svoz", "made.svoz")
        self.assertEqual(self.report("info", "made.svoz")["ids"], 2)
        _, warning = self.call("combine", "union", "a.svoz", "d.svoz", "e.svoz")
        self.assertIn("a.svoz has no object ids", warning)

    def test_what_does_not_go_together_is_refused(self):
        self.box("fine.svoz", (0, 0, 0), (1, 1, 1), size=0.5)
        self.box("far.svoz", (9, 9, 9), (10, 10, 10))
        self.box("bare.svo", (0, 0, 0), (6, 6, 6))
        self.box("field.svoz", (0, 0, 0), (6, 6, 6), "--with", "distance")
        for arguments, status, words in [
                (["union", "a.svoz", "fine.svoz"], 1, "voxel sizes, 1 and 0.5; .*--voxel-size.*--bounds"),
                (["union", "bare.svo", "bare.svo"], 1, "bare.svo stores no placement"),
                (["union", "a.svoz", "field.svoz"], 1, "field.svoz is a distance field, and a.svoz is not"),
                (["intersect", "a.svoz", "far.svoz"], 1, "a.svoz has no voxel in common with far.svoz"),
                (["subtract", "a.svoz", "a.svoz"], 1, "empty: a.svoz has no voxel outside a.svoz"),
                (["union", "a.svoz", "lost.svoz"], 1, "lost.svoz"),
                (["union", "a.svoz", "out.svo"], 2, "--force"),
                (["xor", "a.svoz", "a.svoz"], 2, "union, intersect or subtract first, not 'xor'"),
                (["a.svoz", "a.svoz"], 2, "usage: voxelizer combine")]:
            self.assert_refused(["combine", *arguments, "out.svo"], status, words)


class Jobs(OperationTest):
    def job(self, operations, **keys):
        self.write("in/a.obj", boxes(("a", (0, 0, 0), (6, 6, 6))))
        self.write("job.json", json.dumps({"source": "in", "destination": "out", "format": ["svoz", "svo"],
                                           "voxelSize": 1, "device": "cpu", "operations": operations,
                                           **keys}))
        return ["batch", "job.json"]

    def test_each_file_has_gone_through_the_list_and_is_out_of_date_when_that_changes(self):
        job = self.job(["fill", {"erode": 1}, {"crop": [1, 2, 3, 9, 9, 9]}, {"largest": True}])
        for source in self.report(*job)["sources"]:
            self.assertEqual((source["size"], source["origin"], source["voxels"]), ([5, 4, 3], [1, 2, 3], 24))
        self.assertEqual(set(read_svo(self.folder / "out/a.svo")), cells_of((0, 0, 0), (4, 3, 2)))
        self.assertEqual(self.report(*job)["written"], 0)
        self.assertEqual(self.report(*self.job(["fill"]))["voxels"], 2 * 6 ** 3)

    def test_what_is_wrong_is_refused(self):
        for operations, keys, words in [
                ("fill", {}, '"operations" must be a list'), (["fill", "melt"], {}, 'item 2 of "operations"'),
                ([{"dilate": 1, "erode": 1}], {}, "item 1"), ([{"fill": False}], {}, "item 1"),
                (["dilate"], {}, '"dilate" must be a whole number'),
                ([{"crop": [1, 2]}], {}, '"crop" must be six'),
                ([], {"fill": True}, 'under the key "operations"'),
                (["fill"], {"format": "tiles"}, "are for single files"),
                (["fill"], {"with": "coverage", "format": "npy"}, 'would spoil what "with" asks for'),
                ([{"erode": 1}], {}, "a.obj.*eroding leaves no voxel")]:
            self.assertRegex(self.call(*self.job(operations, **keys), status=1)[1], words)
