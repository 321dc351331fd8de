"""Tilesets and objects' names in the viewer."""
import math

from desktop import WindowTest
from harness import GOLDEN
from jobs import JobTest, ball, boxes, site
from PIL import Image

OPTIONS = ["--flat", "--background", "ff00ff", "--size", "400x300"]
TILES = {"format": "tiles", "voxelSize": 0.125, "tileSize": 16, "subtreeSize": 20}


class TilesOnScreen(WindowTest, JobTest):
    def shoot(self, *arguments, flat=True):
        options = OPTIONS if flat else OPTIONS[1:]
        self.errors = self.call(*arguments, *options, "--screenshot", "out.png", program="viewer")[1]
        with Image.open(self.folder / "out.png") as picture:
            return list(picture.convert("RGB").getdata())

    def test_a_screenshot_is_that_of_one_file_and_a_small_budget_leaves_no_hole(self):
        self.write("in/ball.obj", ball((-3.1, 50.3, 7.7), 12))
        self.run_job(**TILES)
        self.call("in/ball.obj", "one.svoz", "--voxel-size", 0.125)
        expected = self.shoot("one.svoz", "--view", "z")
        found = self.shoot("out/tileset.json", "--view", "z")
        self.assertLess(sum(a != b for a, b in zip(found, expected)), 20)
        self.assertEqual(self.errors, "")
        coarse = self.shoot("out/tileset.json", "--view", "z", "--memory", "1M")
        self.assertIn("some are coarser", self.errors)
        self.assertNotEqual(coarse, found)
        self.assertFalse(any(a == (255, 0, 255) != b for a, b in zip(coarse, expected)))
        self.shoot("out/tileset.json", "in/ball.obj")
        self.assertEqual(self.errors, "")

    def test_a_tileset_in_metres_looks_the_same_and_lines_up_with_its_model(self):
        self.write("in/ball.obj", ball((-3.1, 50.3, 7.7), 6))
        self.run_job(**TILES, destination="bare")
        self.run_job(**TILES, units="cm")
        for model in ([], ["in/ball.obj"]):
            expected = self.shoot("bare/tileset.json", *model)
            found = self.shoot("out/tileset.json", *model, *["--units", "cm"] * len(model))
            self.assertLess(sum(a != b for a, b in zip(found, expected)), 20)
            self.assertEqual(self.errors, "")

    def add_channels_of_a_ball(self, path):
        """Gives the file's voxels normals that point away from the origin, and a glow on one side."""
        file = self.svoz(path)

        def normal(cell):
            centre = [start + (own + 0.5) * file.voxel_size for start, own in zip(file.origin, cell)]
            return tuple(round(127 * part / math.hypot(*centre)) for part in centre)
        file.add_channel("normal", normal)
        file.add_channel("emission", lambda cell: (200 * (normal(cell)[0] > 60), 0, 0))
        path.write_bytes(file.pack())

    def test_tiles_with_channels_look_like_one_file(self):
        self.write("in/ball.obj", ball((0, 0, 0), 4))
        self.run_job(**TILES)
        self.call("in/ball.obj", "one.svoz", "--voxel-size", 0.125)
        for path in self.folder.rglob("*.svoz"):
            self.add_channels_of_a_ball(path)
        for path in self.folder.rglob("tileset.json"):
            path.write_text(path.read_text().replace('"tileSize"', '"with":["normal","emission"],"tileSize"'))
        for channel in ("colour", "normal"):
            expected, found = (self.shoot(name, "--view", "z", "--channel", channel, flat=False)
                               for name in ("one.svoz", "out/tileset.json"))
            self.assertLess(sum(math.dist(a, b) > 3 for a, b in zip(found, expected)), 20)
        for channel in ("id", "metallic"):
            self.assert_refused(["out/tileset.json", "--channel", channel, "--screenshot", "out.png"], 2,
                                f"no channel {channel}, only colour, normal and emission", program="viewer")

    def test_both_golden_versions_look_the_same(self):
        first, second = (self.shoot(GOLDEN / f"job-v{version}/tiles/tileset.json") for version in (1, 2))
        self.assertGreater(len(set(first)), 1)
        self.assertLess(sum(a != b for a, b in zip(first, second)), 20)

    def test_a_master_over_two_jobs_shows_both(self):
        for name, x in (("a", 0), ("b", 9)):
            self.write(f"in/{name}.obj", boxes((name, (x, 0, 0), (x + 4, 4, 4))))
        self.run_job(**TILES, destination="one")
        self.run_job(**TILES, pattern="a.*")
        self.run_job(**{**TILES, "voxelSize": 0.25}, pattern="b.*")
        found, expected = (self.shoot(f"{name}/tileset.json") for name in ("out", "one"))
        self.assertLess(sum(a != b for a, b in zip(found, expected)), 20)
        self.run_job(**{**TILES, "voxelSize": 0.3}, pattern="b.*")
        self.assert_refused(["out/tileset.json", "--screenshot", "out.png"], 1, "unlike", program="viewer")

    def test_what_cannot_be_shown_is_refused(self):
        self.write("in/ball.obj", ball((0, 0, 0), 4))
        self.run_job(**TILES)
        self.run_job(**{**TILES, "voxelSize": 1, "content": "glb", "destination": "meshes"})
        self.write("out/loop.json",
                   (self.folder / "out/tileset.json").read_text().replace("ball.tiles/tileset", "loop"))
        self.write("out/ball.tiles/L0/0-0.svoz", "damaged")
        for name, words in [("meshes/tileset.json", "glb tiles"),
                            ("out/ball.tiles/subtree-0.json", "only a branch"),
                            ("out/loop.json", "linked to twice"),
                            ("out/tileset.json", "0-0.svoz#.* not a valid")]:
            self.assert_refused([name, "--screenshot", "out.png"], 1, words, program="viewer")

    def test_the_window_streams_and_names_the_object_under_the_cursor(self):
        self.write("in/site.glb", site())
        self.write("keep.txt", "House\n\nTür")
        self.run_job(voxelSize=0.125, keepList="keep.txt")
        voxels = self.run_job(**TILES, keepList="keep.txt")["sources"][0]["levels"][0]["voxels"]
        self.open("out/tileset.json", *OPTIONS, "--view", "z")
        self.until_titled(f"192x32x32, {voxels:,} voxels in 28 tiles - ")
        self.xdotool(f"mousemove --window {self.window} 200 150 click 1")
        self.until(lambda: self.printed("stdout").endswith(", 31  #c8c8c8  object 3: Tür\n"))
        self.xdotool("key bracketleft " * 5)
        self.until_titled(" in 1 tile - ")
        self.drop("out/site.svoz")
        self.until_titled("site.svoz: 192x32x32")
        self.xdotool(f"mousemove --window {self.window} 350 150 click 1")
        self.until(lambda: self.printed("stdout").endswith("object 1: House\n"))
        self.drop("out/tileset.json")
        self.until_titled("in 28 tiles - ")
        self.quit()
        self.assertEqual(self.printed("stderr"), "")
