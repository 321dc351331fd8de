"""Point clouds that Open3D writes, against the cells and colours that NumPy finds."""
import numpy as np
import open3d

from harness import CommandTest

VOXEL_SIZE = 0.25


def light(srgb):
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


class Open3d(CommandTest):
    def test_each_of_its_formats(self):
        chance = np.random.default_rng(1)
        count = 20_000
        cells = chance.integers(-9, 9, (count, 3))
        colours = chance.integers(0, 256, (count, 3)) / 255
        normals = chance.normal(size=(count, 3)) + (0, 3, 0)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        cloud = open3d.geometry.PointCloud()
        cloud.points = open3d.utility.Vector3dVector((cells + chance.uniform(0.01, 0.99, (count, 3)))
                                                     * VOXEL_SIZE)
        cloud.colors = open3d.utility.Vector3dVector(colours)
        cloud.normals = open3d.utility.Vector3dVector(normals)

        wanted, voxels, counts = np.unique(cells + 9, axis=0, return_inverse=True, return_counts=True)
        sums = np.zeros((len(wanted), 6))
        np.add.at(sums, voxels.ravel(), np.hstack([light(colours), normals]))
        mean_light = sums[:, :3] / counts[:, None]
        mean_normals = sums[:, 3:] / np.linalg.norm(sums[:, 3:], axis=1, keepdims=True)

        for name, options in [("a.ply", {}), ("a.ply", {"write_ascii": True}), ("a.pcd", {}),
                              ("a.pcd", {"write_ascii": True}), ("a.pcd", {"compressed": True}),
                              ("a.xyz", {}),
                              ("a.xyzn", {}), ("a.xyzrgb", {}), ("a.pts", {})]:
            with self.subTest((name, options)):
                self.assertTrue(open3d.io.write_point_cloud(str(self.folder / name), cloud, **options))
                has_normals = name in ("a.ply", "a.pcd", "a.xyzn")
                self.call(name, "out.npz", "--voxel-size", VOXEL_SIZE, *(["--with", "normal"] * has_normals))
                found = np.load(self.folder / "out.npz")
                order = np.lexsort(found["coords"].T[::-1])
                np.testing.assert_array_equal(found["coords"][order], wanted)
                if name not in ("a.xyz", "a.xyzn"):
                    rgb = found["colors"][order, :3].astype(float)
                    self.assertTrue(np.all(light((rgb - 0.55) / 255) < mean_light))
                    self.assertTrue(np.all(light((rgb + 0.55) / 255) > mean_light))
                if has_normals:
                    np.testing.assert_allclose(found["normals"][order], mean_normals, atol=0.01)
