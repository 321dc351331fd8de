"""A batch's ids and meshed tiles, as other people's readers see them."""
import json
import os
import subprocess

import meshio
import numpy as np
from jobs import JobTest, ball, room, site

READERS = os.environ["VOXELIZER_NODE_READERS"]


class JobReaders(JobTest):
    def in_node(self, script, *arguments):
        return json.loads(
            subprocess.run(["node", os.path.join(READERS, script), *map(str, arguments)], check=True,
                           capture_output=True, timeout=200).stdout)

    def test_ids_in_each_format_that_has_them(self):
        self.write("in/site.glb", site())
        self.write("keep.txt", "House\n\nTür")
        for extension in ("svoz", "npz", "ply", "glb"):
            self.run_job(format=extension, voxelSize=0.25, keepList="keep.txt")
        expected = {cell: own for cell, (_, own) in self.svoz("out/site.svoz").cells().items()}
        self.assertEqual(set(expected.values()), {1, 3})
        with np.load(self.folder / "out/site.npz") as arrays:
            self.assert_same_cells(dict(zip(map(tuple, arrays["coords"].tolist()), arrays["ids"].tolist())),
                                   expected)
        points = meshio.read(self.folder / "out/site.ply")
        cells = map(tuple, (points.points // 0.25).astype(int).tolist())
        self.assert_same_cells(dict(zip(cells, points.point_data["id"].tolist())), expected)
        self.call("convert", "out/site.svoz", "converted.ply")
        self.assertEqual((self.folder / "converted.ply").read_bytes(), self.results()["site.ply"])

        self.run_job(format="tiles", content="glb", voxelSize=0.25, tileSize=32, levels=1,
                     keepList="keep.txt")
        for path in [self.folder / "out/site.glb", *(tile.path for tile in self.tiles() if tile.level == 0)]:
            found = self.in_node("read.mjs", path)
            self.assertEqual([issue for issue in found["issues"] if issue["severity"] < 2], [])
            triangles = np.array(found["corners"]).reshape(-1, 3, 10)
            for weights in np.eye(3) * 0.997 + 0.001:
                inside = weights @ triangles[:, :, :3] - 0.1 * triangles[:, 0, 3:6]
                self.assertEqual([expected[tuple(cell)] for cell in (inside // 0.25).astype(int).tolist()],
                                 found["ids"][::3])

    def test_3d_tiles_renderer_refines_with_distance_and_every_box_encloses_its_content(self):
        self.write("in/a ball.obj", ball((100, 20, -50), 5))
        self.write("in/b/small.obj", ball((108, 24, -46), 1))
        self.run_job(format="tiles", content="glb", voxelSize=0.25, tileSize=8, subtreeSize=20)
        found = self.in_node("tiles.mjs", self.folder / "out/tileset.json", 500, 8, 1.2)
        self.assertEqual(found["errors"], [])
        self.assertTrue(-0.001 < found["overhang"] <= 0)
        far, middle, near = found["views"]
        self.assertEqual(sorted(far), [0, 3])
        self.assertEqual((max(middle), set(near)), (1, {0}))

    def test_3d_tiles_validator_finds_no_error(self):
        self.write("in/a ball.obj", ball((100, 20, -50), 5))
        self.write("in/b/small.obj", ball((108, 24, -46), 1))
        for content, remarks in (("svoz", ["WARNING EXTENSION_NOT_SUPPORTED"]), ("glb", [])):
            self.run_job(format="tiles", content=content, voxelSize=0.5, tileSize=8, subtreeSize=9,
                         units="cm")
            self.assertEqual(list(self.in_node("validate.mjs", self.folder / "out/tileset.json")), remarks)

    def test_cesium_reads_the_names_and_the_validator_accepts_a_located_tileset_with_ids(self):
        names = [f"wäll{number}" for number in range(1, 7)]
        self.write("in/room.obj", room(24))
        self.write("keep.txt", "\n".join(names))
        self.run_job(format="tiles", content="glb", voxelSize=1, tileSize=8, solid="enclosed",
                     keepList="keep.txt", location={"longitude": 2.3, "latitude": 48.9, "heading": 30})
        self.assertEqual([issue for issue in self.in_node("validate.mjs", self.folder / "out/tileset.json")
                          if not issue.startswith("INFO")], [])
        self.run_job(format="glb", voxelSize=1, keepList="keep.txt")
        rows, = self.in_node("cesium.mjs", self.folder / "out/room.glb")
        self.assertEqual(sorted(rows), [[i + 1, name] for i, name in enumerate(names)])

    def test_a_locations_transform_is_cesiums(self):
        self.write("in/a.obj", ball((0, 0, 0), 1))
        places = [(2.2945, 48.8584, 80, 30), (-122.4, 37.8, -20, -135), (151.2, -33.9, 0, 0),
                  (180, 89.5, 3000, 359)]
        frames = self.in_node("cesium.mjs", *(",".join(map(str, place)) for place in places))
        for place, frame in zip(places, frames):
            self.run_job(format="tiles", voxelSize=1,
                         location=dict(zip(("longitude", "latitude", "height", "heading"), place)))
            transform = self.tiles("out/a.tiles/tileset.json")[0].facts["transform"]
            np.testing.assert_allclose(transform, frame, rtol=0, atol=1e-6)
