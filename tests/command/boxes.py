"""A model whose voxels are known beforehand: boxes of whole cells, in the colours of Minecraft blocks."""
import itertools

from harness import CUBE

VOXEL_SIZE = 0.25
ORIGIN = (100.5, -20.25, 3000.0)
BLOCKS = {(142, 33, 33): "red_concrete", (94, 169, 24): "lime_concrete", (45, 47, 143): "blue_concrete",
          (249, 198, 40): "yellow_wool"}
# No mirror or turn maps these onto themselves, and none touches another. One crosses the seam at 256.
EXTENTS = [((0, 0, 0), (33, 35, 19)), ((35, 2, 5), (270, 5, 9)), ((281, 26, 12), (301, 37, 21)),
           ((120, 30, 0), (121, 31, 1))]


class Boxes:
    def __init__(self, long_axis, solid, origin=ORIGIN):
        def turned(point):
            return tuple(point[(axis - long_axis) % 3] for axis in range(3))

        self.origin = origin
        self.size = list(turned((301, 37, 21)))
        self.options = ["--voxel-size", VOXEL_SIZE] + ["--solid"] * solid
        self.cells = {}
        self.obj = ""
        for number, (colour, extent) in enumerate(zip(BLOCKS, EXTENTS)):
            low, high = map(turned, extent)
            for cell in itertools.product(*map(range, low, high)):
                if solid or any(cell[axis] in (low[axis], high[axis] - 1) for axis in range(3)):
                    self.cells[cell] = colour
            for kind, *values in map(str.split, CUBE.splitlines()):
                if kind == "v":
                    corner = [(high if value == "1" else low)[axis] for axis, value in enumerate(values)]
                    numbers = [*self.point_at(corner), *(channel / 255 for channel in colour)]
                else:
                    numbers = [int(value) + 8 * number for value in values]
                self.obj += " ".join([kind, *map(str, numbers)]) + "\n"

    def point_at(self, cell):
        return [start + VOXEL_SIZE * along for start, along in zip(self.origin, cell)]

    def cell_at(self, point):
        return tuple((along - start) / VOXEL_SIZE for start, along in zip(self.origin, point))
