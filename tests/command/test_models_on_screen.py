"""The viewer's model pane, for point clouds and for models that were turned, padded or joined."""
import json
import math

from harness import CommandTest
from jobs import ball, site
from PIL import Image
from test_screenshots import FLAT, overlap


class ModelsOnScreen(CommandTest):
    def assert_lines_up(self, voxels, model, *options, least=0.85):
        pictures = []
        for mode in ("octree", "model"):
            _, errors = self.call(voxels, model, *FLAT, "--mode", mode, *options, "--screenshot", "out.png",
                                  program="viewer")
            self.assertEqual(errors, "")
            with Image.open(self.folder / "out.png") as picture:
                pictures.append(picture.convert("RGB"))
        self.assertGreater(overlap(*pictures), least)
        return pictures

    def test_a_cloud_is_drawn_where_its_voxels_are_in_its_own_colours(self):
        self.write("scan.xyz", "".join(
            f"{500000 + u / 50:.3f} {4000000 + v / 50:.3f} {math.sin(u / 40):.3f} 10 200 30\n"
            for u in range(200) for v in range(100)))
        for name in ("scan.svoz", "scan.svo"):
            self.call("scan.xyz", 48, name)
            _, points = self.assert_lines_up(name, "scan.xyz", least=0.8)
            self.assertEqual(set(points.getdata()), {(255, 0, 255), (10, 200, 30)})

    def test_a_rotated_tileset_on_the_globe_is_shown_in_its_own_space(self):
        self.write("in/site.glb", site())
        self.write("job.json", json.dumps({
            "source": "in", "destination": "out", "format": "tiles", "voxelSize": 0.1, "rotate": [0, 0, 30],
            "location": {"longitude": 2, "latitude": 48, "heading": 70}}))
        self.call("batch", "job.json")
        for name in ("out/tileset.json", "out/site.tiles/tileset.json"):
            self.assert_lines_up(name, "in/site.glb", "--rotate", "0,0,30")

    def test_the_scene_and_grid_options_are_the_commands(self):
        self.write("site.glb", site())
        self.write("ball.obj", ball((15, 9, 2), 4))
        options = "--add ball.obj --units m --skip Shed* --mirror x --rotate 0,20,10 --pad 3".split()
        for name in ("site.svoz", "site.svo"):
            self.call("site.glb", 100, name, *options)
            self.assert_lines_up(name, "site.glb", *options)
