"""Distance, coverage and ids as OpenVDB, VTK, Teem and meshio see them."""
import itertools
import subprocess
import urllib.parse

import meshio
import numpy as np
import pyopenvdb
from harness import CommandTest
from test_array_reading import blocky
from test_svoz import ball
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkFeatureEdges, vtkFlyingEdges3D, vtkMassProperties
from vtkmodules.vtkIOXML import vtkXMLImageDataReader

NAMES = ["<wall> & \"door\"", "Tür 100%\nend_header", "roof"]


def distances_to_shell(shape, centre, radius, thickness):
    cells = np.ogrid[tuple(map(slice, shape))]
    from_centre = np.sqrt(sum((along - middle) ** 2 for along, middle in zip(cells, centre)))
    return (abs(from_centre - radius) - thickness).astype(np.float32)


class FieldReaders(CommandTest):
    def save_band(self, distances, band=3):
        near = abs(distances) < band
        np.savez(self.folder / "band.npz", coords=np.argwhere(near), distance=distances[near], band=band,
                 size=distances.shape, voxel_size=1)

    def grids(self, name="out.vdb"):
        return pyopenvdb.readAll(str(self.folder / name))[0]

    def image(self):
        reader = vtkXMLImageDataReader()
        reader.SetFileName(str(self.folder / "out.vti"))
        reader.Update()
        image = reader.GetOutput()
        values = vtk_to_numpy(image.GetPointData().GetArray(0))
        return image, values.reshape(*image.GetDimensions()[::-1], *values.shape[1:]).swapaxes(0, 2)

    def test_cells_beyond_a_band_get_their_sign_wherever_the_border_cuts_it(self):
        chance = np.random.default_rng(1)
        shells = [((150, 141, 135), (70, 70, 70), 40, 15), ((270, 131, 140), (0, 0, 0), 0, 290),
                  ((270, 140, 9), (270, 140, 0), 170, 110), ((3, 2, 4), (-3, 0, 0), 0, 7)]
        for _ in range(6):
            shape = chance.integers(20, 150, 3)
            shells.append((shape, chance.random(3) * shape, chance.uniform(12, 20), chance.uniform(1, 12)))
        for shell, sign in itertools.product(shells, (1, -1)):
            with self.subTest(shell=shell, sign=sign):
                wanted = np.clip(sign * distances_to_shell(*shell), -3, 3)
                self.save_band(wanted)
                for name in ("out.vdb", "out.npy", "out.vti"):
                    self.call("convert", "band.npz", name)
                (grid,) = self.grids()
                found = np.zeros_like(wanted)
                grid.copyToArray(found)
                self.assertEqual(grid.activeVoxelCount(), np.count_nonzero(abs(wanted) < 3))
                for array in (found, np.load(self.folder / "out.npy"), self.image()[1]):
                    self.assertTrue(np.array_equal(array, wanted))

    def test_the_inside_of_a_band_may_be_tiles_of_the_root(self):
        corners = [[x, y, z] for x in (10, 11, 13000, 13001) for y in (0, 1) for z in (0, 1)]
        np.savez(self.folder / "band.npz", coords=corners, size=[20000, 2, 2], band=1, voxel_size=1,
                 distance=[0.5 if x in (10, 13001) else -0.5 for x, _, _ in corners])
        self.call("convert", "band.npz", "out.vdb")
        accessor = self.grids()[0].getConstAccessor()
        self.assertEqual([accessor.getValue((x, 1, 1)) for x in (0, 12, 3000, 6000, 12999, 13002, 19999)],
                         [1, -1, -1, -1, -1, 1, 1])

    def test_a_job_gives_a_level_set_that_openvdb_meshes(self):
        self.write("ball.obj", ball(32))
        for channels, names in [("distance", []), ("distance,coverage", ["coverage"])]:
            facts = self.report("ball.obj", 150, "out.vdb", "--with", channels)
            grids = {grid.name: grid for grid in self.grids()}
            self.assertEqual(sorted(grids), sorted(["distance", *names]))
            grid, side = grids["distance"], facts["voxel_size"]
            self.assertEqual((grid.gridClass, grid.transform.voxelSize()), ("level set", (side,) * 3))
            self.assertTrue(3 <= grid.background / side < 3.00001)
            self.assertEqual({abs(item.value) for item in grid.citerOffValues() if item.count > 1},
                             {grid.background})
            self.assertEqual(grid.activeLeafVoxelCount(), grid.activeVoxelCount())
            self.assertLessEqual(max(map(abs, grid.evalMinMax())), grid.background)
            points, _, quads = grid.convertToPolygons()
            self.assertEqual(len(points) - len(quads), 2)  # one closed surface without a handle
            centre = facts["origin"] + np.array(facts["size"]) * side / 2
            np.testing.assert_allclose(np.linalg.norm(points - centre, axis=1), 75 * side, rtol=0.01)
        coverage = np.zeros(facts["size"], np.float32)
        grids["coverage"].copyToArray(coverage)
        self.assertAlmostEqual(coverage.sum(dtype=float) / (4 / 3 * np.pi * 75 ** 3), 1, delta=0.02)
        self.call(self.write_glazed(), 20, "out.vdb", "--with", "distance")
        self.assertEqual(sorted(grid.name for grid in self.grids()), ["color", "distance"])
        self.assertEqual((self.folder / "out.vdb").read_bytes()[69:77], b"distance")

    def test_a_vdb_is_compressed(self):
        facts = self.report(self.write("ball.obj", ball(16)), 200, "out.vdb")
        self.assertLess(facts["bytes"], 8 * facts["voxels"])  # half of its values' bytes

    def test_without_lz4_a_vdb_is_zipped(self):
        self.write("broken/liblz4.so.1", "")
        found = []
        for env in ({}, {"LD_LIBRARY_PATH": str(self.folder / "broken")}):
            self.call(self.write_glazed(), 40, "out.vdb", "--with", "distance", "--device", "cpu", env=env)
            arrays = [np.zeros((50, 50, 50, *parts), np.float32) for parts in ([3], [])]
            for grid, array in zip(self.grids(), arrays):
                grid.copyToArray(array)
            found.append(arrays)
        data = (self.folder / "out.vdb").read_bytes()
        self.assertEqual(data[data.index(b"Tree_float_5_4_3") + 44], 3)  # zip, of the active values
        self.assertTrue(found[0][0].any())
        np.testing.assert_equal(*found)

    def test_vtk_contours_a_vti_in_its_place(self):
        self.write("ball.obj", ball(32))
        for options, level, name in [(["--with", "distance"], 0, "distance"),
                                     (["--with", "coverage", "--pad", 1], 0.5, "coverage"),
                                     (["--solid=centres", "--pad", 1], 0.5, "occupancy")]:
            facts = self.report("ball.obj", 50, "out.vti", *options)
            image, side = self.image()[0], facts["voxel_size"]
            self.assertEqual((list(image.GetDimensions()), image.GetSpacing(),
                              image.GetPointData().GetScalars().GetName()),
                             (facts["size"], (side,) * 3, name))
            contour, mass, edges = vtkFlyingEdges3D(), vtkMassProperties(), vtkFeatureEdges()
            contour.SetInputData(image)
            contour.SetValue(0, level)
            edges.FeatureEdgesOff()
            for step in (mass, edges):
                step.SetInputConnection(contour.GetOutputPort())
                step.Update()
            self.assertEqual(edges.GetOutput().GetNumberOfLines(), 0)
            self.assertAlmostEqual(mass.GetVolume() / (4 / 3 * np.pi * (25 * side) ** 3), 1, delta=0.02)
            np.testing.assert_allclose(contour.GetOutput().GetBounds(), self.model_bounds(), atol=side / 4)

    def model_bounds(self):
        return np.reshape(self.bounds("ball.obj"), (2, 3)).T.ravel()

    def test_a_vti_holds_what_a_npy_does(self):
        for height, options in [(64, []), (70, ["--with", "normal"]), (9, ["--with", "emission"])]:
            for name in ("out.vti", "out.npy"):
                self.call("cube.obj", height, name, *options)
            np.testing.assert_array_equal(self.image()[1], np.load(self.folder / "out.npy"))

    def test_ids_that_change_within_a_large_leaf_and_their_names(self):
        labels = blocky(2, 3, (130, 128, 128)) + 1
        labels[:64, :64] = 2
        labels[100:, 90:, 7:] = 0
        np.savez(self.folder / "in.npz", ids=labels, id_names=NAMES)
        for name in ("out.vti", "out.npy", "out.nrrd", "out.vdb"):
            self.call("convert", "in.npz", name, "--with", "id")
        image, found = self.image()
        to_raw = ["teem-unu", "save", "-f", "nrrd", "-e", "raw", "-i", "out.nrrd"]
        header, data = subprocess.check_output(to_raw, cwd=self.folder).split(b"\n\n", 1)
        for array in (found, np.load(self.folder / "out.npy"),
                      np.frombuffer(data, "<u4").reshape(128, 128, 130).T):
            self.assertTrue(array.dtype == np.uint32 and np.array_equal(array, labels))
        names = image.GetFieldData().GetAbstractArray("names")
        self.assertEqual(dict(zip(vtk_to_numpy(image.GetFieldData().GetArray("named_ids")),
                                  map(names.GetValue, range(3)))), dict(enumerate(NAMES, 1)))
        self.assertIn("Segment1_LabelValue:=2\nSegment1_Layer:=0\nSegment1_Name:=Tür 100%\\nend_header\n",
                      header.decode())
        grid, found = pyopenvdb.read(str(self.folder / "out.vdb"), "id"), np.zeros(labels.shape, np.float32)
        grid.copyToArray(found)
        self.assertTrue(np.array_equal(found, labels))
        self.assertEqual([grid[f"id_name_{number}"] for number in (1, 2, 3)], NAMES)

    def test_ids_that_no_float_holds_are_integers_in_a_vdb(self):
        np.savez(self.folder / "in.npz", coords=[[0, 0, 0], [9, 0, 0]], ids=[5, 2 ** 24 + 1])
        self.call("convert", "in.npz", "out.vdb")
        printed = subprocess.check_output(["vdb_print", "-l", "out.vdb"], cwd=self.folder, text=True)
        self.assertRegex(printed, r"(?s)Name: id.*Tree_int32.*Min value: 5\n.*Max value: 16777217\n")

    def test_a_ply_has_them_all_and_stays_ours(self):
        columns = {"distance": np.float32([-1.5, 2e-9]), "coverage": np.float32([1, 0.3]), "ids": [3, 1]}
        np.savez(self.folder / "in.npz", coords=[[0, 0, 0], [1, 0, 0]], id_names=NAMES, **columns)
        for _ in range(2):
            self.call("convert", "in.npz", "out.ply")
        cloud = meshio.read(self.folder / "out.ply")
        for name, values in columns.items():
            np.testing.assert_array_equal(cloud.point_data[name.replace("ids", "id")], values)
        header = (self.folder / "out.ply").read_bytes().split(b"end_header")[0].decode("ascii")
        self.assertEqual([urllib.parse.unquote(line.split(" ", 3)[3]) for line in header.splitlines()
                          if line.startswith("comment id ")], NAMES)
