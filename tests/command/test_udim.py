"""UDIM tiles."""
import zipfile

from gltf import CORNERS, arm, wall
from harness import BLUE, CUBE, GREEN, GREY, QUARTERS, RED, WHITE, png, read_svo
from jobs import JobTest
from test_large_textures import COLLADA

BLACK, YELLOW = (0, 0, 0), (255, 255, 0)


def squares(*uv_boxes):
    """A row of unit squares, each with the UVs from (u0, v0) to (u1, v1)."""
    text = "mtllib wall.mtl\nusemtl paint\n"
    for number, (u0, v0, u1, v1) in enumerate(uv_boxes):
        text += "".join(f"v {number + x} {y} 0\nvt {(u0, u1)[x]} {(v0, v1)[y]}\n" for x, y in CORNERS)
        text += "f -4/-4 -3/-3 -2/-2 -1/-1\n"
    return text


def whole(*tiles):
    return [((tile - 1001) % 10, (tile - 1001) // 10, (tile - 1001) % 10 + 1, (tile - 1001) // 10 + 1)
            for tile in tiles]


def across_two_tiles(made):
    made.attributes["TEXCOORD_0"] = made.accessor([(2 * x, 1 - y) for x, y in CORNERS])
    return made.paint("a.%3CUDIM%3E.png")


class Udim(JobTest):
    def setUp(self):
        super().setUp()
        for tile, colour, side in [(1001, RED, 1), (1002, BLUE, 64), (1011, GREEN, 5)]:
            self.write(f"a.{tile}.png", png([[colour] * side] * side))

    def seen(self, model, *options):
        self.errors = self.call(model, *options, "out.svo")[1]
        return read_svo(self.folder / "out.svo")

    def painted(self, statements, uv_boxes, height=1):
        """Voxelizes squares with this material and these UVs, and returns the bottom row's colours."""
        self.write("wall.mtl", f"newmtl paint\n{statements}\n")
        cells = self.seen(self.write("wall.obj", squares(*uv_boxes)), height)
        return [cells.get((x, 0, 0)) for x in range(height * len(uv_boxes))]

    def test_each_way_to_name_them(self):
        for name, colour in [("b_u1_v1", RED), ("b_u2_v1", BLUE), ("b_u1_v2", GREEN), ("c_u0_v0", RED),
                             ("c_u1_v0", BLUE), ("c_u0_v1", GREEN)]:
            self.write(f"{name}.png", png([[colour]]))
        for name in ["a.<UDIM>", "a.<udim>", "a.%(UDIM)d", "a.{UDIM}", "a.$UDIM", "a._MAPID_", "a.1001",
                     "C:\\1001\\A.<UDIM>", "b_<UVTILE>", "b<tile>", "b_u<U>_v<V>", "c_u<u>_v<v>"]:
            with self.subTest(name):
                self.assertEqual(self.painted(f"map_Kd {name}.png", whole(1011, 1001, 1002)),
                                 [GREEN, RED, BLUE])
                self.assertNotIn("warning", self.errors)

    def test_a_tile_is_upright_and_its_edges_do_not_wrap(self):
        self.write("a.1013.png", QUARTERS)
        self.painted("map_Kd a.<UDIM>.png", whole(1013), 8)
        self.assertEqual(read_svo(self.folder / "out.svo"), {
            (x, y, 0): [[BLUE, WHITE], [RED, GREEN]][y // 4][x // 4] for x in range(8) for y in range(8)})

    def test_a_face_on_a_border_belongs_to_the_tile_that_it_lies_in(self):
        boxes = [(0.9999, 0, 1, 1), (1, 0, 1.0001, 1), (0, 0, 1.0002, 1), (0.9998, 0, 2, 1), (0, 0, 0, 0),
                 (0, 1, 1, 1.0001), (1, 1, 1, 1)]
        self.assertEqual(self.painted("map_Kd a.<UDIM>.png", boxes), [RED, BLUE, RED, BLUE, RED, GREEN, RED])
        self.assertNotIn("warning", self.errors)

    def test_a_face_across_tiles_shows_each(self):
        self.write("a.1012.png", png([[WHITE]]))
        for name in ["a.<UDIM>.png", "a.1001.png"]:
            self.painted(f"map_Kd {name}", [(0, 0, 2, 2)], 4)
            self.assertEqual(read_svo(self.folder / "out.svo"), {
                (x, y, 0): [[RED, BLUE], [GREEN, WHITE]][y // 2][x // 2] for x in range(4) for y in range(4)})

    def test_missing_tiles_get_the_plain_colour_and_one_warning(self):
        boxes = whole(1001, 1003, 1002, 1025) + [(-1, 0, 0, 1)]
        for statement, colour in [("Kd 1 1 0", YELLOW), ("", GREY)]:
            self.assertEqual(self.painted(f"{statement}\nmap_Kd a.<UDIM>.png", boxes),
                             [RED, colour, BLUE, colour, colour])
            self.assertEqual(self.errors.count("warning"), 1)
            self.assertIn("a.<UDIM>.png is left out in tile 1003 and others", self.errors)
        self.assertEqual(self.painted("map_Kd a.1001.png", whole(1001, 1002, 1003)), [RED, BLUE, GREY])
        self.assertEqual(self.painted("map_Kd lost.<UDIM>.png", whole(1001)), [GREY])
        self.assertIn("left out in tile 1001", self.errors)
        self.assertEqual(self.painted("map_Kd a.<UDIM>.png", [(10, 0, 11, 1)]), [GREY])
        self.assertIn("beyond tiles 1001 to 2000", self.errors)

    def test_a_broken_tile_costs_only_itself(self):
        self.write("a.1002.png", (self.folder / "a.1002.png").read_bytes()[:-40])
        self.assertEqual(self.painted("map_Kd a.<UDIM>.png", whole(1001, 1002, 1011)), [RED, GREY, GREEN])
        self.assertEqual(self.errors.count("a.1002.png is left out"), 1)

    def test_an_ordinary_texture_numbered_1001_still_repeats(self):
        self.write("alone_1001.png", png([[RED]]))
        self.write("a.21001.png", png([[RED]]))
        self.write("a.21002.png", png([[BLUE]]))
        for name, boxes in [("alone_1001", whole(1001, 1002)), ("a.1001", [(0, 0, 4, 4), (-1, 0, 2, 1)]),
                            ("a.1001", whole(*range(1001, 1008))), ("a.1001", whole(1001, 1003)),
                            ("a.21001", whole(1001, 1002))]:
            with self.subTest((name, boxes)):
                self.assertEqual(self.painted(f"map_Kd {name}.png", boxes), [RED] * len(boxes))
                self.assertNotIn("warning", self.errors)
        self.write("wall.mtl", "newmtl paint\nmap_Kd a.1001.png\nnewmtl other\nmap_Kd a.1002.png\n")
        self.write("wall.obj", squares(*whole(1001, 1002)) + "usemtl other\nv 2 0 0\nv 3 0 0\nv 3 1 0\n"
                   "f -3/1 -2/2 -1/3\n")
        self.assertEqual(self.seen("wall.obj", 1), {(0, 0, 0): RED, (1, 0, 0): RED, (2, 0, 0): BLUE})

    def test_a_note_says_how_a_doubtful_1001_was_taken(self):
        self.painted("map_Kd a.1001.png", whole(1001, 1002))
        self.assertRegex(self.errors, "note: .*a.1001.png is taken for the first of several UDIM tiles")
        self.painted("map_Kd a.1001.png", whole(*range(1001, 1008)))
        self.assertRegex(self.errors, "note: .*a.1001.png repeats.*<UDIM>")
        for name, tiles in [("a.1001", [1001]), ("a.<UDIM>", [1001, 1002])]:
            self.painted(f"map_Kd {name}.png", whole(*tiles))
            self.assertNotIn("UDIM", self.errors)

    def test_masks_have_tiles_too(self):
        self.write("m.1001.png", png([[WHITE, BLACK]]))
        self.write("m.1002.png", png([[BLACK, WHITE]]))
        self.write("plain.png", png([[GREEN]]))
        for statements, colours in [("map_Kd a.<UDIM>.png\nmap_d m.<UDIM>.png", [RED, None, None, BLUE]),
                                    ("map_Kd a.1001.png\nmap_d m.1001.png", [RED, None, None, BLUE]),
                                    ("Kd 1 1 0\nmap_d m.<UDIM>.png", [YELLOW, None, None, YELLOW]),
                                    ("map_Kd plain.png\nmap_d m.<UDIM>.png", [GREEN, None, None, GREEN]),
                                    ("map_Kd -o 1 0 a.<UDIM>.png\nmap_d m.<UDIM>.png",
                                     [BLUE, None, None, GREY])]:
            with self.subTest(statements):
                self.assertEqual(self.painted(statements, whole(1001, 1002), 2), colours)

    def test_skins_morphs_and_instances(self):
        self.write("arm.gltf", across_two_tiles(arm()).text())
        cells = self.seen("arm.gltf", "--voxel-size", 0.125, "--animation", "bend", "--time", 1)
        self.assertEqual((cells[0, 4, 0], cells[14, 0, 0]), (RED, BLUE))
        self.assertEqual(self.bounds("arm.gltf", "--animation", "bend", "--time", 1), [0, 0, 0, 2, 1, 0])

        made = across_two_tiles(wall())
        made.primitive["targets"] = [{"POSITION": made.accessor([(2 * x, 0, 0) for x, _ in CORNERS])}]
        made["nodes"] = [{"mesh": 0, "weights": [0.5]},
                         {"mesh": 0, "weights": [1.5], "translation": [2, 0, 0]}]
        made["scenes"] = [{"nodes": [0, 1]}]
        self.assertEqual(self.seen(self.write("morph.gltf", made.text()), 1),
                         {(x, 0, 0): colour for x, colour in enumerate([RED, BLUE, RED, RED, BLUE, BLUE])})
        self.call("bake", "morph.gltf", "morph.vxb")
        self.assertEqual(self.seen("morph.vxb", 7), self.seen("morph.gltf", 7))

    def test_a_solid_stays_closed_where_its_faces_are_cut(self):
        self.write("a.1012.png", png([[WHITE]]))
        self.write("wall.mtl", "newmtl paint\nmap_Kd a.<UDIM>.png\n")
        text = "mtllib wall.mtl\nusemtl paint\n"
        for kind, *values in map(str.split, CUBE.splitlines()):
            if kind == "v":
                x, y, z = map(int, values)
                text += f"v {x} {y} {z}\nvt {0.1 + 1.1 * x + 0.6 * z} {0.2 + 1.3 * y + 0.3 * z}\n"
            else:
                text += "f " + " ".join(f"{value}/{value}" for value in values) + "\n"
        self.assertEqual(len(self.seen(self.write("box.obj", text), 8, "--solid=centres")), 512)
        self.assertNotIn("warning", self.errors)

    def test_collada_and_archives(self):
        self.write("wall.dae", COLLADA % ("a.&lt;UDIM&gt;.png", 2, 2))
        with zipfile.ZipFile(self.write("far/wall.zip", b""), "w") as archive:
            for name in ["wall.dae", "a.1001.png", "a.1002.png"]:
                archive.write(self.folder / name, name)
        for model in ["wall.dae", "far/wall.zip"]:
            self.assertEqual([colour[:3] for colour in self.row(model, 2)], [RED, BLUE])

    def test_a_batch_is_redone_when_a_tile_changes_or_appears(self):
        self.write("in/wall.obj", squares(*whole(1001, 1002)))
        self.write("in/wall.mtl", "newmtl paint\nmap_Kd a.1001.png\n")
        self.write("in/a.1001.png", png([[RED]]))
        for colour in [None, BLUE, GREEN]:
            if colour:
                self.write("in/a.1002.png", png([[colour] * (1 + colour.index(255))]))
            self.run_job(format="svo", height=1)
            self.assertEqual(read_svo(self.folder / "out/wall.svo")[1, 0, 0], colour or RED)

    def test_a_hundred_tiles(self):
        tiles = range(1001, 1101)
        for tile in tiles:
            self.write(f"many.{tile}.png", png([[(tile - 1000, 0, 0)]]))
        self.assertEqual(self.painted("map_Kd many.1001.png", whole(*tiles)),
                         [(tile - 1000, 0, 0) for tile in tiles])
