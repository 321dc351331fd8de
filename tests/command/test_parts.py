"""Selecting a model's parts, and the ids of their voxels."""
import itertools
import random

from jobs import JobTest, ball, boxes, site
from svoz import section

STREET = [("a", (0, 0, 0), (4, 4, 4)), ("b", (6, 0, 0), (10, 4, 4)), ("c", (12, 0, 0), (16, 8, 4))]


class Parts(JobTest):
    def cells_of(self, **keys):
        self.report = self.run_job(**{"voxelSize": 1, **keys})
        return self.svoz("out/" + self.report["sources"][0]["output"]).cells()

    def along_x(self, **keys):
        """The id of each cell along the lowest edge."""
        return {cell[0]: own for cell, (_, own) in self.cells_of(**keys).items() if cell[1:] == (0, 0)}

    def assert_spans(self, found, *spans):
        self.assertEqual(found, {x: own for start, end, own in spans for x in range(start, end)})

    def test_a_keep_list_numbers_objects_and_their_children_and_the_lowest_wins(self):
        self.write("in/site.glb", site())
        for names, spans in [("House\n\nTür", [(0, 4, 1), (4, 6, 3), (10, 14, 3), (20, 24, 1)]),
                             ("Tür\nHouse\nTür", [(0, 2, 2), (2, 6, 1), (10, 14, 1), (20, 24, 2)]),
                             ("Knob\nShed, old", [(10, 14, 1), (30, 34, 2)])]:
            self.write("keep.txt", names)
            self.assert_spans(self.along_x(keepList="keep.txt"), *spans)
        self.assertEqual(self.svoz("out/site.svoz").names(), {1: "Knob", 2: "Shed, old"})
        self.assertEqual([self.report["sources"][0][key] for key in ("size", "parts", "kept_parts")],
                         [[24, 4, 4], 5, 2])

    def test_a_keep_list_as_people_save_it(self):
        self.write("in/site.glb", site())
        self.write("keep.txt", "Tür\n\nShed, old\n")
        self.cells_of(keepList="keep.txt")
        clean = self.results()
        for text, encoding in [("Tür\r\n\r\nShed, old", "utf-8-sig"), ("Tür\r\rShed, old\r", "utf-16"),
                               (' Tür\t\r\r\n \r\r\n"Shed, old"\n\n\n', "utf-8")]:
            self.write("keep.txt", text.encode(encoding))
            self.cells_of(keepList="keep.txt", forceUpdate=True)
            self.assertEqual((self.results(), self.errors), (clean, ""))
        self.write("keep.txt", "Tür\n\nShed, old\n".encode("latin-1"))
        self.cells_of(keepList="keep.txt")
        self.assertRegex(self.errors, "keepList, line 1: no object is named 'T.r'.*UTF-8")
        for content, words in [("\n \n", "lists no name"), ("Roof".encode("utf-16-le"), "zero byte")]:
            self.write("keep.txt", content)
            self.assert_job_refused(f"keep.txt: .*{words}", voxelSize=1, keepList="keep.txt")
        self.write("keep.txt", "house")
        self.assertIn("names none of its parts",
                      self.run_job(voxelSize=1, keepList="keep.txt", status=1)["sources"][0]["error"])

    def test_a_skipped_object_takes_its_children_along_even_listed_ones(self):
        self.write("in/site.glb", site())
        self.assert_spans(self.along_x(skipPattern=["T*r", "{Shed*,Barn}"]), (0, 4, 0), (20, 24, 0))
        self.assertIn("skipPattern 'Barn' matches no object", self.errors)
        self.write("keep.txt", "Knob\nRoof")
        self.assert_spans(self.along_x(skipPattern="Tür", keepList="keep.txt"), (20, 24, 2))

    def test_parts_that_reach_beyond_the_bounds_are_dropped_whole(self):
        self.write("in/street.obj", boxes(*STREET))
        self.assert_spans(self.along_x(minBounds=[0.5, 0, 0]), (6, 10, 0), (12, 16, 0))
        self.assert_spans(self.along_x(minBounds=[0, 0, 0], maxBounds=[16, 4, 4]), (0, 4, 0), (6, 10, 0))
        self.cells_of(up="z", minBounds=[0, 0, -4])
        self.assertEqual(self.report["sources"][0]["size"], [10, 4, 4])
        self.run_job(voxelSize=1, maxBounds=[1, 1, 1], status=1)
        self.assertIn("reaches beyond", self.errors)

    def test_outliers_are_listed_and_dropped_or_kept(self):
        strays = [("far", (900, 0, 0), (901, 1, 1)), ("huge", (0, 0, -5000), (100, 100, -4900))]
        self.write("in/street.obj", boxes(*STREET, ("near", (40, 0, 0), (41, 1, 1)), *strays[:1]))
        for keys, width in [({"discardOutliers": True}, 41), ({"outputOutliers": True}, 901),
                            ({"discardOutliers": True, "outputOutliers": True}, 901)]:
            source = self.run_job(voxelSize=1, **keys)["sources"][0]
            self.assertEqual((source["outliers"], source["size"][0]), (["far"], width))
            self.assertIn("outlier 'far', at 900, 0, 0", self.errors)
        for parts, outliers in [(STREET * 4 + strays, ["far", "huge"]), (STREET, []),
                                ([STREET[0], ("twin", (900, 0, 0), (904, 4, 4))], [])]:
            self.write("in/street.obj", boxes(*[(name if name in ("far", "huge") else number, *corners)
                                                for number, (name, *corners) in enumerate(parts)]))
            self.assertEqual(
                self.run_job(voxelSize=1, discardOutliers=True)["sources"][0]["outliers"], outliers)

    def test_strays_around_a_model_of_one_part_are_outliers_however_they_differ_from_it(self):
        detailed = "o main\n" + ball((0, 0, 0), 1, 50)
        for main, side in [(detailed, 1), (boxes(("main", (0, 0, 0), (10, 10, 10))), 0.1)]:
            strays = "".join(f"o {x}\nv {x} 0 0\nv {x} {side} 0\nv {x} 0 {side}\nf -1 -2 -3\n"
                             for x in (1000, 2000, 3000))
            self.write("in/model.obj", main + strays)
            for _ in range(2):
                self.assertEqual(
                    self.run_job(height=4, outputOutliers=True)["sources"][0]["outliers"],
                    ["1000", "2000", "3000"])
                self.assertIn("outlier '3000'", self.errors)

    def test_random_boxes_have_the_lowest_id_that_fills_each_cell_in_files_tiles_and_coarser_levels(self):
        draw = random.Random(1)
        self.write("keep.txt", "0\n1\n2\n3\n4\n")
        for solid in (False, True):
            parts, expected = [], {}
            for number in reversed(range(5)):
                low = [draw.randrange(-12, 0), draw.randrange(-6, 0), draw.randrange(40, 60)]
                high = [start + draw.randrange(1, most) for start, most in zip(low, (90, 14, 30))]
                parts.append((number, [start + 0.25 for start in low], [end - 0.25 for end in high]))
                for cell in itertools.product(*map(range, low, high)):
                    if solid or any(cell[axis] in (low[axis], high[axis] - 1) for axis in range(3)):
                        expected[cell] = number + 1
            self.write("in/heap.obj", boxes(*parts))
            keys = {
                "voxelSize": 1, "keepList": "keep.txt", "solid": solid, "bounds": [-16, -8, 40, 90, 20, 100]
            }
            cells = self.cells_of(**keys)
            self.assert_same_cells({cell: own for cell, (_, own) in cells.items()}, expected)
            self.run_job(**keys, format="tiles", tileSize=16, batchedFileSize=500)
            self.assert_same_cells(self.level(0), cells)
            self.call("convert", "out/heap.svoz", "copy.svoz")
            self.assertEqual((self.folder / "copy.svoz").read_bytes(), self.results()["heap.svoz"])
            self.call("convert", "out/heap.svoz", "coarse.svoz", "--level", 5)
            lowest = {}
            for cell, own in sorted(expected.items(), key=lambda item: -item[1]):
                lowest[tuple(along // 4 for along in cell)] = own
            self.assert_same_cells({cell: own
                                    for cell, (_, own) in self.svoz("coarse.svoz").cells().items()}, lowest)

    def test_air_that_several_objects_enclose_has_no_id(self):
        walls = [(f"{axis}{end}", [end * (a == axis)
                                   for a in range(3)], [end + 1 if a == axis else 6 for a in range(3)])
                 for axis in range(3) for end in (0, 5)]
        self.write("in/room.obj", boxes(*walls))
        self.write("keep.txt", "\n".join(name for name, _, _ in walls))
        cells = self.cells_of(keepList="keep.txt", solid="enclosed")
        self.assertEqual([cells[x, 2, 2][1] for x in range(6)], [1, 0, 0, 0, 0, 2])

    def test_damaged_ids_are_refused(self):
        self.write("in/street.obj", boxes(*STREET))
        self.write("keep.txt", "a\nb")
        self.cells_of(keepList="keep.txt")
        for runs, names, words in [(b"\0\1\7", None, "without a name"), (b"\0\1", None, "cut short"),
                                   (b"\xff\xff\x7f\0\1", None, "outside the segment"),
                                   (b"\xff" * 30, None, "cut short"),
                                   (None, b"\2\0\0\0a\0\1\0\0\0b\0", "rising id"),
                                   (None, b"\1\0\0\0a", "cut short")]:
            file = self.svoz("out/street.svoz")
            file.segments[0]["OBJS"] = runs or file.segments[0]["OBJS"]
            file.more_directory = section("NAME", names) if names else file.more_directory
            self.assert_refused(["info", self.write("bad.svoz", file.pack())], 1, words)
