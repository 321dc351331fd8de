"""PLY and OFF files."""
import itertools
import struct

from harness import BLUE, GREEN, GREY, QUARTERS, RED, UPRIGHT, WHITE, CommandTest, png

CODES = {"uchar": "B", "ushort": "H", "int": "i", "float": "f", "double": "d", "int64": "q"}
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


def triangles(form, *others, on_vertices=((), ()), on_faces=((), ()), materials_first=False, **options):
    """A PLY of three triangles, in every other cell along x. Each `on_` is more properties, and each
    triangle's values."""
    def values(extra, number):
        return extra[1][number] if extra[0] else ()

    vertices = [(2 * number + x, y, 0, *values(on_vertices, number))
                for number in range(3) for x, y in ((0, 0), (1, 0), (0, 1))]
    faces = [(range(3 * number, 3 * number + 3), *values(on_faces, number)) for number in range(3)]
    own = [("vertex", [*XYZ, *on_vertices[0]], vertices), ("face", [*CORNERS, *on_faces[0]], faces)]
    return ply(form, *([*others, *own[::-1]] if materials_first else [*own, *others]), **options)


def channels(kind, prefix):
    return [f"{kind} {prefix}{channel}" for channel in ("red", "green", "blue")]


def off(after_vertices=("",) * 3, after_faces=("",) * 3, keyword="OFF"):
    """An OFF of the triangles that triangles() gives."""
    return (f"{keyword}\n9 3 0\n"
            + "".join(f"{2 * number + x} {y} 0 {after_vertices[number]}\n"
                      for number in range(3) for x, y in ((0, 0), (1, 0), (0, 1)))
            + "".join(f"3 {3 * n} {3 * n + 1} {3 * n + 2} {after_faces[n]}\n" for n in range(3)))


MATERIALS = ("material", channels("uchar", "ambient_") + channels("uchar", "diffuse_") + ["float shine"],
             [(*GREEN, *RED, 0.5), (*GREEN, *BLUE, 0.5)])
INDICES = (["int material_index"], [(1,), (0,), (-1,)])


class ThreeTriangles(CommandTest):
    def three_colours(self, name, content, channels=3):
        cells = self.cells(self.write(name, content), 1, channels=channels)
        return [cells[x, 0, 0] for x in (0, 2, 4)]


class Materials(ThreeTriangles):
    def test_faces_or_vertices_name_them_wherever_the_element_stands(self):
        for form, where, first in itertools.product(FORMATS, ("on_faces", "on_vertices"), (False, True)):
            content = triangles(form, MATERIALS, materials_first=first, **{where: INDICES})
            self.assertEqual(self.three_colours("a.ply", content), [BLUE, RED, GREY], (form, where, first))
        facts = self.report("info", "a.ply")
        self.assertEqual(([found["name"] for found in facts["materials"]], facts["warnings"]),
                         (["material 0", "material 1"], []))

    def test_an_only_material_needs_no_index_and_may_be_spelled_in_many_ways(self):
        for properties, row in ((channels("float", "diffuse_"), (1, 0.4, 0)), (RGB, (255, 102, 0)),
                                (channels("uchar", "ambient_"), (255, 102, 0)),
                                (channels("ushort", ""), (65535, 26214, 0)),
                                (channels("int64", ""), (255, 102, 0))):
            content = triangles("binary_little_endian", ("material", properties, [row]))
            self.assertEqual(self.three_colours("a.ply", content), [(255, 102, 0)] * 3, properties)
        content = triangles("ascii", ("material", [*RGB, "float opacity"], [(*RED, 0.5)]))
        self.assertEqual(self.three_colours("a.ply", content.replace(b"uchar red", b"red uchar"), 4),
                         [(*RED, 64)] * 3)

    def test_vertex_colours_replace_them_unless_all_are_white(self):
        for painted, colours in (([WHITE] * 3, [BLUE, RED, WHITE]), ([WHITE, GREEN, WHITE],) * 2):
            content = triangles("ascii", MATERIALS, on_faces=INDICES, on_vertices=(RGB, painted))
            self.assertEqual(self.three_colours("a.ply", content), colours)

    def test_a_texture_replaces_them_where_there_are_uvs(self):
        self.write("green.png", png([[GREEN]]))
        faces = (["int material_index", "list uchar float texcoord"], [(1, []), (0, [0.5] * 6), (0, [])])
        content = triangles("ascii", MATERIALS, on_faces=faces, comments=["comment TextureFile green.png"])
        self.assertEqual(self.three_colours("a.ply", content), [BLUE, GREEN, RED])

    def test_those_that_cannot_be_used_get_a_warning(self):
        for indices, colours, words in ((((), ()), [GREY] * 3, "no material_index"),
                                        ((INDICES[0], [(0,), (1,), (2,)]), [RED, BLUE, GREY], "above 1")):
            self.assertEqual(self.three_colours("a.ply", triangles("ascii", MATERIALS, on_faces=indices)),
                             colours)
            self.assertRegex(self.call("info", "a.ply")[1], f"warning: .*{words}")


class Off(ThreeTriangles):
    def test_numbers_after_vertices_are_colours_even_without_a_c(self):
        for keyword, form in (("OFF", "{}"), ("off", "{} 1"), ("NOFF", "0 0 -1 {}"), ("STOFF", "{} 0 1")):
            for colours in (("1 0 0", "0 1.0 0", "1 0.4 0"), ("255 0 0", "0 255 0", "255 102 0")):
                text = off([form.format(colour) for colour in colours], keyword=keyword)
                self.assertEqual(self.three_colours("a.off", text), [RED, GREEN, (255, 102, 0)], text)

    def test_normals_and_other_values_are_not_taken_for_colours(self):
        for keyword, values in (("OFF", ("0 0 1", "0 0 -1", "0 0 1")), ("OFF", ("7",) * 3),
                                ("NOFF", ("0 0 1",) * 3), ("STOFF", ("0 1 1",) * 3),
                                ("OFF", ("0 0 1 1 0 0",) * 3)):
            self.assertEqual(self.three_colours("a.off", off(values, keyword=keyword)), [GREY] * 3)
        self.assertRegex(self.call("info", "a.off")[1], "note: .*CNOFF")

    def test_an_index_may_be_written_in_any_way(self):
        points = "OFF\n3 1 0\n0 0 0\n1 0 0\n0 2 0\n"
        for face in ("3 0 1 2", "3\t0  +1 2.0", "3 0\r\n1 000000002", "3 0 1 2# a comment", "3 0 1 20e-1"):
            self.assertEqual(self.bounds(self.write("a.off", points + face + "\n")), [0, 0, 0, 1, 2, 0], face)
        for face in ("3 0 1 3", "3 0 1 1.5", "3 0 1 100000002"):
            self.assert_unreadable("a.off", points + face + "\n", "line 6.*out of range")

    def test_a_header_with_a_count_of_dimensions_is_refused_by_name(self):
        text = "nOFF\n3\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"
        self.assert_unreadable("a.off", text, "nOFF.*three dimensions")

    def test_faces_colours_win_over_those_that_the_header_does_not_announce(self):
        for keyword, colour in (("OFF", RED), ("COFF", BLUE)):
            self.assertEqual(self.three_colours("a.off", off(("0 0 1",) * 3, ("255 0 0",) * 3, keyword)),
                             [colour] * 3)

    def test_each_face_has_its_own_scale(self):
        for written, colours in ((("255 0 0 255", "0.0 1.0 0.0 0.75", "2 3 4"), [RED, GREEN, (2, 3, 4)]),
                                 (("1 0 0", "0 1 0 1", "0 0 1 # 0.5"), [RED, GREEN, BLUE]),
                                 (("1 1 1", "0 255.0 0", ""), [(1, 1, 1), GREEN, GREY]),
                                 (("1 1 1", "0 .4 0", "7"), [WHITE, (0, 102, 0), GREY])):
            self.assertEqual(self.three_colours("a.off", off(after_faces=written)), colours)
        self.assertRegex(self.call("info", "a.off")[1], "note: .*colour map")

    def test_padding_may_follow_the_last_number(self):
        for name, content in (("a.off", off().encode()), ("a.ply", triangles("ascii"))):
            for padded in (content.rstrip() + b"\x1a", content + b"\0\n"):
                self.assertEqual(self.three_colours(name, padded), [GREY] * 3)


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

    def test_a_no_break_space_in_the_header_is_named(self):
        self.assert_unreadable("a.ply", square("ascii").replace(b"element face", "element\xa0face".encode()),
                               "line 7.*no-break space")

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
