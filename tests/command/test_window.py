"""The viewer's real window, driven by xdotool under Xvfb."""
import itertools

from desktop import STATUS_HEIGHT, WindowTest
from harness import DEMO_MODEL, GOLDEN, parent, svo
from PIL import Image, ImageChops

BLACK, GREY = (0, 0, 0), (200, 200, 200)
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
OPTIONS = ["--flat", "--background", "000000", "--size", "960x400"]


def leaf(colour):
    return int.from_bytes(bytes([*colour, 127]), "little")


# Red at the origin, green along x, and along z a block of blue and red.
BLOCKS = svo([4, 4, 4], [leaf(RED), leaf(GREEN), 0, 0, parent(1)], [leaf(BLUE)] * 4 + [leaf(RED)] * 4)


class Window(WindowTest):
    def setUp(self):
        super().setUp()
        self.write("blocks.svo", BLOCKS)

    def headless(self, *arguments):
        self.call(*OPTIONS, *arguments, "--screenshot", "expected.png", program="viewer")
        with Image.open(self.folder / "expected.png") as picture:
            return picture.crop((0, 0, picture.width, picture.height - STATUS_HEIGHT))

    def until_showing(self, *arguments):
        expected = self.headless(*arguments)
        self.until(lambda: self.picture().tobytes() == expected.tobytes())

    def box_after(self, commands):
        """Returns the box around all that is not background, after these commands on a fresh view along z."""
        self.xdotool("mousemove 480 200 key 3")
        self.until_showing("blocks.svo", "--view", "z")
        before = self.picture().getbbox()
        self.xdotool(commands)
        self.until(lambda: self.picture().getbbox() != before)
        self.until_idle()
        return [now - then for now, then in zip(self.picture().getbbox(), before)]

    def test_keys_choose_views_and_modes(self):
        self.call(DEMO_MODEL, 24, "out.svo")
        files = ["out.svo", DEMO_MODEL]
        self.open(*files, *OPTIONS)
        for keys, options in [("1", "--view x"), ("2", "--view y"), ("3", "--view z"), ("0", ""),
                              ("F1", "--mode octree"), ("F1 F2", "--mode model"), ("F2", "")]:
            self.xdotool(f"key {keys}")
            self.until_showing(*files, *options.split())
        for key in ("F3", "h", "f"):
            plain = self.picture()
            self.xdotool(f"key {key}")
            self.until(lambda: ImageChops.difference(self.picture(), plain).getbbox())
            self.xdotool(f"key {key}")
            self.until_showing(*files)
        self.quit()
        self.assertEqual(self.printed("stderr"), "")

    def test_the_mouse_orbits_pans_and_zooms(self):
        self.open("blocks.svo", *OPTIONS)
        self.assertEqual(self.box_after("mousedown 3 mousemove 530 170 mouseup 3")[:3], [50, -30, 50])
        left, top, right, _ = self.box_after("click 4")
        self.assertTrue(left < -20 and right > 20 and top == 0)
        self.box_after("mousedown 1 mousemove 323 200 mouseup 1")
        self.assertEqual(self.colours(), {BLACK, RED, GREEN, BLUE})
        self.assertEqual(self.picture().getpixel((550, 300)), GREEN)
        self.box_after("mousedown 1 mousemove 480 357 mouseup 1")
        from_above = self.picture()
        self.assertEqual([from_above.getpixel(place) for place in ((420, 240), (550, 130))], [BLUE, GREEN])
        self.quit()

    def test_flying(self):
        self.open("blocks.svo", *OPTIONS)

        def box_after(keys):
            self.xdotool("key 0")
            self.until_showing("blocks.svo")
            before = self.picture().getbbox()
            self.xdotool(f"key --delay 0 {keys}")
            self.until(lambda: self.picture().getbbox() != before)
            self.until_idle()
            return [now - then for now, then in zip(self.picture().getbbox() or (0, 0, 0, 0), before)]

        for key, signs in {"a": "+.+.", "d": "-.-.", "w": "-.+.", "s": "+.-.", "space": ".+..",
                           "Shift_L": ".-.."}.items():
            moves = box_after(key)
            for sign, move in zip(signs, moves):
                self.assertTrue(sign == "." or int(sign + "1") * move > 0, (key, moves))
        self.assertGreater(box_after("ctrl+a")[0], 25)
        self.xdotool("key 0 mousemove 480 200 keydown s")
        self.until(lambda: self.picture().getbbox()[1] > 60)
        self.xdotool("mousedown 1 mousemove 320 200 mouseup 1")
        # An orbit would keep it in the middle.
        self.until(lambda: not self.picture().crop((0, 0, 500, 360)).getbbox())
        self.xdotool("keyup s")
        self.quit()

    def test_levels_the_cut_and_the_cell_under_the_cursor(self):
        self.open("blocks.svo", *OPTIONS, "--view", "z")
        self.until_titled("blocks.svo: 4x4x4, 24 voxels")
        corner = (700, 368, 960, 400)
        hint = self.whole_window().crop(corner)
        self.xdotool("mousemove 350 340")
        self.until(lambda: self.whole_window().crop(corner).tobytes() != hint.tobytes())
        self.xdotool("click 1 key bracketleft")
        self.until_titled("2x2x2, 3 voxels, level 1 of 2")
        self.until(lambda: self.colours() == {BLACK, GREEN, (188, 0, 188)})
        self.xdotool("click 1 key bracketleft bracketright bracketright c c c")
        self.until_titled("24 voxels, cut at z = 2")
        self.xdotool("key Up")
        self.until(lambda: self.colours() == {BLACK, GREEN, BLUE})
        self.xdotool("click 1 key ctrl+Down ctrl+Down")
        self.until_titled("cut at z = 0")
        self.xdotool("key c")
        self.until_showing("blocks.svo", "--view", "z")
        self.xdotool("key F2 click 1")
        self.quit()
        self.assertEqual(self.printed("stdout").splitlines(),
                         ["cell 0, 0, 3  #ff0000", "cell 0, 0, 1  #bc00bc", "cell 0, 0, 2  #0000ff"])

    def test_a_key_steps_through_the_channels_and_a_click_prints_them(self):
        golden = GOLDEN / "channels-v1.svoz"
        self.open(golden, *OPTIONS)
        for name in ("normal", "metallic", "roughness", "emission", "colour", "normal"):
            self.xdotool("key n")
            self.until_titled(f"showing {name}")
        self.until_showing(golden, "--channel", "normal")
        self.xdotool("mousemove 480 250 click 1")
        self.until(lambda: self.printed("stdout").endswith("\n"))
        self.assertRegex(self.printed("stdout"),
                         r"  normal \S+, \S+, \S+  metallic \d+/255  roughness \d+/255  emission #\w{6}\n")
        self.drop("blocks.svo")
        self.until(lambda: "blocks.svo has no channel normal" in self.printed("stderr"))
        self.until_titled("blocks.svo: 4x4x4, 24 voxels - ")
        self.quit()

    def test_stepping_to_the_distance_shows_its_slice_and_a_click_prints_its_value(self):
        self.call("cube.obj", 10, "field.svoz", "--with", "distance")
        self.open("field.svoz", *OPTIONS, "--view", "z")
        self.xdotool("key n")
        self.until_titled("cut at z = 8, showing distance, lines 0.1 apart")
        self.until_showing("field.svoz", "--view", "z", "--channel", "distance")
        self.xdotool("mousemove 485 195 click 1 key Up Up Up Up")
        self.until_titled("cut at z = 12")
        self.xdotool("click 1")
        self.until(lambda: self.printed("stdout").count("\n") == 2)
        self.assertEqual(self.printed("stdout"),
                         "cell 8, 8, 7  distance beyond -0.3\ncell 8, 8, 11  #c8c8c8  distance -0.15\n")
        self.xdotool("key bracketleft bracketleft")
        self.until_titled("level 2 of 4")
        self.assertEqual(self.printed("stderr"), "")
        self.quit()

    def test_the_wipe_is_dragged(self):
        self.write("red.svo", svo([2, 2, 2], [leaf(RED)] * 8))
        self.open("red.svo", "cube.obj", *OPTIONS, "--view", "z")

        def row():
            return [self.picture().getpixel((x, 100)) for x in (350, 450, 550)]

        self.xdotool("key Tab")
        self.until(lambda: row() == [GREY, GREY, RED])
        self.xdotool("mousemove 483 200 mousedown 1 mousemove 400 200 mouseup 1")
        self.until(lambda: row() == [GREY, RED, RED])
        self.quit()

    def test_a_file_that_changes_is_reloaded_unless_it_is_broken(self):
        self.open("blocks.svo", *OPTIONS)
        self.write("blocks.svo", BLOCKS[:-4])
        self.until(lambda: "truncated" in self.printed("stderr"))
        self.until_idle()
        self.assertLessEqual({RED, GREEN, BLUE}, self.colours())
        self.call("cube.obj", 8, "blocks.svo")
        self.until_showing("blocks.svo")
        self.drop("cube.obj")
        self.until_showing("blocks.svo", "cube.obj")
        self.write("cube.obj", "v 0 0 0\nv 9 0 1\nv 0 4 0\nf 1 2 3\n")
        self.until(lambda: "does not line up" in self.printed("stderr"))
        self.xdotool("key 0")
        self.until_showing("blocks.svo", "cube.obj")
        self.quit()
        self.assertEqual(self.printed("stderr").count("error"), 1)

    def test_a_reload_at_another_height_keeps_the_camera_and_the_level(self):
        self.call("cube.obj", 8, "out.svo")
        self.open("out.svo", *OPTIONS)
        self.xdotool("mousemove 300 200 click --repeat 3 5 key bracketleft")
        self.until_titled("level 2 of 3")
        self.until_idle()
        before = self.picture().getbbox()
        self.call("cube.obj", 32, "out.svo")
        self.until_titled("level 2 of 5")
        self.until_idle()
        self.assertEqual(self.picture().getbbox(), before)
        self.quit()

    def test_dropped_files_are_opened(self):
        self.call(DEMO_MODEL, 16, "d\u00e9mo one.svo")
        self.write("br\u00f6ken.svo", b"\x01")
        self.call("cube.obj", "cube.svo", "--voxel-size", 0.3)
        self.open("cube.svo", "cube.obj", *OPTIONS, "--voxel-size", 0.3)
        self.drop("br\u00f6ken.svo")
        self.until(lambda: "ken.svo is not a valid" in self.printed("stderr"))
        self.drop("d\u00e9mo one.svo")
        self.until_showing("d\u00e9mo one.svo")
        self.drop(DEMO_MODEL, "d\u00e9mo one.svo")
        self.until(lambda: "only without the grid options" in self.printed("stderr"))
        self.xdotool("key 0")
        self.until_showing("d\u00e9mo one.svo", DEMO_MODEL)
        self.quit()

    def test_the_screenshot_key_never_overwrites(self):
        self.write("screenshot-001.png", "mine")
        self.open("blocks.svo", *OPTIONS)
        self.xdotool("keydown p sleep 1.2 keyup p")
        self.until(lambda: "screenshot-002.png" in self.printed("stderr"))
        self.headless("blocks.svo")
        self.assertEqual([(self.folder / f"screenshot-00{number}.png").read_bytes() for number in (1, 2)],
                         [b"mine", (self.folder / "expected.png").read_bytes()])
        self.quit()
        self.assertEqual(self.printed("stderr").count("saved"), 1)

    def test_resizing(self):
        self.open("blocks.svo", *OPTIONS)
        for width, height in ((1200, 700), (1000, 200)):
            self.xdotool(f"windowsize {self.window} {width} {height}")
            self.until_showing("blocks.svo", "--size", f"{width}x{height}")
        self.xdotool(f"key h windowsize {self.window} 1 1")
        self.until_idle()
        self.xdotool("key Escape")
        self.quit()

    def test_a_dense_screen_gets_more_pixels_and_larger_text(self):
        self.set_dots_per_inch(144)
        self.open("blocks.svo", *OPTIONS, "--size", "920x400", "--view", "z")
        self.until(lambda: self.whole_window().size == (1380, 600))
        self.until_idle()
        column = [self.whole_window().getpixel((0, y)) for y in (551, 552)]
        self.assertTrue(column[0] == BLACK != column[1], column)
        self.xdotool("mousemove 900 400 click 1")
        self.until(lambda: self.printed("stdout") == "cell 3, 1, 1  #00ff00\n")
        self.quit()

    def test_a_slow_renderer_moves_at_a_lower_resolution_and_then_rests(self):
        self.call(DEMO_MODEL, 128, "out.svo")
        self.open("out.svo", "--background", "000000", "--size", "1380x980")
        columns = itertools.cycle((702, 700))

        def repeats_rows():
            rows = self.picture().crop((600, 600, 800, 700))
            return any(rows.crop((0, y, 200, y + 1)) == rows.crop((0, y + 1, 200, y + 2)) for y in range(99))

        def moves_coarsely():
            self.xdotool(f"mousemove {next(columns)} 500")
            return repeats_rows()

        self.assertFalse(repeats_rows())
        self.xdotool("mousemove 700 500 mousedown 3")
        self.until(moves_coarsely)
        self.until_idle()
        self.assertFalse(repeats_rows())
        self.quit()
