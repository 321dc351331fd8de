"""--pad, --mirror and --rotate, in the command and in jobs."""
import itertools
import math
import random

from harness import DEMO_MODEL, DEVICE, RED
from jobs import JobTest, ball, boxes

# No turn or mirror maps these onto themselves. Their faces lie in cell boundaries.
STEPS = boxes(("a", (0, 0, 0), (9, 2, 5)), ("b", (1, 2, 1), (4, 7, 3)), ("c", (6, 3, 2), (8, 4, 6)))
# The first face looks up, and so would belong to the cell below the model.
OPEN_ROOM = "v 0 0 0\nv 0 0 4\nv 4 0 4\nv 4 0 0\nv 0 4 0\nv 0 4 4\nf 1 2 3 4\nf 1 5 6 2\n"


def turned(point, up="y", mirror="", rotate=(0, 0, 0)):
    x, y, z = point
    point = [x, z, -y] if up == "z" else [x, y, z]
    point = [-value if name in mirror else value for name, value in zip("xyz", point)]
    for axis, angle in enumerate(map(math.radians, rotate)):
        u, v = (axis + 1) % 3, (axis + 2) % 3
        point[u], point[v] = (point[u] * math.cos(angle) - point[v] * math.sin(angle),
                              point[u] * math.sin(angle) + point[v] * math.cos(angle))
    return point


def turned_model(text, **turn):
    """The OBJ with its vertices turned, and its faces still looking out."""
    lines = []
    for kind, *values in map(str.split, text.splitlines()):
        if kind == "v":
            values[:3] = [f"{value:.12f}" for value in turned(map(float, values[:3]), **turn)]
        if kind == "f" and len(turn.get("mirror", "")) % 2:
            values[1:] = values[:0:-1]
        lines.append(" ".join([kind, *values]) + "\n")
    return "".join(lines)


def flags(up="y", mirror="", rotate=(0, 0, 0)):
    mirrors = [word for axis in mirror for word in ("--mirror", axis)]
    return ["--up", up, *mirrors, "--rotate", ",".join(map(str, rotate))]


class Placing(JobTest):
    def made(self, model, *options):
        self.call(model, *options, "out.svoz", "--device", DEVICE)
        return self.svoz("out.svoz")

    def test_padding_shifts_the_same_cells_and_keeps_the_voxel_size(self):
        self.write("room.obj", OPEN_ROOM)
        for model, options in [("room.obj", [4]), ("cube.obj", [5, "--solid"]), (DEMO_MODEL, [24]),
                               (DEMO_MODEL, [24, "--solid=enclosed", "--fit", "longest"]),
                               ("cube.obj", ["--voxel-size", 0.3, "--thin"]),
                               ("cube.obj", [4, "--solid", "--bounds", "-0.5,0.25,0.25,0.5,0.75,0.75"])]:
            with self.subTest(model=model, options=options):
                plain, padded = self.made(model, *options), self.made(model, *options, "--pad", 3)
                self.assertEqual(list(padded.size), [side + 6 for side in plain.size])
                self.assertEqual(padded.voxel_size, plain.voxel_size)
                for before, after in zip(plain.origin, padded.origin):
                    self.assertAlmostEqual(after, before - 3 * plain.voxel_size)
                padded.origin = [-3 * plain.voxel_size] * 3
                plain.origin = [0] * 3
                self.assert_same_cells(set(padded.cells()), set(plain.cells()))

    def test_a_padded_cube_keeps_its_side(self):
        self.assertEqual(set(self.cells("cube.obj", 8, "--cube", "--pad", 2, "--solid")),
                         set(itertools.product(range(2, 6), repeat=3)))
        self.assertEqual(list(self.made("cube.obj", 8, "--cube", "--pad", 2).size), [8, 8, 8])

    def test_the_band_pads_a_grid_that_nothing_else_fixes(self):
        self.write("in/cube.obj", (self.folder / "cube.obj").read_text())
        for keys, side in [({}, 14), ({"band": 1.5}, 12), ({"pad": 0}, 8), ({"pad": 1}, 10),
                           ({"cube": True}, 8), ({"bounds": [0, 0, 0, 1, 1, 1]}, 8)]:
            with self.subTest(keys):
                options = [f"--{key}={value}".translate(str.maketrans("", "", "[ ]")).removesuffix("=True")
                           for key, value in keys.items()]
                made = self.made("cube.obj", 8, "--with", "distance", *options)
                self.assertEqual(list(made.size), [side] * 3)
                self.run_job(height=8, **{"with": "distance"}, **keys)
                self.assertEqual(self.results()["cube.svoz"], (self.folder / "out.svoz").read_bytes())

    def test_quarter_turns_and_mirrors_move_each_cell_exactly(self):
        self.write("steps.obj", STEPS)
        draw = random.Random(3)
        for shape in ([], ["--solid=centres"]):
            plain = self.made("steps.obj", "--voxel-size", 1, *shape).cells()
            for _ in range(6):
                turn = {"up": draw.choice("yz"), "mirror": draw.choice(["", "x", "y", "z", "xz"]),
                        "rotate": [draw.choice([-270, -90, 0, 90, 180, 450]) for _ in range(3)]}
                with self.subTest(shape=shape, **turn):
                    moved = self.made("steps.obj", "--voxel-size", 1, *shape, *flags(**turn))
                    self.assertEqual(list(moved.origin), list(map(round, moved.origin)))
                    centres = (turned([along + 0.5 for along in cell], **turn) for cell in plain)
                    self.assert_same_cells(set(moved.cells()), {tuple(map(math.floor, at)) for at in centres})

    def test_any_turn_gives_what_a_model_saved_that_way_gives(self):
        model = ball((3, 1, -2), 1, rings=8)
        self.write("ball.obj", model)
        for turn in [{"rotate": (30, 0, 0)}, {"mirror": "x"},
                     {"up": "z", "mirror": "y", "rotate": (10, -25, 70.5)}]:
            self.write("turned.obj", turned_model(model, **turn))
            for shape in ([], ["--solid"]):
                with self.subTest(shape=shape, **turn):
                    options = [13, "--with", "normal", *shape]
                    found = self.made("ball.obj", *options, *flags(**turn))
                    expected = self.made("turned.obj", *options)
                    self.assertEqual(found.size, expected.size)
                    for own, other in zip([*found.origin, found.voxel_size],
                                          [*expected.origin, expected.voxel_size]):
                        self.assertAlmostEqual(own, other, 5)
                    normals, wanted = found.values("normal"), expected.values("normal")
                    self.assertLessEqual(len(normals.keys() ^ wanted.keys()), 2)
                    alike = sum(sum(a * b for a, b in zip(normals[cell], wanted[cell])) > 0.9 * 127 ** 2
                                for cell in normals.keys() & wanted.keys())
                    self.assertGreater(alike, 0.97 * len(wanted))

    def test_a_mirror_keeps_the_seen_side_of_a_double_sided_wall(self):
        corners = ["0 0 0.3", "4 0 0.3", "4 4 0.3", "0 4 0.3"]
        sides = "".join(f"v {corner} {colour}\n" for colour in ("1 0 0", "0 0 1") for corner in corners)
        block = boxes(("block", (-1, -1, -3), (5, 5, -0.2)))
        self.write("wall.obj", block + sides + "f 9 10 11 12\nf 16 15 14 13\n")
        for mirror, cell in [("", (1, 1, 0)), ("x", (-2, 1, 0)), ("z", (1, 1, -1))]:
            colour, _ = self.made("wall.obj", "--voxel-size", 1, *flags(mirror=mirror)).cells()[cell]
            self.assertEqual(colour[:3], RED, mirror)

    def test_jobs_and_tilesets_turn_as_the_command_does(self):
        self.write("in/steps.obj", STEPS)
        turn = {"up": "z", "mirror": "x", "rotate": [20, 0, -45]}
        expected = self.made("in/steps.obj", "--voxel-size", 0.5, *flags(**turn)).cells()
        self.run_job(voxelSize=0.5, **turn)
        self.assertEqual(self.results()["steps.svoz"], (self.folder / "out.svoz").read_bytes())
        self.assertEqual(self.run_job(voxelSize=0.5, **{**turn, "rotate": [20, 0, 45]})["written"], 1)
        self.run_job(voxelSize=0.5, format="tiles", tileSize=8, **turn)
        self.assert_same_cells(self.level(0), expected)

    def test_wrong_values_are_refused(self):
        angles = [(["--rotate", text], "three angles") for text in ("90", "1,2,3,4", "0,nan,0", "1cm,0,0")]
        for options, words in [(["--pad", -1], "--pad must be a whole"), (["--mirror", "w"], "x, y or z"),
                               (["--cube", "--pad", 4], "leaves nothing of a cube of 8"), *angles]:
            self.assert_refused(["cube.obj", 8, "out.svo", *options], 2, words)
        self.assert_refused(["cube.obj", 8, "out.svo", "--pad", 32767], 1, "at most 65,536.*smaller --pad")
        self.write("in/steps.obj", STEPS)
        for keys, words in [({"rotate": 90}, "three angles"), ({"rotate": [0, "a", 0]}, "three angles"),
                            ({"mirror": "w"}, '"x", "y" or "z"'),
                            ({"cube": True, "pad": 4}, "leaves nothing")]:
            self.assert_job_refused(words, height=8, **keys)
