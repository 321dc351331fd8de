"""Distance and coverage through the command and jobs: the grid, the band, and what is refused."""
import ast
import itertools
import json
import math
import struct

from harness import DEVICE, WALL, CommandTest
from jobs import boxes
from svoz import Svoz


def distance_to_cube(point):
    gaps = [abs(along - 0.5) - 0.5 for along in point]
    return math.hypot(*(max(gap, 0) for gap in gaps)) + min(max(gaps), 0)


class Fields(CommandTest):
    def array(self, name):
        data = (self.folder / name).read_bytes()
        start = 10 + struct.unpack_from("<H", data, 8)[0]
        shape = ast.literal_eval(data[10:start].decode())["shape"]
        return dict(zip(itertools.product(*map(range, shape)),
                        struct.unpack_from(f"<{math.prod(shape)}f", data, start)))

    def run_job(self, model, output, *options):
        self.grid = self.report(model, *options, output, "--device", DEVICE)
        if output.endswith(".npy"):
            return self.array(output)
        self.file = Svoz.parse((self.folder / output).read_bytes())
        return self.file.values("distance")

    def assert_cube(self, found, clamp=math.inf):
        for cell, value in found.items():
            centre = [start + (along + 0.5) * self.grid["voxel_size"]
                      for start, along in zip(self.grid["origin"], cell)]
            self.assertAlmostEqual(value, max(-clamp, min(distance_to_cube(centre), clamp)), 5, cell)

    def test_the_grid_is_padded_by_the_band_unless_something_fixes_it(self):
        for options, side in (("", 16), ("--band 1.5", 14), ("--pad 0", 10), ("--pad 1", 12), ("--cube", 10),
                              ("--bounds 0,0,0,1,1,1", 10), ("--cube --pad 2", 10)):
            self.assert_cube(self.run_job("cube.obj", "out.svoz", 10, "--with", "distance", *options.split()))
            self.assertEqual(self.grid["size"], [side] * 3, options)

    def test_a_sparse_output_has_the_band_even_of_a_solid(self):
        for options in ((), ("--solid",)):
            found = self.run_job("cube.obj", "out.svoz", 10, "--with", "distance", "--band", 1, *options)
            self.assertEqual(len(found), 12**3 - 8**3)

    def test_a_dense_output_is_clamped_only_if_the_band_is_given(self):
        self.assert_cube(self.run_job("cube.obj", "out.npy", 12, "--with", "distance"))
        self.assert_cube(self.run_job("cube.obj", "out.npy", 12, "--with", "distance", "--band", 3), 0.25)

    def test_bounds_may_lie_deep_inside_or_far_outside(self):
        for start, sign in ((0.4, -1), (5, 1)):
            options = ("--with", "distance", "--bounds", ",".join(map(str, [start] * 3 + [start + 0.2] * 3)))
            self.assert_cube(self.run_job("cube.obj", "out.npy", 8, *options))
            clamped = self.run_job("cube.obj", "out.npy", 8, *options, "--band", 2)
            self.assertEqual({round(value, 5) for value in clamped.values()}, {sign * 0.05})
            self.assert_refused(["cube.obj", 8, "out.svoz", *options], 1, "no cell .* within the band")

    def test_a_sheet_has_distances_and_no_coverage(self):
        self.write("wall.obj", WALL.split("\n", 2)[2])
        found = self.run_job("wall.obj", "out.npy", 4, "--with", "distance")
        self.assertEqual([round(8 * found[5, 5, z]) for z in range(7)], [5, 3, 1, 1, 3, 5, 7])
        self.assertEqual(len([text for text in self.grid["warnings"] if "not closed" in text]), 1)
        self.assertEqual(set(self.run_job("wall.obj", "out.npy", 4, "--with", "coverage").values()), {0})

    def test_coverage_keeps_within_the_bounds(self):
        found = self.run_job("cube.obj", "out.npy", "--voxel-size", 0.25, "--with", "coverage", "--pad", 1,
                             "--bounds", "-0.2,0,0,0.55,0.5,0.5")
        self.assertEqual([round(found[x, 1, 1], 5) for x in range(5)], [0, 0.2, 1, 1, 0])

    def test_centres_lose_no_coverage_and_no_volume_is_claimed(self):
        for channel in ("distance", "coverage"):
            found = self.run_job("cube.obj", "out.npy", "--voxel-size", 0.3, "--with", channel,
                                 "--solid=centres")
            self.assertIsNone(self.grid["model_volume"])
        self.assertAlmostEqual(sum(found.values()) * 0.3**3, 1, 4)

    def test_the_band_has_the_id_of_the_nearest_object(self):
        self.write("two.obj", boxes(("left", (0, 0, 0), (4, 4, 4)), ("right", (8, 0, 0), (12, 4, 4))))
        self.run_job("two.obj", "out.svoz", 4, "--with", "distance", "--ids", "object")
        self.assertEqual({(cell[0] < 6, own[1]) for cell, own in self.file.cells().items()},
                         {(True, 1), (False, 2)})

    def test_a_job_writes_what_the_command_does(self):
        for number, keys in enumerate([{"with": "distance"}, {"with": "distance", "band": 2},
                                       {"with": "coverage"}]):
            options = " ".join(f"--{key} {value}" for key, value in keys.items())
            job = {"source": "cube.obj", "destination": str(number), "format": ["npy", "svoz"], "height": 9,
                   **keys}
            self.call("batch", self.write("job.json", json.dumps(job)))
            for extension in job["format"]:
                self.call("cube.obj", 9, f"out.{extension}", *options.split())
                self.assertEqual((self.folder / f"{number}/cube.{extension}").read_bytes(),
                                 (self.folder / f"out.{extension}").read_bytes())

    def test_what_cannot_work_is_refused(self):
        for line, words in (("out.svo --with distance", "holds no distances; use one of .svoz"),
                            ("out.npy --with distance,coverage", "only one channel"),
                            ("out.svoz --band 2", "--band is for the distance"),
                            ("out.svoz --with distance --band 0.5", "--band takes a number of cells from 1")):
            self.assert_refused(["cube.obj", 8, *line.split()], 2, words)
