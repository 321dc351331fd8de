"""OBJ and MTL files as people and exporters save them."""
import re

from harness import BLUE, CUBE, GREEN, GREY, QUARTERS, RED, UPRIGHT, WALL, WHITE, CommandTest, png

CLEAN = "mtllib wall.mtl\nusemtl paint\n" + re.sub(r"(?m)^v .*", lambda line: line[0].replace("1", "0.5"),
                                                   CUBE)
LIBRARY = "newmtl paint\nKd 0.2 0.4 0.8\nd 0.5\n"
RESAVED = {
    "mark": lambda text: "\ufeff" + text,
    "marks of joined files": lambda text: text.replace("\n", "\n\ufeff"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(" ", "\t "),
    "indented": lambda text: "  " + text.replace("\n", " \t\n\n  "),
    "bare points": lambda text: text.replace("0.5", "+.5"),
    "exponents": lambda text: text.replace("0.5", "5.0E-01"),
    "many digits": lambda text: text.replace("0.5", "000.5" + "0" * 40),
    "decimal commas": lambda text: text.replace(" 0.", " 0,"),
    "comments": lambda text: "# C:\\models\\\n" + text.replace("\n", " # 1 2 3\n"),
    "continued": lambda text: re.sub(r"(?m)^((?:v|f|Kd) \S+) ", "\\1 \\\\\r\n", text),
    "no last newline": str.rstrip,
    "terminator": lambda text: text + "\0",
    "ZBrush's end": lambda text: text + "\n\0\n",
    "ZBrush's end on Windows": lambda text: (text + "\0\n").replace("\n", "\r\n"),
    "filled with zeros": lambda text: text + "\0" * 4096,
    "filled as CP/M does": lambda text: text.rstrip() + "\x1a" * 100,
    "tight comments": lambda text: text.replace("usemtl paint", "usemtl paint #blue"),
    "DOS end": lambda text: text + "\x1a",
    "capitals": lambda text: re.sub(r"(?m)^\w+", lambda word: word[0].upper(), text),
    "UTF-16": lambda text: text.encode("utf-16"),
    "big-endian UTF-16": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}


def strip(count, face):
    """A row of unit squares, over several of the reader's chunks, with its vertices among its faces."""
    lines = ["v 0 0 0", "v 0 1 0"]
    for x in range(1, count + 1):
        lines += [f"v {x}.000000 0.000000 0.000000", f"v {x}.000000 1.000000 0.000000", face(x)]
    return "\n".join(lines) + "\n"


class Obj(CommandTest):
    def result(self, model, library=LIBRARY):
        self.write("wall.mtl", library)
        self.assertEqual(self.call(self.write("a.OBJ", model), 4, "out.svo")[1], "")
        return (self.folder / "out.svo").read_bytes()

    def test_any_way_of_saving_gives_the_clean_result(self):
        clean = self.result(CLEAN)
        self.assertEqual(set(self.cells("a.OBJ", 4, channels=4).values()), {(51, 102, 204, 64)})
        for name, resave in RESAVED.items():
            with self.subTest(name):
                self.assertEqual(self.result(resave(CLEAN), resave(LIBRARY)), clean)

    def test_any_form_of_a_face_gives_the_same_result(self):
        clean = self.result(CLEAN)
        extras = "vt 0 0\nvn 0 0 1\nl 1 2 \\\n 3 4\np 1\ns off\nf 1 2\n"
        for form in ("{}/1", "{}//1", "{}/1/1", "{}/-1/-1", "{}/0/0", "{}//", "+{}"):
            with self.subTest(form):
                faces = re.sub(r"(?m)^f .*", lambda line: re.sub(r"\d", lambda i: form.format(i[0]), line[0]),
                               CLEAN)
                self.assertEqual(self.result(extras + faces), clean)

    def test_zeros_within_a_file_or_in_place_of_its_end_are_refused(self):
        for text, words in ((CUBE + "\0\nf 1 2 3\n", "line 15.*zero byte"),
                            (CUBE + "\0" * 4097, "line 15.*interrupted download"),
                            (CUBE[:-3] + "\0" * 100, "line 14.*interrupted download")):
            self.assert_unreadable("a.obj", text, words)
        self.write("wall.mtl", LIBRARY + "\0" * 4097)
        self.assert_unreadable("a.obj", WALL, "wall.mtl: line 4.*interrupted download")

    def test_a_bad_normal_costs_only_itself(self):
        normals = "vn 0 0 1\nvn 1 0 0\nvn nan 1 0\nvn 0 1\nvn up\n"
        square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n" + normals + "f 1//1 2//1 3//1\nf 1//2 3//1 4//{}\n"
        clean = self.result(square.format(1))
        for index, warnings in {"9": 1, "-9": 1, "4294967297": 1, "nan": 1, "1.5": 1, "0": 0, "": 0, "3": 0,
                                "4": 0, "5": 0}.items():
            with self.subTest(index):
                self.assertEqual(self.result(square.format(index)), clean)
                facts = self.report("info", "a.OBJ")
                self.assertEqual(facts["vertices"], 5)  # the first still has two normals
                self.assertEqual(["line 11, at '4//" in text for text in facts["warnings"]],
                                 [True] * warnings)
        self.assert_unreadable("a.obj", square.format("12//1"), "line 11.*whole numbers")

    def test_chunks_agree_on_relative_indices_materials_and_line_numbers(self):
        self.write("wall.mtl", "newmtl 0\nKd 1 0 0\nnewmtl 1\nKd 0 0 1\n")
        count = 30000
        forms = [lambda x: "f -4 -2 -1 -3", lambda x: "f -4 -2 \\\n-1 -3",
                 lambda x: f"f {2 * x - 1} {2 * x + 1} {2 * x + 2}\nf {2 * x - 1} {2 * x + 2} {2 * x}"]
        for form in forms:
            text = "mtllib wall.mtl\n" + strip(
                count, lambda x: f"usemtl {x // 7000 % 2}\n" * (x % 7000 < 2) + form(x))
            self.assertEqual(self.cells(self.write("a.obj", text), 1),
                             {(x - 1, 0, 0): (RED, BLUE)[x // 7000 % 2] for x in range(1, count + 1)})
        self.assert_unreadable("a.obj", text + "f 1 2 99999\n", f"line {text.count(chr(10)) + 1}, at '99999'")

    def test_map_coordinates_keep_their_digits_despite_a_stray_vertex(self):
        moved = re.sub(r"(?m)^v (\d) (\d) (\d)", lambda v: f"v 615850.{1 + 7 * int(v[1])} "
                       f"5846925.{1 + 7 * int(v[2])} 758.{1 + 7 * int(v[3])}", CUBE)
        found = self.report(self.write("a.obj", moved + "v 0 0 0\n"), 100, "out.svo")
        self.assertEqual((found["size"], found["voxels"], found["warnings"]), ([100] * 3, 100**3 - 98**3, []))
        self.assertAlmostEqual(found["origin"][1], 5846925.1, 6)

    def test_a_concave_polygon_covers_only_itself_and_keeps_its_uvs(self):
        self.write("wall.mtl", "newmtl paint\nmap_Kd q.png\n")
        self.write("q.png", QUARTERS)
        corners = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)]
        self.write(
            "a.obj", "mtllib wall.mtl\nusemtl paint\n" + "".join(f"v {x} {y} 0\n" for x, y in corners) +
            "".join(f"vt {x / 2} {y / 2}\n" for x, y in reversed(corners)) + "f 1/6 2/5 3/4 4/3 5/2 6/1\n")
        self.assertEqual(self.cells("a.obj", 2),
                         {cell: UPRIGHT[cell]
                          for cell in UPRIGHT if cell != (1, 1, 0)})

    def test_vertex_colours_are_srgb_shares_or_bytes_and_those_without_take_the_material(self):
        self.write("wall.mtl", "newmtl paint\nKd 0 1 0\n")
        plain = "v 2 0 0\nv 3 0 0\nv 2 1 0\nf -3 -2 -1\n"
        for colour in ("1 0.4 0", "255 102 0", "1 0.4 0 1"):
            self.write("a.obj", re.sub(r"(?m)^v .*", lambda line: f"{line[0]} {colour}", WALL) + plain)
            self.assertEqual(self.cells("a.obj", 1), {(0, 0, 0): (255, 102, 0), (2, 0, 0): GREEN})

    def test_a_stray_bright_value_darkens_nothing_and_polypaint_is_read(self):
        painted = re.sub(r"(?m)^v .*", r"\g<0> 1 0.4 0", CUBE)
        self.assertEqual(self.colours("a.obj", painted + "v 0 0 0 9e9 0 0\n"), {(255, 102, 0)})
        self.assertEqual(self.colours("a.obj", CUBE + f"#MRGB {'ffff6600' * 4}\n" * 2), {(255, 102, 0)})

    def test_without_usemtl_an_only_material_is_used(self):
        self.write("wall.mtl", "// by hand\nnewmtl paint\nKd\nKd 0 0 1\n")
        self.assertEqual(self.colours("a.obj", WALL.replace("usemtl paint", "")), {BLUE})
        self.write("wall.mtl", "newmtl paint\nnewmtl other\n")
        self.assertRegex(self.call("info", "a.obj")[1], "warning: .*no usemtl")

    def test_diffuse_colours_are_srgb_and_black_is_a_colour(self):
        for values, colour in {"0.2 0.4 0.8": (51, 102, 204), "0 0 0": (0, 0, 0), "1 1 1": WHITE,
                               "0.4": (102, 102, 102), "128 64 32": (128, 64, 32)}.items():
            self.write("wall.mtl", f"newmtl paint\nKd {values}\n")
            self.assertEqual(self.colours("wall.obj", WALL), {colour})

    def test_blenders_material_colours_are_linear_and_its_vertex_colours_are_not(self):
        for header, green in {"# Blender 4.2.0 MTL File: 'None'\n# www.blender.org": 128,
                              "# Blender 3.3.0 Alpha MTL File: 'a.blend'": 128,
                              "\ufeff# Blender MTL File: 'None'": 128, "#Blender3D MTL File: <memory>": 128,
                              "# Blender cannot open this": 55, "# for Blender 4": 55}.items():
            self.write("wall.mtl", f"{header}\nnewmtl paint\nKd 1 0.215861 0\n")
            self.assertEqual(self.colours("a.obj", WALL), {(255, green, 0)}, header)
        self.write("wall.mtl", "# Blender MTL File: 'None'\nnewmtl paint\nKd 1 0 0\n")
        self.assertEqual(self.colours("a.obj", re.sub(r"(?m)^v .*", r"\g<0> 1 0.4 0", WALL)), {(255, 102, 0)})

    def test_an_object_whose_vertices_are_all_white_has_its_materials_colour(self):
        def triangle(x, colour):
            return f"v {x} 0 0 {colour}\nv {x + 1} 0 0 {colour}\nv {x} 1 0 {colour}\nf -3 -2 -1\n"

        self.write("wall.mtl", "newmtl red\nKd 1 0 0\nnewmtl green\nKd 0 1 0\nnewmtl plain\n")
        for white, blue in (("1 1 1", "0 0 1"), ("255 255 255", "0 0 255")):
            self.write("a.obj", "mtllib wall.mtl\no unpainted\nusemtl red\n" + triangle(0, white)
                       + "usemtl plain\n" + triangle(2, white) + "o painted\nusemtl red\n"
                       + triangle(4, white) + "usemtl green\n" + triangle(6, blue))
            self.assertEqual(self.cells("a.obj", 1),
                             {(0, 0, 0): RED, (2, 0, 0): WHITE, (4, 0, 0): WHITE, (6, 0, 0): BLUE})

    def test_lost_or_malformed_metallic_roughness_and_emission_cost_nothing(self):
        others = "Pm shiny\nPr\nNs nan\nKe spectral a.rfl\nmap_Pm m.png\nmap_Pr r.png\nmap_Ks ../../e.png\n"
        self.assertEqual(self.result(WALL, LIBRARY + others), self.result(WALL))

    def test_a_face_without_uvs_takes_the_diffuse_colour(self):
        self.write("wall.mtl", "newmtl paint\nKd 0 0 1\nmap_Kd red.png\n")
        self.write("red.png", png([[RED]]))
        self.write("a.obj", WALL + "v 2 0 0\nv 3 0 0\nv 2 1 0\nf 5 6 7\n")
        self.assertEqual(self.cells("a.obj", 1), {(0, 0, 0): RED, (2, 0, 0): BLUE})
        self.assertRegex(self.call("info", "a.obj")[1], "warning: .*without UVs.*'paint'")

    def test_libraries_and_materials_may_have_blanks_and_come_several_at_once(self):
        self.write("my paints.mtl", "newmtl Material #25\nKd 1 0 0\nnewmtl Material #26\nKd 0 0 1\n")
        self.write("other.mtl", "newmtl other\n")
        for names in ("my paints.mtl", '"my paints.mtl"', "other.mtl my paints.mtl", ".\\MY PAINTS.MTL"):
            model = WALL.replace("wall.mtl", names).replace("usemtl paint", "usemtl Material #26")
            self.assertEqual(self.colours("a.obj", model), {BLUE}, names)

    def test_what_is_lost_or_skipped_is_named(self):
        self.write("wall.mtl", "newmtl other\n")
        for name, model, words, colour in [
                ("a.obj", WALL.replace("wall.mtl", "gone.mtl"), "gone.mtl was not found", GREY),
                ("a.obj", WALL, "line 2: .*'paint'", GREY),
                ("a.obj", CUBE + "cstype bspline\nsurf 0 1 0 1 1 2\n", "line 15, at 'cstype'", GREY),
                ("new.obj", WALL.replace("wall.mtl", "old.mtl"), "old.mtl .* the model's name", RED)]:
            self.write("new.mtl", "newmtl paint\nKd 1 0 0\n")
            self.assertEqual(self.colours(name, model), {colour})
            (warning,) = self.report("info", name)["warnings"]
            self.assertRegex(warning, words)

    def test_a_fault_names_its_line(self):
        for line, words in {
                "f 1 2 9": "out of range",
                "f 1 2 0": "out of range",
                "f 1 2 -9": "out of range",
                "f 1 2 4294967297": "out of range",
                "f 1/5 2/1 3/1": "texture coordinate",
                "f 1 2 3x": "whole numbers",
                "f 1.0 2.0 3.0": "whole numbers",
                "v 1 2": "x y z",
                "v 1 2 3 4 5": "x y z",
                "v 1, 2, 3": "not a number",
                "v 1,000.5 2 3": "not a number",
                "v1 2 3": "not an OBJ",
                "\xa0v 1 2 3": "not an OBJ",
                "v 1 2 3\0\0": "zero byte"}.items():
            with self.subTest(line):
                self.assert_unreadable("a.obj", WALL.replace("\n", "\r\n") + line + "\n", f"line 12.*{words}")
        self.assert_unreadable("a.obj", WALL + "f 1 2", "line 12.*truncated")
        self.assert_unreadable("a.obj", WALL.encode("utf-16-le"), "UTF-16")
        self.write("wall.mtl", "newmtl paint\nKd\xa01 0 0\n")
        self.assert_unreadable("a.obj", WALL, "wall.mtl: line 2.*no-break space")
        self.write("wall.mtl", "newmtl paint\n\nKd 1 red 0\n")
        self.assert_unreadable("a.obj", WALL, "wall.mtl: line 3, at 'red'")
