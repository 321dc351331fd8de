"""Operations and combinations against SciPy and NumPy, on seeded random volumes."""
import numpy
from scipy import ndimage

from harness import CommandTest
from jobs import ball

SIZES = [(7, 5, 9), (150, 70, 33), (40, 131, 66), (139, 135, 141), (1, 90, 70)]


def random_colours(random, size):
    """Blobs of a few colours, with noise. An empty cell is 0."""
    def smooth():
        coarse = random.random([4 + side // 40 for side in size])
        return ndimage.zoom(coarse, numpy.divide(size, coarse.shape), order=1)

    field = smooth()
    filled = (field > numpy.quantile(field, 0.3)) ^ (random.random(size) < 2 / max(size) ** 2)
    return filled * (1 + (3 * smooth()).astype(numpy.uint8))


def largest(cells):
    labels, _ = ndimage.label(cells)
    return labels == 1 + numpy.bincount(labels.ravel())[1:].argmax()


def hollow(cells):
    outside = numpy.pad(~ndimage.binary_fill_holes(cells), 1, constant_values=True)
    return cells & ndimage.binary_dilation(outside)[1:-1, 1:-1, 1:-1]


def placed(values, origin, low, high, empty=0):
    """The values on a grid from `low` to `high` that holds theirs."""
    return numpy.pad(values, list(zip(origin - low, high - origin - values.shape)), constant_values=empty)


class AgainstScipy(CommandTest):
    def save(self, name, colours, origin):
        """Cropping merges the cells into large leaves."""
        coords = numpy.argwhere(colours)
        numpy.savez(self.folder / "in.npz", coords=coords.astype("i4"), size=numpy.array(colours.shape, "i4"),
                    colors=numpy.repeat(colours[colours > 0, None], 3, 1).astype("u1"),
                    origin=origin.astype(float), voxel_size=1.0)
        self.call("convert", "in.npz", name, "--crop", "0,0,0,999,999,999")

    def load(self):
        with numpy.load(self.folder / "out.npz") as arrays:
            colours = numpy.zeros(arrays["size"], numpy.uint8)
            colours[tuple(arrays["coords"].T)] = arrays["colors"][:, 0]
            return colours, arrays["origin"].astype(int)

    def check_chain(self, colours, origin, chain):
        words = [word for step in chain for word in step]
        self.call("convert", "dag.svo", "out.npz", *words)
        from_dag, _ = self.load()
        self.call("convert", "in.svoz", "out.npz", *words)
        found, found_origin = self.load()
        numpy.testing.assert_array_equal(from_dag, found, str(chain))
        margin = sum(step[1] for step in chain if step[0] == "--dilate")
        low, high = origin - margin, origin + colours.shape + margin
        before = placed(colours, origin, low, high)
        cells = kept = before > 0
        for flag, *value in chain:
            if flag == "--crop":
                box = numpy.array(value[0].split(","), int).reshape(2, 3) + margin
                cells = placed(cells[tuple(map(slice, *box))], box[0], 0, numpy.array(cells.shape))
            else:
                cells = {"--dilate": lambda: ndimage.binary_dilation(cells, iterations=value[0]),
                         "--erode": lambda: ndimage.binary_erosion(cells, iterations=value[0]),
                         "--fill": lambda: ndimage.binary_fill_holes(cells),
                         "--hollow": lambda: hollow(cells), "--largest": lambda: largest(cells)}[flag]()
            kept = kept & cells
        found = placed(found, found_origin, low, high)
        numpy.testing.assert_array_equal(found > 0, cells, str(chain))
        numpy.testing.assert_array_equal(found[kept], before[kept], str(chain))

    def test_each_operation_and_chains_of_them(self):
        random = numpy.random.default_rng(24)
        for number, size in enumerate(SIZES):
            colours, origin = random_colours(random, size), random.integers(-99, 99, 3)
            self.save("in.svoz", colours, origin)
            self.call("convert", "in.svoz", "dag.svo", "--dag")
            box = [side // 7 for side in size] + [side - side // 9 for side in size]
            crop = ("--crop", ",".join(map(str, box)))
            chains = [[crop], [("--dilate", 1 + 2 * number)],
                      [("--fill",)], [("--hollow",)], [("--largest",)],
                      [crop, ("--dilate", 3), ("--fill",), ("--erode", 2), ("--largest",), ("--hollow",)]]
            chains += [[("--erode", 1 + number)]] * (min(size) > 9)
            chains += [[("--dilate", 37), ("--erode", 35)]] * (number == 0)
            for chain in chains:
                self.check_chain(colours, origin, chain)

    def test_each_combination(self):
        random = numpy.random.default_rng(25)
        for sizes in zip(SIZES[1:4], SIZES[2:]):
            volumes = [(random_colours(random, size), random.integers(-9, 9, 3)) for size in sizes]
            volumes[1][1][0] = volumes[0][1][0] + 11
            for name, volume in zip("ab", volumes):
                self.save(f"{name}.svoz", *volume)
            low, high = numpy.full(3, -9), numpy.full(3, 175)
            a, b = (placed(*volume, low, high) for volume in volumes)
            for how, expected in [("union", numpy.where(a, a, b)), ("intersect", a * (b > 0)),
                                  ("subtract", a * (b == 0))]:
                self.call("combine", how, "a.svoz", "b.svoz", "out.npz")
                numpy.testing.assert_array_equal(placed(*self.load(), low, high), expected, how)

    def test_level_sets_give_the_least_or_greatest_of_the_dense_fields(self):
        for solid in ([], ["--solid"]):
            fields = []
            for name, centre, radius in [("a", (0, 0, 0), 70), ("b", (51, -13, 22), 45)]:
                self.write("ball.obj", ball(centre, radius))
                options = ["--voxel-size", 1, "--with", "distance", "--band", 3, "--device", "cpu", *solid]
                self.call("ball.obj", f"{name}.svoz", *options)
                fields.append(self.dense_field("ball.obj", "out.npy", *options))
            a, b = fields
            for how, expected in [("union", numpy.minimum(a, b)), ("intersect", numpy.maximum(a, b)),
                                  ("subtract", numpy.maximum(a, -b))]:
                found = self.dense_field("combine", how, "a.svoz", "b.svoz", "out.npy")
                numpy.testing.assert_allclose(found, expected, atol=1e-5, err_msg=how)

    def dense_field(self, *arguments):
        origin = numpy.array(self.report(*arguments)["origin"], int)
        return placed(numpy.load(self.folder / "out.npy"), origin, -80, 110, empty=3)
