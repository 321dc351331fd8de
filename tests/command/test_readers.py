"""Each format as other people's readers see it: cells, colours, handedness and placement."""
import collections
import itertools
import json
import os
import re
import subprocess
import zipfile

import meshio
import numpy as np
import pyopenvdb
from boxes import BLOCKS, VOXEL_SIZE, Boxes
from harness import CUBE, CommandTest, parent, read_svo, svo
from shaded import shaded
from svoz import CHANNELS, Svoz
from test_svoz import ball

READ_IN_NODE = os.path.join(os.environ["VOXELIZER_NODE_READERS"], "read.mjs")


def srgb(linear):
    return tuple(round(255 * (12.92 * value if value <= 0.0031308 else 1.055 * value ** (1 / 2.4) - 0.055))
                 for value in linear)


def cells_of_cube(corner, side):
    return itertools.product(*(range(start, start + side) for start in corner))


def filled(array):
    return set(map(tuple, np.argwhere(array).tolist()))


def exposed_faces(cells):
    """Returns the faces that have no neighbour, by cell, axis and sign."""
    return {(cell, axis, sign): colour for cell, colour in cells.items() for axis in range(3)
            for sign in (-1, 1)
            if tuple(along + sign * (a == axis) for a, along in enumerate(cell)) not in cells}


class Readers(CommandTest):
    def tool(self, *command):
        return subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.PIPE, timeout=200,
                              env={**os.environ, "HOME": str(self.folder)}).stdout

    def in_node(self, path):
        return json.loads(self.tool("node", READ_IN_NODE, path))

    def check_each_model(self, extension, check):
        for long_axis, solid in itertools.product(range(3), (False, True)):
            with self.subTest(long_axis=long_axis, solid=solid):
                model = Boxes(long_axis, solid)
                path = self.folder / f"out.{extension}"
                self.facts = self.report(self.write("boxes.obj", model.obj), path, *model.options)
                self.assertEqual((self.facts["size"], self.facts["voxels"], self.facts["bytes"]),
                                 (model.size, len(model.cells), path.stat().st_size))
                check(model, path)

    def assert_same(self, found, expected):
        """Compares large dictionaries or sets, whose full difference would take long to print."""
        a, b = (set(each.items() if isinstance(each, dict) else each) for each in (found, expected))
        self.assertTrue(a == b, f"{len(a - b)} such as {list(a - b)[:3]} in place of {list(b - a)[:3]}")

    def glazed(self, extension, *options):
        """Returns its cells as an .svo has them, with alpha."""
        self.call(self.write_glazed(), 19, "out.svo")
        self.facts = self.report("glazed.obj", 19, f"out.{extension}", *options)
        cells = read_svo(self.folder / "out.svo", 4)
        self.assertLess(min(colour[3] for colour in cells.values()), 127)
        return cells

    def test_svoz_by_its_page_and_zstandard(self):
        def check(model, path):
            file = Svoz.parse(path.read_bytes())
            self.assertEqual((file.size, tuple(file.origin), file.voxel_size),
                             (model.size, model.origin, VOXEL_SIZE))
            self.assert_same({cell: colour[:3] for corner, side, colour in file.leaves(0)
                              for cell in cells_of_cube(corner, side)}, model.cells)

        self.check_each_model("svoz", check)

    def in_goxel(self, path):
        self.tool("xvfb-run", "--auto-servernum", "goxel", path, "--export", "out.txt")
        lines = (line.split() for line in (self.folder / "out.txt").read_text().splitlines()
                 if line[0] != "#")
        return {(int(x), int(y), int(z)): tuple(bytes.fromhex(colour)) for x, y, z, colour in lines}

    def test_vox_in_goxel(self):
        def check(model, path):
            width, _, depth = model.size
            self.assert_same(self.in_goxel(path), {(x - width // 2, depth - 1 - z - depth // 2, y): colour
                                                   for (x, y, z), colour in model.cells.items()})

        self.check_each_model("vox", check)
        self.assertEqual(len(self.glazed("vox")), len(self.in_goxel("out.vox")))

    def test_schem_in_schematicjs(self):
        def check(model, path):
            found = self.in_node(path)
            self.assertEqual((found["root"], found["version"], found["size"], found["palette_max"]),
                             ("Schematic", 2, model.size, len(found["palette"])))
            self.assert_same({(x, y, z): block for x, y, z, block, _ in found["cells"]},
                             {cell: BLOCKS[colour] for cell, colour in model.cells.items()})
            self.assertEqual(self.facts["blocks"],
                             collections.Counter("minecraft:" + cell[3] for cell in found["cells"]))

        self.check_each_model("schem", check)

    def test_schem_with_more_blocks_than_a_byte_can_number(self):
        colours = sorted({colour[:3] for colour in self.glazed("schem").values()})
        self.assertGreater(len(colours), 300)
        self.write("list.txt", "".join(f"block_{i}[axis=y,lit=true],{r},{g},{b}\n"
                                       for i, (r, g, b) in enumerate(colours)))
        cells = self.glazed("schem", "--blocks", "list.txt")
        found = self.in_node("out.schem")["cells"]
        self.assert_same({(x, y, z): colours[int(block[6:])] for x, y, z, block, _ in found},
                         {cell: colour[:3] for cell, colour in cells.items()})
        self.assertEqual(found[0][4], {"axis": "y", "lit": "true"})

    def test_binvox_in_binvox_js(self):
        def check(model, path):
            found = self.in_node(path)
            self.assertEqual((found["size"], tuple(found["translate"]), found["scale"]),
                             ([301] * 3, model.origin, 301 * VOXEL_SIZE))
            self.assert_same(map(tuple, found["cells"]), set(model.cells))

        self.check_each_model("binvox", check)

    def test_npy_in_numpy(self):
        def check(model, path):
            array = np.load(path)
            self.assertEqual((array.dtype, list(array.shape)), (bool, model.size))
            self.assert_same(filled(array), set(model.cells))

        self.check_each_model("npy", check)

    def test_npz_in_numpy(self):
        def check(model, path):
            with np.load(path) as file:
                self.assertEqual(sorted(file), ["colors", "coords", "origin", "size", "voxel_size"])
                self.assertEqual((list(file["size"]), tuple(file["origin"]), file["voxel_size"],
                                  len(file["coords"])),
                                 (model.size, model.origin, VOXEL_SIZE, len(model.cells)))
                self.assert_same(zip(map(tuple, file["coords"]), map(tuple, file["colors"])), model.cells)
            self.assertIn(b"No errors", self.tool("unzip", "-t", path))

        self.check_each_model("npz", check)
        cells = self.glazed("npz")
        with np.load(self.folder / "out.npz") as file, zipfile.ZipFile(self.folder / "out.npz") as archive:
            self.assertIsNone(archive.testzip())
            self.assert_same(zip(map(tuple, file["coords"]), file["alpha"]),
                             {cell: round(colour[3] * 255 / 127) for cell, colour in cells.items()})

    def test_vdb_in_openvdb(self):
        def check(model, path):
            density, colour = (pyopenvdb.read(str(path), name) for name in ("density", "color"))
            for grid in (density, colour):
                self.assertEqual(grid.activeVoxelCount(), len(model.cells))
                self.assertEqual(list(grid.transform.indexToWorld((1, 2, 3))),
                                 model.point_at((1.5, 2.5, 3.5)))
                self.assertEqual(grid.transform.worldToIndex(model.point_at((1.5, 2.5, 3.5))), (1, 2, 3))
                self.assertEqual(any(value.count > 1 for value in grid.citerOnValues()),
                                 "--solid" in model.options)
            ones, light = np.zeros(model.size, np.float32), np.zeros((*model.size, 3), np.float32)
            density.copyToArray(ones)
            colour.copyToArray(light)
            self.assertEqual(set(np.unique(ones)), {0, 1})
            self.assert_same({cell: srgb(light[cell].tolist()) for cell in filled(ones)}, model.cells)

        self.check_each_model("vdb", check)

    def test_vdb_with_tiles_on_every_level_and_several_nodes_under_its_root(self):
        blocks = [[parent(level + 1), 0, 0x7F0000FF, 0, 0x7F00FF00] for level in range(13)]
        blocks[0][1] = parent(1)  # with the next, four nodes whose Morton order is not the root's
        blocks[1] += [0, parent(2)]
        self.write("steps.svo", svo([16384] * 3, *blocks, [0x40FF0000]))
        voxels = self.report("convert", "steps.svo", "out.vdb")["voxels"]
        density, colour = (pyopenvdb.read(str(self.folder / "out.vdb"), name)
                           for name in ("density", "color"))
        self.assertEqual((density.activeVoxelCount(), colour.activeVoxelCount()), (voxels, voxels))
        for x, y, z in [(0, 0, 0), (8192, 0, 0), (0, 4096, 4096), (8192, 4096, 4096)]:
            self.assertAlmostEqual(density.getConstAccessor().getValue((x, y, z)), 64 / 127)
            for side in (1 << level for level in range(1, 12)):
                self.assertEqual([colour.getConstAccessor().getValue(cell) for cell in
                                  [(x, y + side, z), (x + side - 1, y, z + side), (x + side, y, z)]],
                                 [(1, 0, 0), (0, 1, 0), (0, 0, 0)])

    def test_nrrd_in_teem(self):
        def check(model, path):
            header, data = self.tool("teem-unu", "save", "-f", "nrrd", "-e", "raw", "-i", path).split(b"\n\n",
                                                                                                      1)
            fields = {key: [float(number) for number in re.findall(r"-?[\d.]+", value)] for key, value in
                      re.findall(r"^([a-z ]+): (.*)$", header.decode(), re.MULTILINE)}
            self.assertEqual((fields["sizes"], fields["space origin"], fields["space directions"]),
                             (model.size, model.point_at([0.5] * 3), list(VOXEL_SIZE * np.eye(3).ravel())))
            self.assert_same(filled(np.frombuffer(data, np.uint8).reshape(model.size[::-1]).T == 1),
                             set(model.cells))

        self.check_each_model("nrrd", check)

    def check_points(self, model, path, kind=np.float32):
        cloud = meshio.read(path)
        self.assertEqual((cloud.points.dtype, len(cloud.points)), (kind, len(model.cells)))
        colours = zip(*(cloud.point_data[name].view(np.uint8) for name in ("red", "green", "blue")))
        self.assert_same(zip(map(model.cell_at, (cloud.points - VOXEL_SIZE / 2).tolist()), colours),
                         model.cells)

    def test_ply_in_meshio(self):
        self.check_each_model("ply", self.check_points)
        surveyed = Boxes(0, False, origin=(500000.25, 12.0, 5400000.75))
        self.call(self.write("far.obj", surveyed.obj), "out.ply", *surveyed.options)
        self.check_points(surveyed, self.folder / "out.ply", np.float64)
        alphas = [round(colour[3] * 255 / 127) for colour in self.glazed("ply").values()]
        self.assertEqual(list(meshio.read(self.folder / "out.ply").point_data["alpha"].view(np.uint8)),
                         alphas)

    def check_channels(self, extension, read):
        """`read` gives a file's cells, and its array of each channel. A solid has large leaves, and a surface
        has none."""
        for solid in (False, True):
            model = Boxes(0, solid)
            self.call(self.write("boxes.obj", model.obj), "plain.svoz", *model.options)
            file = shaded(self.folder / "plain.svoz", **{"metallic": lambda _: 77} if solid else {})
            self.call("convert", self.write("in.svoz", file.pack()), f"out.{extension}")
            cells, arrays = read(model, self.folder / f"out.{extension}")
            self.assertEqual(len(cells), len(model.cells))
            for name in CHANNELS:
                values = file.values(name)
                wanted = np.array([values[tuple(cell)] for cell in cells])
                if name == "normal":
                    wanted = wanted / np.linalg.norm(wanted, axis=1, keepdims=True)
                np.testing.assert_allclose(arrays[name], wanted, rtol=0, atol=1e-6, err_msg=name)

    def test_channels_in_numpy(self):
        def read(model, path):
            self.assertIn(b"No errors", self.tool("unzip", "-t", path))
            with np.load(path) as file:
                arrays = {name: file[name.replace("normal", "normals")] for name in CHANNELS}
                self.assertEqual([array.dtype for array in arrays.values()], [np.float32] + [np.uint8] * 3)
                self.assert_same(zip(map(tuple, file["coords"]), map(tuple, file["colors"])), model.cells)
                return file["coords"].tolist(), arrays

        self.check_channels("npz", read)

    def test_channels_in_meshio(self):
        def read(model, path):
            self.check_points(model, path)
            cloud = meshio.read(path)
            data = {name: array.view(np.uint8) if array.itemsize == 1 else array
                    for name, array in cloud.point_data.items()}
            data["normal"] = np.stack([data[name] for name in ("nx", "ny", "nz")], axis=1)
            data["emission"] = np.stack([data["emission_" + name] for name in ("red", "green", "blue")], 1)
            return list(map(model.cell_at, (cloud.points - VOXEL_SIZE / 2).tolist())), data

        self.check_channels("ply", read)

    def test_channels_in_openvdb(self):
        def read(model, path):
            grids = {grid.name: grid for grid in pyopenvdb.readAll(str(path))[0]}
            self.assertEqual(sorted(grids), sorted(["density", "color", *CHANNELS]))
            self.assertEqual(grids["normal"].vectorType, "covariant normalize")
            arrays = {}
            for name in CHANNELS:
                self.assertEqual(grids[name].activeVoxelCount(), len(model.cells))
                values = list(map(grids[name].getConstAccessor().getValue, model.cells))
                arrays[name] = (values if name == "normal" else list(map(srgb, values)) if name == "emission"
                                else np.round(255 * np.array(values), 3))
            return list(model.cells), arrays

        self.check_channels("vdb", read)

    def test_channels_in_the_tiles_of_every_level_of_a_vdb(self):
        blocks = [[parent(level + 1), 0, 0x7F0000FF, 0, 0x7F00FF00] for level in range(13)]
        self.call("convert", self.write("steps.svo", svo([16384] * 3, *blocks, [0x40FF0000])), "plain.svoz")
        file = shaded(self.folder / "plain.svoz",
                      roughness=lambda cell: cell[1].bit_length() + 20 * (cell[2] > 0))
        self.call("convert", self.write("in.svoz", file.pack()), "out.vdb")
        accessor = pyopenvdb.read(str(self.folder / "out.vdb"), "roughness").getConstAccessor()
        for corner, side, value in file.leaf_values("roughness"):
            self.assertAlmostEqual(accessor.getValue([start + side - 1 for start in corner]), value / 255)

    def test_one_channel_in_a_dense_array_in_numpy_and_teem(self):
        model = [self.write("ball.obj", "mtllib ball.mtl\nusemtl lamp\n" + ball(8)), 70, "--solid"]
        self.write("ball.mtl", "newmtl lamp\nKe 0.2 0.5 0.9\nPm 0.4\nPr 0.8\n")
        for name in CHANNELS:
            for extension in ("npz", "npy", "nrrd"):
                self.call(*model[:2], f"out.{extension}", *model[2:], "--with", name)
            with np.load(self.folder / "out.npz") as file:
                values = file[name.replace("normal", "normals")]
                wanted = np.zeros((*file["size"], *values.shape[1:]), values.dtype)
                wanted[tuple(file["coords"].T)] = values
            self.assertTrue(wanted.any())
            array = np.load(self.folder / "out.npy")
            self.assertTrue(array.dtype == wanted.dtype and np.array_equal(array, wanted), name)
            header, data = self.tool("teem-unu", "save", "-f", "nrrd", "-e", "raw", "-i",
                                     "out.nrrd").split(b"\n\n", 1)
            self.assertIn(f"dimension: {wanted.ndim}\n", header.decode())
            self.assertTrue(data == wanted.swapaxes(0, 2).tobytes(), name)

    def faces_in_three(self, path):
        """Returns the faces that three.js reads, in the form of exposed_faces(), and the count of
        rectangles."""
        found = self.in_node(path)
        self.assertEqual(found["issues"], [])
        rectangles = np.array(found["corners"]).reshape(-1, 6, 10)
        rectangles[:, :,
                   :3] = np.round((rectangles[:, :, :3] - self.facts["origin"]) / self.facts["voxel_size"], 6)
        faces = []
        for corners in rectangles:
            points, normal, colour = corners[:, :3], corners[0, 3:6], corners[0, 6:]
            axis, sign = int(np.argmax(abs(normal))), int(sum(normal))
            low, high = points.min(axis=0), points.max(axis=0)
            low[axis] -= sign > 0
            high[axis] += sign < 0
            for a, b, c in points.reshape(2, 3, 3):
                self.assertEqual(list(np.cross(b - a, c - a)), list(normal * np.prod(high - low)))
            self.assertTrue((points == np.round(points)).all() and len(set(map(tuple, points))) == 4)
            faces += [((cell, axis, sign), (*srgb(colour[:3]), round(127 * colour[3])))
                      for cell in itertools.product(*map(range, low.astype(int), high.astype(int)))]
        self.assertEqual(len(faces), len(dict(faces)))
        return dict(faces), len(rectangles)

    def test_glb_in_three_and_the_validator(self):
        def check(model, path):
            faces, rectangles = self.faces_in_three(path)
            self.assert_same(faces,
                             exposed_faces({cell: (*colour, 127) for cell, colour in model.cells.items()}))
            self.assertEqual(rectangles, 6 * (4 if "--solid" in model.options else 7))

        self.check_each_model("glb", check)
        cells = self.glazed("glb")
        opaque = {cell: colour for cell, colour in cells.items() if colour[3] == 127}
        glass = {cell: colour for cell, colour in cells.items() if colour[3] < 127}
        self.assert_same(self.faces_in_three("out.glb")[0], exposed_faces(opaque) | exposed_faces(glass))

    def test_a_large_solid_box_is_twelve_triangles(self):
        self.write("box.obj", CUBE.replace("v 1", "v 1.3"))
        self.call("box.obj", 700, "out.glb", "--solid")
        self.assertEqual(len(self.in_node("out.glb")["corners"]), 36)
