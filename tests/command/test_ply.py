"""PLY and OFF files."""
import struct

from harness import BLUE, QUARTERS, RED, UPRIGHT, CommandTest, png

CODES = {"uchar": "B", "ushort": "H", "int": "i", "float": "f", "double": "d"}
FORMATS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
SQUARE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
XYZ = ["float x", "float y", "float z"]
RGB = ["uchar red", "uchar green", "uchar blue"]
CORNERS = ["list uchar int vertex_indices"]


def ply(form, *elements, comments=()):
    """An element is its name, its properties and its rows."""
    header, body = ["ply", f"format {form} 1.0", *comments], b""
    for name, properties, rows in elements:
        header += [f"element {name} {len(rows)}", *(f"property {text}" for text in properties)]
        for row in rows:
            values = []
            for types, value in zip((text.split() for text in properties), row):
                if types[0] == "list":
                    values += [(types[1], len(value)), *((types[2], item) for item in value)]
                else:
                    values.append((types[0], value))
            body += (b"".join(struct.pack(FORMATS[form] + CODES[kind], value) for kind, value in values)
                     if FORMATS[form] else " ".join(str(value) for _, value in values).encode() + b"\n")
    return "\n".join([*header, "end_header\n"]).encode() + body


def square(form, vertices=("vertex", XYZ, SQUARE), faces=("face", CORNERS, [([0, 1, 2, 3],)]), **options):
    return ply(form, vertices, faces, **options)


class Ply(CommandTest):
    def test_every_format_skips_other_elements_even_if_they_start_with_a_line_end(self):
        for form in FORMATS:
            camera = ("camera", ["uchar flag", "list ushort double lens"], [(10, [1.5, 2])])
            vertices = ("vertex", XYZ + ["double quality"] + RGB, [(*p, 0.5, 200, 100, 50) for p in SQUARE])
            content = ply(form, camera, vertices, ("face", CORNERS, [([0, 1, 2, 3],)]))
            self.assertEqual(self.cells(self.write("a.ply", content), 2),
                             dict.fromkeys(UPRIGHT, (200, 100, 50)))
        self.assertEqual(len(self.cells(self.write("a.ply", square("ascii").replace(b"\n", b"\r\n")), 2)), 4)

    def test_colours_of_any_type_belong_to_vertices_or_faces(self):
        for kind, colour in {"float": (1, 0.4, 0), "ushort": (65535, 26214, 0), "int": (256, 102, 0)}.items():
            vertices = ("vertex", XYZ + [text.replace("uchar", kind)
                                         for text in RGB], [p + colour for p in SQUARE])
            self.assertEqual(self.colours("a.ply", square("binary_big_endian", vertices)), {(255, 102, 0)})
        self.write("a.ply",
                   square("ascii", faces=("face", CORNERS + RGB, [([0, 1, 2], *RED), ([0, 2, 3], *BLUE)])))
        cells = self.cells("a.ply", 2)
        self.assertEqual((cells[1, 0, 0], cells[0, 1, 0]), (RED, BLUE))

    def test_uvs_belong_to_vertices_or_corners_with_a_texture_for_each_face(self):
        self.write("q.png", QUARTERS)
        self.write("red.png", png([[RED]]))
        vertices = ("vertex", XYZ + ["float s", "float t"], [p + p[:2] for p in SQUARE])
        self.write("a.ply", square("ascii", vertices, comments=["comment TextureFile q.png"]))
        self.assertEqual(self.cells("a.ply", 2), UPRIGHT)
        faces = ("face", CORNERS + ["list uchar float texcoord", "int texnumber"],
                 [([0, 1, 2], [0.25] * 6, 1), ([0, 2, 3], [0.25] * 6, 0)])
        names = ["comment TextureFile red.png", "comment TextureFile q.png"]
        cells = self.cells(self.write("a.ply", square("binary_little_endian", faces=faces, comments=names)),
                           2)
        self.assertEqual((cells[1, 0, 0], cells[0, 1, 0]), (BLUE, RED))

    def test_strips_restart(self):
        strips = ("tristrips", ["list int int vertex_indices"], [([0, 1, 3, 2, -1, 0, 1, 2],)])
        self.assertEqual(
            self.report("info", self.write("a.ply", square("ascii", faces=strips)))["triangles"], 3)

    def test_doubles_keep_their_digits_and_floats_get_a_warning(self):
        for kind, warnings in (("double", 0), ("float", 1)):
            far = [(5e6 + x, y, z) for x, y, z in SQUARE]
            vertices = ("vertex", [text.replace("float", kind) for text in XYZ], far)
            found = self.report(self.write("a.ply", square("binary_little_endian", vertices)), 10, "out.svo")
            self.assertEqual((found["voxels"], len(found["warnings"])), (100, warnings))

    def test_a_file_that_disagrees_with_its_header_is_refused(self):
        for form in FORMATS:
            whole = square(form)
            for length in (30, whole.index(b"end_header") + 5, len(whole) - 24, len(whole) - 3):
                with self.subTest(form=form, length=length):
                    self.assert_unreadable("a.ply", whole[:length], "truncated")
            self.assert_unreadable("a.ply", square(form, faces=("face", CORNERS, [([0, 1, 2, 4],)])),
                                   "out of range")
            self.assert_unreadable("a.ply", whole.replace(b"vertex 4", b"vertex 4000000000"), "truncated")
            two = square(form, faces=("face", CORNERS, [([0, 1, 2],), ([0, 2, 3],)]))
            self.assert_unreadable("a.ply", two.replace(b"face 2", b"face 1"), "more than its header")

    def test_off_has_colours_for_vertices_or_faces_and_may_lack_the_first_line_break(self):
        points = "0 0 0{0}\n1 0 0{0}\n# a comment\n1 1 0{0}\n0 1 0{0}\n"
        for text in ("OFF4 1 0\n" + points.format("") + "4 0 1 2 3 255 102 0\n",
                     "COFF 4 1 0\n" + points.format("") + "4 0 1 2 3 1 0.4 0\n",
                     "COFF\n4 1 0\n" + points.format(" 1 0.4 0 1") + "4 0 1 2 3\n",
                     "CNOFF\n4 1 0\n" + points.format(" 0 0 1 255 102 0 255") + "4 0 1 2 3\n"):
            self.assertEqual(self.cells(self.write("a.off", text), 2), dict.fromkeys(UPRIGHT, (255, 102, 0)))
        self.assertRegex(self.call("info", self.write("a.off", text + "3 0 1 2\n"))[1], "warning: .*line 9")
        self.assert_unreadable("a.off", text[:-4], "truncated")
        self.assert_unreadable("a.off", text.replace("2 3\n", "2 4\n"), "line 8.*out of range")
