"""STL, in binary and in text."""
import re
import struct

from harness import BLUE, GREEN, GREY, RED, CommandTest
from test_models import STL, stl


def facet(*corners, normal="normal 0 0 1"):
    vertices = "".join(f"   vertex {corner}\n" for corner in corners)
    return f" facet {normal}\n  outer loop\n{vertices}  endloop\n endfacet\n"


def solid(name, *facets):
    return f"solid {name}\n{''.join(facets)}endsolid {name}\n"


def triangle_at(x):
    return facet(f"{x} 0 0", f"{x + 1} 0 0", f"{x} 1 0")


PLAIN = solid("part", facet("-1.5 0.0 0.0", "2.5 -0.5 0.0", "0.0 3.25 -1.0"),
              facet("0.0 0.0 2.0", "1.0 0.0 2.0", "0.0 1.0 2.0"))
NUMBER = r"-?\d\.\d+"


class Binary(CommandTest):
    def test_a_truncated_stl_is_refused_and_a_binary_one_may_start_with_solid(self):
        facet = struct.pack("<12fH", 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0)
        binary = b"solid a".ljust(80) + struct.pack("<I", 2) + facet * 2
        self.assertEqual(self.report("info", self.write("a.stl", binary))["triangles"], 2)
        self.assert_unreadable("a.stl", binary[:-20], "truncated")
        self.assert_unreadable("a.stl", STL[:STL.index("endsolid")], "truncated")
        self.assert_unreadable("a.stl", STL + STL[:60], "truncated")

    def test_a_binary_stl_may_be_padded_and_flag_its_colours_either_way(self):
        for flag in (0, 0x8000):
            facet = struct.pack("<12fH", 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, flag | 31)
            content = b"COLOR=\0\xff\0\xff".ljust(80) + struct.pack("<I", 1) + facet + b"\r\n"
            self.assertEqual(self.colours("a.stl", content), {RED})

    def test_a_binary_stl_takes_its_channels_order_and_its_other_facets_colour_from_its_title(self):
        for content, colours in [(stl(b"", 0x8000 | 31, 0, 31), [BLUE, GREY, GREY]),
                                 (stl(b"COLOR=\0\xff\0\xff", 31, 0x8000, 0), [RED, GREEN, (0, 0, 0)]),
                                 (stl(b"COLOR=\0\xff\0\xff", 0x8000, 0x8000, 0x8000), [GREEN] * 3),
                                 (stl(b"COLOR=\0\xff\0\xff", 0x8000, 0, 0x8000), [GREEN, (0, 0, 0), GREEN]),
                                 (stl(b"COLOR=\0\xff\0\xff", 0, 0, 0), [GREEN] * 3)]:
            cells = self.cells(self.write("a.stl", content), 1)
            self.assertEqual([cells[x, 0, 0] for x in (0, 2, 4)], colours)

    def test_its_length_tells_it_whatever_its_name_and_title(self):
        for name, title in (("a.dat", b"made by hand"), ("a.stl", b"OFFICE"), ("a.stl", b"\xff\xfe endloop")):
            self.assertEqual(self.report("info", self.write(name, stl(title, 0, 0)))["triangles"], 2)


class Text(CommandTest):
    def objects(self, content):
        facts = self.report("info", self.write("a.stl", content))
        return [(found["name"], found["triangles"]) for found in facts["objects"]]

    def test_it_is_read_as_people_save_it(self):
        def numbers(change):
            return re.sub(NUMBER, lambda found: change(float(found[0])), PLAIN)

        forms = {
            "mark": "\ufeff" + PLAIN, "UTF-16": PLAIN.encode("utf-16"),
            "big UTF-16": ("\ufeff" + PLAIN).encode("utf-16-be"), "CRLF": PLAIN.replace("\n", "\r\n"),
            "CR": PLAIN.replace("\n", "\r"), "one line": PLAIN.replace("\n", " "), "capitals": PLAIN.upper(),
            "tabs": PLAIN.replace(" ", "\t"), "no last name": PLAIN.replace("endsolid part\n", "endsolid"),
            "split words": PLAIN.replace("end", "end "), "joined words": PLAIN.replace("r loop", "rloop"),
            "no normals": PLAIN.replace(" normal 0 0 1", ""), "empty normals": PLAIN.replace(" 0 0 1", ""),
            "NaN": PLAIN.replace("0 0 1", "-1.#IND00e+000 nan(ind) ******"),
            "Fortran": numbers(lambda value: f"{value:.6E}".replace("E", "D")),
            "columns": numbers(lambda value: f"{value:.6E}").replace(" -", "-"),
            "plus signs": numbers(lambda value: f"{value:+.17e}"), "decimal commas": PLAIN.replace(".", ","),
            "commas between": re.sub(f"({NUMBER}) ", r"\1, ", PLAIN), "Ctrl-Z": PLAIN + "\x1a",
            "padding": PLAIN + "\0" * 500, "zeros in the name": PLAIN.replace("part", "part\0\0x\0"),
            "comments": "# a part\n" + PLAIN.replace("endloop", "endloop ; done")}
        expected = self.cells(self.write("a.stl", PLAIN), 9)
        for form, content in forms.items():
            with self.subTest(form):
                self.assertEqual([(name.lower(), count) for name, count in self.objects(content)],
                                 [("part", 2)])
                self.assertEqual(self.cells("a.stl", 9), expected)
                self.assertEqual(self.bounds("a.stl"), [-1.5, -0.5, -1, 2.5, 3.25, 2])
        self.assertEqual(self.report("info", self.write("no-extension", PLAIN))["triangles"], 2)

    def test_each_solid_is_an_object_with_its_whole_name(self):
        text = (solid("left  wing #2", triangle_at(0)) + solid("empty") + solid("", triangle_at(2))
                + solid("d\xf6r facet", triangle_at(4), triangle_at(6)))
        self.assertEqual(self.objects(text.encode("latin-1")),
                         [("left  wing #2", 1), ("empty", 0), ("", 1), ("d\ufffdr facet", 2)])

    def test_a_loop_may_be_a_concave_polygon(self):
        self.write("a.stl", solid("L", facet("4 0 0", "4 1 0", "1 1 0", "1 4 0", "0 4 0", "0 0 0")))
        self.assertEqual(self.report("info", "a.stl")["triangles"], 4)
        cells = self.cells("a.stl", 4)
        self.assertLessEqual({(3, 0, 0), (0, 3, 0)}, set(cells))
        self.assertNotIn((2, 2, 0), cells)

    def test_a_colour_holds_until_the_next_or_the_solids_end(self):
        within = triangle_at(4).replace("  outer", "  color 0 0 255\n  outer")
        text = (solid("a", triangle_at(0), "color 1 0 0 1\n", triangle_at(2), within, triangle_at(6))
                + solid("b", triangle_at(8)))
        cells = self.cells(self.write("a.stl", text), 1)
        self.assertEqual([cells[x, 0, 0] for x in range(0, 10, 2)], [GREY, RED, BLUE, BLUE, GREY])

    def test_map_coordinates_keep_their_digits(self):
        self.write("a.stl", solid("a", facet("5000000.01 0 0", "5000000.04 0 0", "5000000.01 0.02 0")))
        self.assertEqual(self.bounds("a.stl"), [5000000.01, 0, 0, 5000000.04, 0.02, 0])
        self.assertEqual(self.call("a.stl", "out.svo", "--voxel-size", 0.001)[1], "")

    def test_a_large_file_is_the_same_on_any_number_of_threads(self):
        text = "".join(solid(f"s{number}", *map(triangle_at, range(7000 * number, 7000 * number + 7000)))
                       for number in range(3))
        self.assertEqual(self.objects(text), [("s0", 7000), ("s1", 7000), ("s2", 7000)])
        for threads in (1, 4):
            self.assertEqual(set(self.cells("a.stl", 1, "--threads", threads)),
                             {(x, 0, 0) for x in range(21000)})
        line = text[:text.index("vertex 20001 1 0")].count("\n") + 1
        self.assert_unreadable("a.stl", text.replace("vertex 20001 1 0", "vertex 20001 one 0"),
                               f"line {line}, at 'one'")

    def test_every_cut_is_refused_as_truncated(self):
        for length in range(1, STL.index("endsolid") + len("endsolid")):
            self.assert_unreadable("a.stl", STL[:length], "truncated")

    def test_damage_names_its_line(self):
        for old, new, words in (("vertex 1 0 0", "vertex 1 0", "line 5.*three numbers"),
                                ("vertex 1 0 0", "vertex 1 0 0 0", "line 5, at '0'"),
                                ("vertex 1 0 0", "vertex 1,0,0", "line 5.*three numbers"),
                                ("vertex 1 0 0\n", "", "line 6.*three vertices"),
                                ("outer loop", "inner loop", "line 3, at 'inner'"),
                                ("endfacet", "\0", "line 8.*zero byte"),
                                ("endloop\nendfacet\nendsolid a\n", "\0" * 9000, "line 7.*interrupted")):
            self.assert_unreadable("a.stl", STL.replace(old, new), words)
        self.assert_unreadable("a.stl", STL.encode("utf-16-le"), "UTF-16 without")

    def test_a_vertex_for_each_corner_becomes_one_for_each_distinct_vertex(self):
        facet = "facet normal 0 0 {}\nouter loop\nvertex 0 0 0\nvertex 1 1 -0\nvertex {}\nendloop\nendfacet\n"
        for second_normal, distinct in ((1, 4), (-1, 6)):
            text = "solid a\n" + facet.format(1, "0 1 0") + facet.format(second_normal,
                                                                         "1 0 0") + "endsolid\n"
            facts = self.report("info", self.write("a.stl", text))
            self.assertEqual((facts["source_vertices"], facts["vertices"]), (6, distinct))
