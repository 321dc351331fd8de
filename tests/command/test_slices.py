"""The viewer's pictures of distance and coverage."""
from harness import CommandTest
from jobs import ball
from PIL import Image

MAGENTA = (255, 0, 255)


class Slices(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("ball.obj", ball((0, 0, 0), 1, rings=40))

    def row(self, *arguments):
        """The pixels across the middle of a view along z, without the background."""
        _, errors = self.call(*arguments, "--view", "z", "--size", "400x400", "--background", "ff00ff",
                              "--screenshot", "out.png", program="viewer")
        self.assertEqual(errors, "")
        with Image.open(self.folder / "out.png") as picture:
            pixels = [picture.convert("RGB").getpixel((x, 200)) for x in range(400)]
        return [pixel for pixel in pixels if pixel != MAGENTA]

    def test_a_distance_is_blue_inside_and_orange_outside_with_a_black_line_at_the_surface(self):
        for name in ("sparse.svoz", "sparse.npz", "dense.npy", "dense.nrrd"):
            with self.subTest(name):
                self.call("ball.obj", 20, name, "--with", "distance", "--pad", 10)
                row = self.row(name, "--channel", "distance")
                inside, outside = row[len(row) // 2], row[5]
                self.assertTrue(inside[2] > inside[0] + 50 and outside[0] > outside[2] + 50)
                black = [x / len(row) for x, pixel in enumerate(row) if max(pixel) < 60]
                self.assertEqual({round(place, 2) for place in black}, {0.25, 0.75})

    def test_the_cut_chooses_the_layer_and_a_flat_picture_has_no_lines(self):
        self.call("ball.obj", 20, "out.svoz", "--with", "distance", "--pad", 10)
        flat = ["out.svoz", "--channel", "distance", "--flat"]
        self.assertEqual(len(set(self.row(*flat, "--cut", "z=6"))), 1)
        self.assertGreater(len(set(self.row(*flat, "--cut", "z=7"))), 1)
        self.assertGreater(min(map(max, self.row(*flat))), 150)

    def test_without_a_slice_the_shape_is_drawn_and_lines_up_with_its_model(self):
        self.call("ball.obj", 20, "band.svoz", "--with", "distance", "--pad", 10)
        self.call("ball.obj", 20, "plain.svoz", "--pad", 10)
        expected = len(self.row("plain.svoz", "--flat"))
        for options in ([], ["--channel", "distance", "--cut", "none"], ["ball.obj", "--mode", "octree"]):
            width = len(self.row("band.svoz", "--flat", *options))
            self.assertAlmostEqual(width / expected, 1.05, delta=0.06)

    def test_an_array_of_distances_lines_up_with_its_model_despite_its_padding(self):
        self.call("ball.obj", 20, "out.npy", "--with", "distance")
        voxels, model = (len(self.row("out.npy", "ball.obj", "--flat", "--mode", mode))
                         for mode in ("octree", "model"))
        self.assertAlmostEqual(voxels / model, 1.05, delta=0.06)

    def test_coverage_brightens_from_empty_to_full(self):
        self.call("ball.obj", 9, "out.svoz", "--with", "coverage", "--pad", 2)
        row = self.row("out.svoz", "--channel", "coverage", "--flat")
        greens = [pixel[1] for pixel in row[:len(row) // 2]]
        self.assertEqual((row[0], row[len(row) // 2]), ((0x14, 0x10, 0x3A), (0xF8, 0xEC, 0x70)))
        self.assertEqual((greens, len(set(greens))), (sorted(greens), 3))

    def test_a_wrong_cut_is_wrong_usage(self):
        self.call("ball.obj", 8, "ball.svoz")
        for cut, words in [("w", "--cut takes x, y or z"), ("x=", "--cut takes"), ("y=-1", "--cut takes"),
                           ("y=8", "outside the grid, whose last cell along that axis is 7")]:
            self.assert_refused(["ball.svoz", "--cut", cut, "--screenshot", "out.png"], 2, words,
                                program="viewer")
