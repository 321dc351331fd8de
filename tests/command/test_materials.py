"""Finding textures, their options, and alpha outside glTF."""
import os

from harness import BLUE, GREEN, QUARTERS, RED, UPRIGHT, WALL, WHITE, CommandTest, png

BLACK = (0, 0, 0)
R, G, B = ((*colour, 127) for colour in (RED, GREEN, BLUE))


class Materials(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("wall.obj", WALL)
        self.write("halves.png", png([[RED, BLUE]]))
        self.write("leaf.png", png([[(*GREEN, 128), (*BLACK, 127)]]))
        self.write("opacity.png", png([[WHITE, WHITE, BLACK, WHITE]]))

    def painted(self, statements, *options, width=4):
        self.write("wall.mtl", f"newmtl paint\n{statements}\n")
        return self.row("wall.obj", width, *options)

    def test_a_texture_is_found_where_a_person_would_look(self):
        places = [("in/a.png", "a.png \t"), ("maps/b.png", "..\\maps\\b.png"), ("in/c.png", "C:\\art\\c.png"),
                  ("in/d d.png", '"d d.png"'), ("in/e e.png", "e%20e.png"), ("in/f%20f.png", "f%20f.png"),
                  ("in/Maps/Größe É.PNG", "maps/größe é.png"), ("in/Textures/g.png", "/home/artist/g.png"),
                  ("textures/h.png", "h.png"), ("in/wood/i.png", "file:///D:/old/wood/i.png"),
                  ("far away/j.png", "lost/j.png"), ("in/7", "-s 1 1 7"), ("in/k.png", "k.png -bm 1"),
                  ("in/l.png", "l.png #diffuse"), ("in/m #2.png", "m #2.png")]
        self.write("in/wall.obj", WALL)
        for place, _ in places:
            self.write(place, QUARTERS)
        for _, name in places:
            with self.subTest(name):
                self.write("in/wall.mtl", f"newmtl paint\nKd 0 0 0\nmap_Kd {name}\n")
                self.assertEqual(self.cells("in/wall.obj", 2, "--texture-dir", "far away"), UPRIGHT)
        self.assert_refused(["wall.obj", 2, "out.svo", "--texture-dir", "nowhere"], 1, "folder nowhere")

    def test_the_stated_place_and_spelling_win(self):
        self.write("wall.obj", WALL.replace("wall.mtl", "paints/wall.mtl"))
        self.write("paints/wall.mtl", "newmtl paint\nmap_Kd a.png\n")
        for rival in ("a.png", "paints/A.png", "more/a.png"):
            self.write(rival, png([[RED]]))
        self.write("paints/a.png", png([[BLUE]]))
        self.assertEqual(self.row("wall.obj", 1, "--texture-dir", "more"), [B])

    def test_each_lost_or_broken_texture_is_named_once_and_the_diffuse_colour_stands_in(self):
        self.write("no header.png", QUARTERS[:12])
        self.write("no body.png", QUARTERS[:45])
        os.mkfifo(self.folder / "pipe.png")
        names = ["gone.png", "no header.png", "no body.png", "pipe.png", "halves.png"] * 2
        self.write("a.mtl", "".join(f"newmtl {i}\nKd 0 1 0\nmap_Kd {name}\n" for i, name in enumerate(names)))
        self.write("a.obj", "mtllib a.mtl\nvt 0.2 0\n" + "".join(
            f"usemtl {x}\nv {x} 0 0\nv {x + 1} 0 0\nv {x} 1 0\nf -3/1 -2/1 -1/1\n" for x in range(10)))
        self.assertEqual(self.cells("a.obj", 1), {(x, 0, 0): RED if x % 5 == 4 else GREEN for x in range(10)})
        warnings = self.report("info", "a.obj")["warnings"]
        self.assertEqual([sum(name in warning for warning in warnings) for name in names[:5]],
                         [1, 1, 1, 1, 0])

    def test_hundreds_of_textures_of_odd_sizes_each_reach_their_own_faces(self):
        colours = {x: (x % 256, x // 2, 9) for x in range(300)}
        for x, colour in colours.items():
            self.write(f"{x}.png", png([[colour] * (1 + x % 7)] * (1 + x % 5)))
        self.write("a.mtl", "".join(f"newmtl {x}\nmap_Kd {x}.PNG\n" for x in colours))
        self.write("a.obj", "mtllib a.mtl\nvt 0 0\nvt 1 0\nvt 0 1\n" + "".join(
            f"usemtl {x}\nv {x} 0 0\nv {x + 1} 0 0\nv {x} 1 0\nf -3/1 -2/2 -1/3\n" for x in colours))
        self.assertEqual(self.cells("a.obj", 1), {(x, 0, 0): colour for x, colour in colours.items()})

    def test_a_texture_past_the_limit_is_refused(self):
        self.write("wide.png", png([[RED] * 32769]))
        self.write("wall.mtl", "newmtl paint\nmap_Kd wide.png\n")
        self.assert_refused(["wall.obj", 2, "out.svo"], 1, "wide.png.*32,768")

    def test_map_options_hold(self):
        for options, row in {"-s 2 1 1": [R, B, R, B], "-s 2": [R, B, R, B], "-o 0.25 0": [R, B, B, R],
                             "-clamp on -s 2 1 -o -0.5": [R, R, B, B], "-clamp off -s -1 1": [B, B, R, R],
                             "-blendu on -bm 0.2 -t 0 0 0 -texres 512": [R, R, B, B],
                             "-mm 0.2 0": [(51, 51, 51, 127)] * 4}.items():
            self.assertEqual(self.painted(f"map_Kd {options} halves.png"), row, options)
        self.write("quarters.png", QUARTERS)
        self.assertEqual(self.painted("map_Kd -o 0 0.5 quarters.png", width=2), [R, G])

    def test_opacity_becomes_alpha(self):
        for statements, alpha in {"d 0.5": 64, "Tr 0.75": 32, "d 1\nTr 1": 127, "Tr 0.9\nd -halo 0.5": 64,
                                  "d 0": 127, "Tr 1": 127, "d 0.0001": 1}.items():
            self.assertEqual(self.painted(f"Kd 0 0 1\n{statements}", width=2), [(*BLUE, alpha)] * 2,
                             statements)
        self.assertEqual(self.painted("Kd 0 0 1\nd 0.5", "--opaque", width=2), [B, B])

    def test_a_colour_textures_alpha_is_a_cut_out_with_a_note(self):
        self.assertEqual(self.painted("map_Kd leaf.png"), [G, G, None, None])
        self.assertRegex(self.call("info", "wall.obj")[1], "note: .*leaf.png.*--opaque")
        self.assertEqual(self.painted("map_Kd leaf.png\nd 0.5", width=2), [(*GREEN, 64), None])
        self.assertEqual(self.painted("map_Kd leaf.png", "--opaque", width=2), [G, (*BLACK, 127)])
        self.assertEqual(self.call("info", "wall.obj", "--opaque")[1], "")

    def test_an_opacity_map_is_a_cut_out(self):
        for statements, row in {"Kd 0 1 0\nmap_d opacity.png": [G, G, None, G],
                                "Kd 0 0 1\nmap_d leaf.png": [B, B, None, None],
                                "Kd 0 0 1\nmap_d -imfchan b halves.png": [None, None, B, B],
                                "map_Kd halves.png\nmap_d opacity.png": [R, R, None, B],
                                "map_Kd -s 2 1 halves.png\nmap_d opacity.png": [R, B, None, B],
                                "map_Kd halves.png\nmap_d -o 0.5 opacity.png": [None, R, B, B],
                                "map_Kd halves.png\nmap_d halves.png": [R, R, B, B],
                                "map_Kd leaf.png\nmap_d -o 0.5 opacity.png": [None, G, None, None]}.items():
            self.assertEqual(self.painted(statements), row, statements)
        self.assertEqual(self.painted("map_Kd halves.png\nmap_d opacity.png", "--opaque"), [R, R, B, B])

    def test_what_a_fine_opacity_map_cuts_away_adds_no_colour(self):
        self.write("stripes.png", png([[GREEN, BLACK, RED, BLACK] * 64] * 256))
        self.write("comb.png", png([[WHITE, BLACK, BLACK, BLACK] * 64] * 256))
        self.assertEqual(self.painted("map_Kd stripes.png\nmap_d comb.png"), [G] * 4)

    def test_a_stretched_fence_has_no_holes(self):
        self.write("fence.png", png([[(*GREEN, 255 * (x < 8)) for x in range(64)]] * 64))
        for scale in ("31 1", "23.3 0.2", "100 0"):
            self.assertEqual(self.painted(f"map_Kd -s {scale} fence.png", width=16), [G] * 16, scale)

    def test_a_wide_image_and_a_tall_opacity_map_stay_apart(self):
        self.write("wide.png", png([[RED] * 32768]))
        self.write("tall.png", png([[WHITE]] * 32768))
        self.assertEqual(self.painted("map_Kd wide.png\nmap_d tall.png"), [R] * 4)
        self.assertEqual(len(self.report("info", "wall.obj")["textures"]), 2)

    def test_a_model_that_is_all_cut_away_offers_opaque(self):
        self.write("clear.png", png([[(*RED, 0)]]))
        self.write("wall.mtl", "newmtl paint\nmap_Kd clear.png\n")
        self.assert_refused(["wall.obj", 2, "out.svo"], 1, "error: .*empty.*--opaque")
