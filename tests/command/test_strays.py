"""A few triangles far from the rest are pointed out, and ordinary models are left alone."""
import itertools
import json
import math
import re

from harness import CUBE, DEMO_MODEL, CommandTest


def triangle(*corners):
    return "".join(f"v {x} {y} {z}\n" for x, y, z in corners) + "f -3 -2 -1\n"


def box(low, high):
    corners = "".join(f"v {x} {y} {z}\n" for z, y, x in itertools.product(*reversed([*zip(low, high)])))
    faces = [line.split()[1:] for line in CUBE.splitlines() if line.startswith("f")]
    return corners + "".join("f " + " ".join(str(int(index) - 9) for index in face) + "\n" for face in faces)


def ball(steps=24):
    """A sphere within the unit cube."""
    def point(ring, step):
        down, around = math.pi * ring / steps, 2 * math.pi * step / steps
        across = math.sin(down) / 2
        return 0.5 + across * math.cos(around), 0.5 + math.cos(down) / 2, 0.5 + across * math.sin(around)

    return "".join(triangle(point(i, j), point(i + 1, j), point(i + 1, j + 1)) +
                   triangle(point(i, j), point(i + 1, j + 1), point(i, j + 1))
                   for i, j in itertools.product(range(steps), repeat=2))


STRAY = triangle((0, 500, 0), (1, 500, 0), (0, 500, 1))


class Strays(CommandTest):
    def warnings(self, text, *options):
        facts = self.report(self.write("model.obj", text), 64, "out.svo", "--fit", "longest", *options)
        return [warning for warning in facts["warnings"] if "stray" in warning]

    def test_the_warning_gives_the_bounds_of_the_rest(self):
        self.assertEqual(self.warnings(CUBE + STRAY), [
            "1 stray triangle lies far from the rest of the model, which spans only 1 of the grid's 64 "
            "cells; to fit the grid to the rest, use --bounds 0,0,0,1,1,1"])
        rest = box((0.1, 0.2, 0.3), (0.5, 1.2, 2.3))
        for up in "y", "z":
            bounds = re.search(r"--bounds (\S+)", self.warnings(rest + STRAY, "--up", up)[0])[1]
            self.assertEqual(self.cells("model.obj", 10, "--up", up, "--bounds", bounds),
                             self.cells(self.write("rest.obj", rest), 10, "--up", up))

    def test_each_kind_of_stray_is_found(self):
        kinds = {"first in the file": (STRAY + ball(), 1),
                 "on both sides": (ball() + STRAY + triangle((-90, 0, 0), (-90, 1, 0), (-90, 0, 1)), 2),
                 "large": (ball() + triangle((0, 500, 0), (100, 500, 0), (0, 500, 100)), 1),
                 "a spike": (ball() + triangle((0, 0, 0), (1, 0, 0), (0, 900, 0)), 1),
                 "beside a vertex that is not finite": (ball() + STRAY + triangle(
                     (0, 0, 0), (1, 0, 0), (0, "nan", 0)), 1),
                 "a small part": (ball() + box((40, 0, 0), (41, 1, 1)), 12),
                 "beside a square": (triangle((0, 0, 0), (1, 0, 0), (0, 1, 0)) +
                                     triangle((1, 1, 0), (0, 1, 0), (1, 0, 0)) + STRAY, 1),
                 "at the origin": (box((5000, 0, 5000), (5010, 10, 5010)) +
                                   triangle((0, 0, 0), (1, 0, 0), (0, 1, 0)), 1)}
        for name, (text, count) in kinds.items():
            with self.subTest(name):
                self.assertRegex("".join(self.warnings(text)), f"^{count} stray")

    def test_ordinary_models_get_no_warning(self):
        kinds = {"on a wide floor": ball() + box((-50, -1, -50), (50, 0, 50)),
                 "in a room": ball() + box((-20, -20, -20), (20, 20, 20)),
                 "on a pole": ball() + box((0.4, -60, 0.4), (0.6, 0, 0.6)),
                 "one of two": CUBE + box((90, 0, 0), (91, 1, 1)),
                 "a row": ball() + "".join(box((3 * i, 0, 0), (3 * i + 1, 1, 1)) for i in range(9)),
                 "a needle": triangle((0, 0, 0), (1, 0, 0), (0, 900, 0))}
        for name, text in kinds.items():
            with self.subTest(name):
                self.assertEqual(self.warnings(text), [])
        self.assertEqual(self.report(DEMO_MODEL, 16, "out.svo")["warnings"], [])
        self.assertEqual(self.warnings(CUBE + STRAY, "--bounds", "0,0,0,1,600,1"), [])

    def test_a_grid_that_a_stray_makes_too_large_is_explained(self):
        self.write("model.obj", CUBE + STRAY)
        self.assert_refused(["model.obj", "out.svo", "--voxel-size", 0.001], 1, "stray")

    def test_a_batch_warns_too(self):
        self.write("models/model.obj", CUBE + STRAY)
        for keys in ({"format": "svo", "height": 64}, {"format": "tiles", "voxelSize": 1}):
            job = self.write("job.json", json.dumps({"source": "models", "destination": "results", **keys}))
            self.assertRegex(self.call("batch", job)[1], "model.obj.*stray")
