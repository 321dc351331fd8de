"""The readers of point clouds."""
import math
import struct

from harness import GREY
from samples_points import (LAS_FORMATS, NORMAL, POINTS, cloud_pcd, cloud_ply, geo_keys, las, packed_colour,
                            pcd,
                            text, wkt)
from test_ply import CORNERS, FORMATS, RGB, XYZ, ply
from test_points import CloudTest, random_points

CELLS = {(2, 0, 1): (200, 100, 50), (4, 1, 0): (10, 20, 30), (3, 3, 1): (0, 255, 90), (0, 0, 3): (70, 70, 71)}
GREY_CELLS = dict.fromkeys(CELLS, GREY)
PCD_FORMS = ["ascii", "binary", "binary_compressed"]


def each(arrange):
    return [arrange(*point) for point in POINTS]


def scaled(factor):
    return each(lambda x, y, z, *rgb: (x, y, z, *(value * factor for value in rgb)))


class Text(CloudTest):
    def test_files_as_people_save_them_read_the_same(self):
        plain, commas = text(POINTS), text(POINTS, ",", "x,y,z,r,g,b\n")
        german = text(POINTS, ";").replace(".", ",")
        files = {
            "plain": plain, "no last line end": plain.strip(), "CRLF": plain.replace("\n", "\r\n"),
            "CR": commas.replace("\n", "\r"), "BOM": commas.encode("utf-8-sig"),
            "UTF-16": commas.encode("utf-16"),
            "tabs": text(POINTS, "\t"), "aligned": " " + text(POINTS, "  \t "), "commas": text(POINTS, ", "),
            "bars": text(POINTS, "|"), "semicolons": german, "decimal commas": plain.replace(".", ","),
            "quotes": text(each(lambda *row: [f'"{value}"'.replace(".", ",") for value in row]), ","),
            "comments": "# 1 2 3\n\n% a\n" + plain.replace("\n", " # b\n// c\n\n"),
            "empty rows and columns": commas.replace("\n", ",,\n,,,,,,,\n"),
            "title": "Site 7\nsep=;\n\nX (m);Y (m);Z (m);Red;Green;Blue\n" + german,
            "CloudCompare": "//X,Y,Z,R,G,B\n4\n" + text(POINTS, ","), "NumPy": "# x y z r g b\n" + plain,
            "exponents": text(each(lambda *row: [f"{value:+.18e}" for value in row])),
            "any order": text(each(lambda x, y, z, r, g, b: (b, '"a, b"', z, "", y, x, g, r)), ",",
                              "blue,name,z,note,y,x,green,red\n"),
            "pandas": text([(at, *point) for at, point in enumerate(POINTS)], ",", ",x,y,z,r,g,b\n"),
            "survey": text(each(lambda x, y, z, *rgb: ("P1", y, x, z, *rgb)), "\t",
                           "Point ID\tNorthing\tEasting\tElevation\tR\tG\tB\n"),
            "units": text(each(lambda x, y, z, *rgb: (z, y, x, *rgb)), ",", "z_m,y_m,x_m,r,g,b\n"),
            "letters": text(each(lambda x, y, z, *rgb: (y, x, z, *rgb)), ",", "N,E,Elev,R,G,B\n"),
            "dated": "Scan of 2024 01 15\n\n" + commas,
            "joined": (commas.encode("utf-8-sig") + b"\x1a") * 2,
            "shares": text(scaled(1 / 255)), "16 bits": text(scaled(257)),
            "alpha": text(each(lambda *row: (*row, 255))),
            "intensity first": text(each(lambda x, y, z, *rgb: (x, y, z, -1200, *rgb))),
            "intensity last": text(each(lambda *row: (*row, 0.37))),
            "normals first": text(each(lambda x, y, z, *rgb: (x, y, z, 0.6, 0, -0.8, *rgb))),
            "normals last": text(each(lambda *row: (*row, 0, 0.6, 0.8)))}
        for name, content in files.items():
            with self.subTest(name):
                self.assertEqual(self.voxels("a.txt", content), CELLS)
                self.assertEqual(self.facts["warnings"], [])

    def test_colours_under_other_names_get_a_warning(self):
        for content, warnings in [(text(POINTS, ";", "X;Y;Z;Rot;Grün;Blau\n"), 1),
                                  (text(each(lambda *row: (*row[:3], "ff0000")), ",", "x,y,z,Color\n"), 1),
                                  (text(each(lambda *row: (*row[:4], 1, 2)), ",", "x,y,z,i,n,class\n"), 0)]:
            self.assertEqual(self.voxels("a.csv", content), GREY_CELLS)
            self.assertEqual(["seems to have colours" in line for line in self.facts["warnings"]],
                             [True] * warnings)

    def test_pts_has_counts_and_an_intensity(self):
        rows = each(lambda x, y, z, *rgb: (x, y, z, 17, *rgb))
        self.assertEqual(self.voxels("a.pts", text([[1], rows[0], [3], *rows[1:]])), CELLS)
        self.assertEqual(self.facts["warnings"], [])
        self.assertEqual(self.voxels("a.pts", text([[5], *(row[:4] for row in rows)])), GREY_CELLS)
        self.assertRegex(self.facts["warnings"][0], "announces 5 points, but has 4, so it may be truncated")

    def test_normals_may_stand_in_place_of_colours(self):
        for name, normal in [("a.xyz", (0.6, 0.8, 0)), ("a.xyz", (0, -1, 0)), ("a.xyzn", (0, 0, 1))]:
            content = text(point[:3] + normal for point in POINTS)
            self.assertEqual(self.voxels(name, content), GREY_CELLS)
            for found in self.rows(name, content, "3f3x", "--with", "normal").values():
                self.assertLess(math.dist(found, normal), 0.01)
        self.assertEqual(self.voxels("a.xyzrgb", "0 0 0 0 0 1\n"), {(0, 0, 0): (0, 0, 255)})

    def test_lines_are_whole_wherever_a_part_ends(self):
        points = random_points(12_000)
        wanted = self.voxels("a.ply", cloud_ply(points, kind="double"), "--voxel-size", 0.01)
        for end in ("\n", "\r\n", "\r"):
            self.assertEqual(self.voxels("a.xyz", text(points).replace("\n", end), "--voxel-size", 0.01),
                             wanted)
        for lead in range(8):
            self.voxels("a.xyz", " " * lead + "1 2 3\r\n" * 80_000)
            self.assertEqual(self.facts["points"], 80_000)

    def test_what_is_wrong_or_ambiguous_is_named_with_its_line(self):
        many = "1.5 2 3\r\n" * 70_000
        for content, words in [
                ("1 2 3\n1 2\n", "line 2: it has 2 values, where 3 are expected"),
                ("1 2 3\n1 2 3 1 2 3\n", "line 2: it has 6 values"),
                (many + "1 two 3\n" + many + "1 2\n", "line 70001: 'two' is not a number"),
                (many + "1 2 3" + " " * 300_000 + "4\n", "line 70001: it is longer than 32,768 bytes"),
                (many + "\0" * 5000, "line 70001: there is a zero byte"),
                ("1 2 x\n1 2 3\n", "line 1: it does not start with three numbers"),
                ("x,y,z\n1,2,3\n1,,3\n", "line 3: column 2 is empty"),
                ("x,y,z\n1,#N/A,3\n", "line 2: '#N/A' is not a number"),
                ("x,y,z\n1,5,2,5,3,5\n", "line 2: it does not fit the heading on line 1"),
                ("0.5;1.5;2.5\n1,234;1.5;2\n", "line 2: '1,234' is not a number with a decimal point"),
                ("x,y,z,X\n1,2,3,4\n", "line 1: 'X' names what another column does"),
                ("id,a,b,c\n1,2,3,4\n", "line 1: this heading does not name x, y and z"),
                ("y,x,depth\n1,2,3\n", "line 1: this heading does not name x, y and z"),
                ("lon,lat,alt\n8.5,47.3,400\n", "line 1: its x and y are degrees"),
                ("ncols 3\nnrows 1\ncellsize 10\n1 2 3\n", "an Esri grid of heights"),
                (text([[0.25] * 40] * 3), "line 1: it has over 32 values"),
                ("0,1,2\n0.5,0.5,0.5\n", "line 1: this could be a point, or a heading"),
                (text((at, 1.5, 2.5, 3.5) for at in range(5)), "line 1: the first column counts the rows"),
                ("# a\n1 2 3 0 0 1\n", "line 2: columns 4 to 6 could be colours or normals"),
                ("1 2 3 10 20 30 40\n", "line 1: the colours could start in column 4 or 5"),
                ("2\nwater\nO 0.0 0.0 0.1\nH 0.0 0.7 0.5\n", "line 3: it does not start with three numbers"),
                ("Dear Sir,\n", "it has no points"), ("nan nan nan\n", "none of its points is valid")]:
            with self.subTest(words):
                self.assert_unreadable("a.xyz", content, words)

    def test_a_model_that_is_named_as_text_goes_by_its_signature(self):
        self.assertEqual(self.voxels("a.txt", cloud_ply(POINTS, "ascii")), CELLS)


class Ply(CloudTest):
    def test_each_form_and_type(self):
        whole = each(lambda x, y, z, *rgb: (*map(math.floor, (x, y, z)), *rgb))
        for form in FORMATS:
            for place, colour, rows in [("float", "uchar", POINTS), ("double", "ushort", scaled(257)),
                                        ("int", "float", whole), ("float", "double", scaled(1 / 255))]:
                properties = [f"{place} {axis}" for axis in "xyz"] + [name.replace("uchar", colour)
                                                                      for name in RGB]
                with self.subTest((form, place, colour)):
                    self.assertEqual(self.voxels("a.ply", ply(form, ("vertex", properties, rows))), CELLS)

    def test_other_elements_and_properties_are_passed_over(self):
        camera, no_faces = ("camera", ["float view_px"], [(9,)]), ("face", CORNERS, [])
        vertices = ("vertex", ["int64 time", *XYZ, *NORMAL, *RGB],
                    each(lambda x, y, z, *rgb: (7, x, y, z, 0, 0, -1, *rgb)))
        listing = ("vertex", [*vertices[1], "list uchar int views"], [(*row, [1, 2]) for row in vertices[2]])
        for form in FORMATS:
            for elements in [(vertices, no_faces, camera), (camera, vertices), (listing,)]:
                self.assertEqual(self.voxels("a.ply", ply(form, *elements)), CELLS)
                self.assertEqual(set(self.rows("a.ply", ply(form, *elements), "3f3x", "--with",
                                               "normal").values()),
                                 {(0, 0, -1)})
        self.assertEqual(self.voxels("a.ply", cloud_ply(POINTS, "ascii").decode().encode("utf-16")), CELLS)

    def test_packed_colours_get_a_warning(self):
        self.write("a.ply", "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\n"
                            "property float z\nproperty uint rgb\nend_header\n0 0 0 255\n1 1 1 255\n")
        self.assertIn("packed colours are not read", self.call("a.ply", 2, "out.svo")[1])

    def test_a_wrong_count_is_refused(self):
        for form in FORMATS:
            self.assert_unreadable("a.ply", cloud_ply(POINTS, form).replace(b"vertex 4", b"vertex 5"),
                                   "truncated")
            self.assert_unreadable("a.ply", cloud_ply(POINTS, form).replace(b"vertex 4", b"vertex 3"),
                                   "one of the two is wrong")


class Pcd(CloudTest):
    def test_colours_are_packed_as_integers_or_floats(self):
        def as_float(point):
            return struct.unpack("<f", struct.pack("<I", packed_colour(point)))[0]

        for form in PCD_FORMS:
            for field, colour in [(("rgb", "f"), as_float), (("rgb", "I"), packed_colour),
                                  (("rgba", "I"), lambda point: 255 << 24 | packed_colour(point))]:
                content = pcd(form, [("x", "d"), ("_", "3B"), ("y", "f"), ("z", "f"), field, ("ring", "h")],
                              [(p[0], (0, 0, 0), p[1], p[2], colour(p), -3) for p in POINTS])
                with self.subTest((form, field)):
                    self.assertEqual(self.voxels("a.pcd", content), CELLS)
        self.assertEqual(self.voxels("a.pcd", cloud_pcd(POINTS, "ascii").replace(b"F U", b"F F")), CELLS)

    def test_an_organised_cloud_has_gaps_and_normals(self):
        fields = [(name, "f") for name in ("normal_x", "normal_y", "normal_z", "x", "y", "z")]
        rows = [(0, 1, 0, *point[:3]) for point in POINTS] + [(math.nan,) * 6] * 4
        for form in PCD_FORMS:
            content = pcd(form, fields, rows, height=2)
            self.assertEqual(self.voxels("a.pcd", content), GREY_CELLS)
            self.assertEqual((self.facts["points"], self.facts["warnings"]), (4, []))
            self.assertEqual(set(self.rows("a.pcd", content, "3f3x", "--with", "normal").values()),
                             {(0, 1, 0)})

    def test_damage_is_refused(self):
        for form, words in zip(PCD_FORMS, ["truncated", "truncated", "does not fit its header"]):
            self.assert_unreadable("a.pcd", cloud_pcd(POINTS, form).replace(b"POINTS 4", b"POINTS 5"), words)
        packed = cloud_pcd(POINTS, "binary_compressed")
        self.assert_unreadable("a.pcd", packed[:-5] + b"\xff" * 5, "compressed data is damaged")
        self.assert_unreadable("a.pcd", packed.replace(b"x y z", b"x y w"), "FIELDS lack x, y or z")
        self.assert_unreadable("a.pcd", packed.replace(b"SIZE 4", b"SIZE 3"),
                               "field 1 cannot have a SIZE of 3")


class Las(CloudTest):
    def test_every_point_format_without_its_withheld_points(self):
        for form, (_, colour) in enumerate(LAS_FORMATS):
            content = las([*scaled(257), (50, 50, 50, 1, 1, 1)], form, (1, 1, 2, 2, 3, 3, *[4] * 5)[form],
                          shift=(100, -20, 3), withheld=[4], spare=form % 3)
            with self.subTest(form):
                self.assertEqual(self.voxels("a.las", content, "--up", "y"), CELLS if colour else GREY_CELLS)
        self.voxels("a.las", las(POINTS, 1, 0, withheld=[0]))
        self.assertEqual(self.facts["points"], 4, "version 1.0 has a class in that bit")

    def test_colours_may_have_8_bits_or_be_unused(self):
        self.assertEqual(self.voxels("a.las", las(POINTS), "--up", "y"), CELLS)
        self.assertEqual(self.voxels("a.las", las(scaled(0)), "--up", "y"), GREY_CELLS)

    def test_z_is_up(self):
        self.assertEqual(self.voxels("a.las", las(POINTS)), self.voxels("a.xyz", text(POINTS), "--up", "z"))

    def test_units_come_from_its_records(self):
        degrees = 'GEOGCS["WGS 84",UNIT["degree",0.0174532925199433]]'
        feet = f'PROJCS["a",{degrees},UNIT["US survey foot",0.304800609601219,AUTHORITY["EPSG","9003"]]]'
        second = 'PROJCRS["a",BASEGEOGCRS["b",ANGLEUNIT["degree",0.017]],AXIS["x",LENGTHUNIT["foot",0.3048]]]'
        for records, metres, height in [
                ({}, None, 2.5), ({"records": [geo_keys({1024: 1, 3076: 9001})]}, 1, 2.5),
                ({"records": [geo_keys({3076: 9001, 4099: 9002})]}, 1, 0.762),
                ({"records": [wkt(feet)]}, 0.304800609601219, 2.5),
                ({"extended": [wkt(second)]}, 0.3048, 2.5),
                ({"records": [wkt(f'COMPD_CS["c",{feet},VERT_CS["d",UNIT["metre",1]]]')]}, 0.304800609601219,
                 8.2021)]:
            facts = self.report("info", self.write("a.las", las(POINTS, 6, 4, **records)))
            self.assertEqual((facts["metres_per_unit"], round(facts["bounds"]["max"][1], 4)),
                             (metres, height))
        for record in (wkt(degrees), geo_keys({1024: 2})):
            self.assert_unreadable("a.las", las(POINTS, records=[record]), "degrees of longitude.*reproject")

    def test_damage_is_refused(self):
        whole = las(POINTS)
        for content, words in [(whole[:-1], "ends after 3 of the 4 points"),
                               (whole[:200], "within its header"),
                               (whole[:104] + b"\x0b" + whole[105:], "point format 11"),
                               (whole[:105] + b"\x14" + whole[106:], "header is damaged"),
                               (b"~VERSION INFORMATION\n", "not a LAS point cloud"),
                               (whole[:104] + b"\x82" + whole[105:], "LASzip")]:
            self.assert_unreadable("a.las", content, words)

    def test_points_outside_the_headers_bounds_get_a_warning(self):
        whole = las(POINTS, 0)
        self.voxels("a.las", whole)
        self.assertEqual(self.facts["warnings"], [])
        self.voxels("a.las", whole[:-20] + struct.pack("<i", 9000) + whole[-16:])
        self.assertRegex(self.facts["warnings"][0], "outside the bounds in its header, so it may be damaged")
