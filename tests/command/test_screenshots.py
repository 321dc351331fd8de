"""The viewer without a display."""
import resource

from gltf import arm
from harness import CUBE, DEMO_MODEL, EARLIER, GOLDEN, WALL, CommandTest, parent, png, svo
from PIL import Image, ImageChops
from svoz import Svoz

MAGENTA = (255, 0, 255)
FLAT = ["--flat", "--background", "ff00ff", "--size", "320x240"]
WEDGE = "v 10 20 30\nv 18.3 20 30\nv 10 25.1 30\nv 10 20 33.2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def silhouette(picture):
    difference = ImageChops.difference(picture, Image.new("RGB", picture.size, MAGENTA))
    return {index for index, pixel in enumerate(difference.getdata()) if any(pixel)}


def overlap(a, b):
    return len(silhouette(a) & silhouette(b)) / len(silhouette(a) | silhouette(b))


class Screenshots(CommandTest):
    def shoot(self, *arguments, warns=False):
        output, errors = self.call(*arguments, "--screenshot", "out.png", program="viewer")
        self.assertEqual((output, bool(errors)), ("", warns), errors)
        self.errors = errors
        with Image.open(self.folder / "out.png") as picture:
            return picture.convert("RGB")

    def both(self, model, *options, octree="out.svo", **expectations):
        return [self.shoot(octree, model, *FLAT, "--mode", mode, *options, **expectations)
                for mode in ("octree", "model")]

    def test_a_cut_out_and_a_pose_show_in_the_model_as_in_the_voxels_baked_or_not(self):
        self.write("wall.obj", WALL)
        self.write("wall.mtl", "newmtl paint\nmap_Kd leaf.png\nmap_d leaf.png\n")
        self.write("leaf.png", png([[(0, 255, 0, 255 * (x == y)) for x in range(8)] for y in range(8)]))
        self.write("arm.gltf", arm().text())
        self.call("bake", "arm.gltf", "arm.vxb.gz")
        pose = ["--animation", "bend", "--time", 1]
        for model, options in [("wall.obj", []), ("wall.obj", ["--opaque"]), ("arm.vxb.gz", pose)]:
            with self.subTest(model):
                self.call(model, 64, "out.svo", *options)
                self.assertGreaterEqual(overlap(*self.both(model, "--view", "z", *options)), 0.9)

    def test_axis_views_show_the_stored_colours_the_right_way_round(self):
        cells = self.cells(DEMO_MODEL, 12)
        size = self.report("info", "out.svo")["size"]
        # For each view: the axis and sign that run rightwards and downwards in the picture.
        for axis, (across, sign_across), (down, sign_down) in [(0, (2, -1), (1, -1)), (1, (0, 1), (2, 1)),
                                                               (2, (0, 1), (1, -1))]:
            picture = self.shoot("out.svo", *FLAT, "--view", "xyz"[axis])
            self.assertLessEqual(set(picture.getdata()), {MAGENTA, *cells.values()})
            left, top, right, bottom = ImageChops.difference(
                picture, Image.new("RGB", picture.size, MAGENTA)).getbbox()
            self.assertTrue(0 < left and 0 < top < 20 and abs(left + right - 320) <= 1)
            far_to_near = sorted(cells, key=lambda cell: cell[axis])
            nearest = {(cell[across], cell[down]): cells[cell] for cell in far_to_near}
            side = (right - left) / size[across]
            for u in range(size[across]):
                for v in range(size[down]):
                    x = 160 + sign_across * (u + 0.5 - size[across] / 2) * side
                    y = 120 + sign_down * (v + 0.5 - size[down] / 2) * side
                    self.assertEqual(picture.getpixel((int(x), int(y))), nearest.get((u, v), MAGENTA))

    def test_octree_and_model_have_the_same_outline_and_colours_at_height_256(self):
        self.call(DEMO_MODEL, 256, "out.svo")
        for view in ("iso", "x", "y", "z"):
            with self.subTest(view):
                octree, model = self.both(DEMO_MODEL, "--view", view)
                self.assertGreaterEqual(overlap(octree, model), 0.95)
                difference = ImageChops.difference(octree, model).tobytes()
                self.assertLess(sum(difference) / 3 / len(silhouette(model)), 16)
                self.assertEqual(self.shoot("out.svo", *FLAT, "--view", view), octree)

    def test_the_model_is_aligned_for_every_kind_of_grid(self):
        self.write("wedge.obj", WEDGE)
        bounds = "--bounds 8,19,29,14,24,35"
        for made, told in {"128": "", "128 --fit longest": "", "128 --cube": "", "128 --up z": "",
                           "100 --up z": "--up z", "128 --pad 9": "--pad 9",
                           "128 --mirror x --rotate 10,40,0": "--mirror x --rotate 10,40,0",
                           "128 --fit height": "--fit height", "128 --cube --up z": "",
                           "--voxel-size 0.07": "--voxel-size 0.07", f"128 {bounds}": bounds,
                           "128 --cube --bounds 9,19,29,14,27,32": "--cube --bounds 9,19,29,14,27,32",
                           f"--voxel-size 0.05 {bounds}": f"--voxel-size 0.05 {bounds}"}.items():
            with self.subTest(made):
                self.call("wedge.obj", *made.split(), "out.svo")
                self.assertGreater(overlap(*self.both("wedge.obj", *told.split())), 0.92)

    def test_a_stored_placement_aligns_the_model_without_options(self):
        self.write("wedge.obj", WEDGE)
        for name in ("out.svoz", "out.vox", "out.binvox"):
            for made in ("--voxel-size 0.07", "100 --up z", "128 --cube --bounds 9,19,29,19,27,34"):
                with self.subTest(name, made=made):
                    self.call("wedge.obj", *made.split(), name)
                    self.assertGreater(overlap(*self.both("wedge.obj", octree=name)), 0.92)
        turn = ["--mirror", "z", "--rotate", "0,30,90"]
        self.call("wedge.obj", 128, "turned.svoz", "--pad", 5, *turn)
        self.assertGreater(overlap(*self.both("wedge.obj", *turn, octree="turned.svoz")), 0.92)
        self.write("moved.obj", WEDGE.replace("v 1", "v 2"))
        self.assertLess(overlap(*self.both("moved.obj", octree="out.svoz", warns=True)), 0.5)
        self.assertIn("not where that file places its voxels", self.errors)
        self.call("wedge.obj", 128, "out.svo", "--cube")
        self.call("convert", "out.svo", "unplaced.binvox")
        self.assertGreater(overlap(*self.both("wedge.obj", octree="unplaced.binvox")), 0.92)

    def test_a_file_larger_than_memory_is_shown_at_the_finest_level_that_fits(self):
        self.call(self.write("wedge.obj", WEDGE), 600, "out.svoz")
        pictures = self.both("wedge.obj", "--memory", "3M", octree="out.svoz", warns=True)
        self.assertRegex(self.errors, "^viewer: note: out.svoz: level 10 needs .* this is level 9 of 10\n$")
        self.assertGreater(overlap(*pictures), 0.95)

    def test_a_model_that_does_not_line_up_gets_a_warning_and_is_framed_whole(self):
        self.write("wedge.obj", WEDGE)
        self.write("out.svo", svo([2, 4, 2], [0x7F0000FF]))
        _, model = self.both("wedge.obj", warns=True)
        self.assertRegex(self.errors, "wedge.obj.*4x3x2.*2x4x2.*--voxel-size")
        self.assertTrue(all(0 < index % 320 < 319 and 0 < index // 320 < 239 for index in silhouette(model)))

    def test_the_voxels_decide_where_the_size_cannot(self):
        self.write("near.obj", "v 0 0 0\nv 1 0 0\nv 0 0.9 0\nv 0 0 0.9\n" + WEDGE[WEDGE.index("f"):])
        self.call("near.obj", 8, "out.svo", "--cube")
        self.assertEqual(self.both("near.obj"), self.both("near.obj", "--cube"))
        self.call(DEMO_MODEL, 64, "out.svo", "--bounds", "0,0,0,4,4,4")
        self.both(DEMO_MODEL, warns=True)
        self.assertIn("not where the voxels are", self.errors)

    def test_options_that_cannot_be_right_are_ignored_with_a_note(self):
        self.call("cube.obj", 4, "out.svo")
        self.assertEqual(self.both("cube.obj"), self.both("cube.obj", "--voxel-size", 1e-9, warns=True))
        self.assertIn("only without the grid options", self.errors)

    def test_a_flat_model_and_one_far_from_the_origin(self):
        self.write("flat.obj", "v 0 0 0\nv 3 0 0\nv 0 0 2\nf 1 2 3\n")
        self.write("far.obj", "v 4000000 0 0\nv 4000002 0 0\nv 4000000 1 1\nf 1 2 3\n")
        for model in ("flat.obj", "far.obj"):
            self.call(model, 200, "out.svo")
            self.assertGreater(overlap(*self.both(model, "--view", "y")), 0.95)

    def test_a_texture_wider_than_the_device_takes_is_shrunk(self):
        self.write("wide.png", png([[(255, 0, 0)] * 16384 + [(0, 0, 255)] * 16384]))
        self.write("wide.mtl", "newmtl wide\nmap_Kd wide.png\n")
        self.write("wide.obj", "mtllib wide.mtl\nusemtl wide\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
                               "vt 0 0\nvt 1 1\nf 1/1 2/2 3/2 4/1\n")
        self.call("wide.obj", 8, "out.svo")
        for picture in self.both("wide.obj", "--view", "z"):
            self.assertEqual([picture.getpixel((x, 120)) for x in (100, 220)], [(255, 0, 0), (0, 0, 255)])

    def test_the_default_is_side_by_side_and_lit(self):
        self.call("cube.obj", 4, "out.svo")
        picture = self.shoot("out.svo", "cube.obj")
        self.assertEqual((picture.size, picture.getpixel((640, 360))), ((1280, 720), (0x26, 0x2B, 0x33)))
        faces = [[picture.getpixel((x + left, y)) for x, y in ((320, 220), (220, 450), (420, 450))]
                 for left in (0, 640)]
        self.assertEqual((faces[0], len(set(faces[0]))), (faces[1], 3))

    def test_split_is_the_two_other_modes_and_overlay_half_of_each(self):
        self.call(DEMO_MODEL, 16, "out.svo")
        octree, model = self.both(DEMO_MODEL)
        split = self.shoot("out.svo", DEMO_MODEL, *FLAT, "--size", "640x240")
        self.assertEqual(split.crop((320, 0, 640, 240)), octree)
        self.assertGreater(overlap(split.crop((0, 0, 320, 240)), model), 0.999)
        overlay = self.shoot("out.svo", DEMO_MODEL, *FLAT, "--mode", "overlay")
        for half, alone in (((0, 0, 160, 240), model), ((160, 0, 320, 240), octree)):
            self.assertEqual(overlay.crop(half), alone.crop(half))

    def test_a_channel_shows_its_stored_values_and_one_that_is_lacking_is_refused(self):
        golden = GOLDEN / "channels-v1.svoz"
        stored = Svoz.parse(golden.read_bytes()).values("roughness")
        shown = set(self.shoot(golden, *FLAT, "--channel", "roughness").getdata()) - {MAGENTA}
        self.assertLessEqual(shown, {(value,) * 3 for value in stored.values()})
        self.assertGreater(len(shown), 1)
        self.write("all.svoz", golden.read_bytes())
        self.refused("all.svoz --channel id", 2, "no channel id, only colour, normal, .* and emission")

    def test_extreme_pictures_and_an_empty_tree(self):
        self.call("cube.obj", 4, "cube.svo")
        for size in ((1, 1), (3, 8192), (8192, 2)):
            self.assertEqual(self.shoot("cube.svo", "cube.obj", "--size", "%dx%d" % size).size, size)
        self.write("empty.svo", svo([5, 5, 5], []))
        self.assertEqual(set(self.shoot("empty.svo", *FLAT).getdata()), {MAGENTA})

    def refused(self, line, status, words, **options):
        earlier = self.write("out.png", EARLIER)
        self.assert_refused(line.split(), status, words, program="viewer", **options)
        self.assertEqual(earlier.read_bytes(), EARLIER)

    def test_a_bad_file_is_refused_before_any_driver_is_asked_for(self):
        without = {"__EGL_VENDOR_LIBRARY_FILENAMES": str(self.folder / "absent.json")}
        whole = svo([4, 4, 4], [parent(1)], [0x7F0000FF])
        for content, words in {whole[:-4]: "bad.svo.*truncated",
                               svo([4, 4, 4], [parent(0)]): "bad.svo.*cycle",
                               svo([4, 4, 4], [parent(9)]): "bad.svo.*out of range",
                               whole: "OpenGL 4.5.*install"}.items():
            self.write("bad.svo", content)
            self.refused("bad.svo --screenshot out.png", 1, words, env=without)

    def test_failures_are_named(self):
        self.call("cube.obj", 4, "cube.svo")
        self.write("folder.png/cube.obj", CUBE)
        for line, words in {"cube.svo": "no display.*--screenshot",
                            "absent.svo --screenshot out.png": "absent.svo",
                            "cube.svo absent.obj --screenshot out.png": "absent.obj",
                            "cube.svo --screenshot absent/out.png --size 8x8": "absent/out.png.*No such",
                            "cube.svo --screenshot folder.png --size 8x8": "folder.png.*regular"}.items():
            with self.subTest(line):
                self.refused(line, 1, words)
        self.refused("cube.svo --screenshot out.png", 1, "out.png.*too large",
                     env={"MESA_SHADER_CACHE_DISABLE": "true"},
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)))

    def test_a_link_to_the_picture_stays_a_link(self):
        self.call("cube.obj", 4, "cube.svo")
        target = self.write("pictures/cube.png", EARLIER)
        (self.folder / "out.png").symlink_to(target)
        self.shoot("cube.svo", *FLAT)
        self.assertTrue((self.folder / "out.png").is_symlink() and target.read_bytes().startswith(b"\x89PNG"))

    def test_a_link_to_a_picture_that_is_not_there_yet_stays_a_link(self):
        self.call("cube.obj", 4, "cube.svo")
        (self.folder / "out.png").symlink_to("later.png")
        self.shoot("cube.svo", *FLAT)
        self.assertTrue((self.folder / "out.png").is_symlink() and (self.folder / "later.png").is_file())

    def test_usage(self):
        self.assertIn("usage: viewer OCTREE", self.call("--help", program="viewer")[0])
        self.assertRegex(self.call("--version", program="viewer")[0], r"^viewer \d+\.\d+\.\d+\n$")
        for line, words in {"": "usage", "a.svo b.obj c.obj": "usage", "cube.obj out.svo": "not a voxel file",
                            "a.svo b.svo": "compare", "a.svo --mode model": "needs a MODEL",
                            "a.svo --mode both": "both", "a.svo --view top": "top", "a.svo --size 640": "640",
                            "a.svo --size 0x9": "0x9", "a.svo --size 9x8193": "8192",
                            "a.svo --background red": "red", "a.svo --background 0xffff": "0xffff",
                            "--screenshot out.svo cube.obj": r"\.png", "a.svo --fla": "viewer --help",
                            "a.svo --channel alpha": "colour, normal, .* and id, not 'alpha'",
                            "a.svo --cube --voxel-size 1": "--cube",
                            "a.svo --bounds 0,0,0,1,0,1": "minimum"}.items():
            with self.subTest(line):
                self.refused(line, 2, words)
