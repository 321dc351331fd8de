"""--ids: which ids there are, their names, and which voxels get them."""
import itertools
import random

from gltf import wall
from harness import CUBE, DEMO_MODEL, DEVICE
from jobs import JobTest, boxes, site


def box_of_sheets(size, statement):
    """A box whose six faces each follow that statement with a name of their own."""
    lines = boxes(("box", (0, 0, 0), size)).splitlines()
    faces = [f"{statement} side{number}\n{face}" for number, face in enumerate(lines[9:])]
    return "\n".join(lines[1:9] + faces) + "\n"


class Ids(JobTest):
    def labelled(self, model, kind, *options, size=1):
        """Each cell's id. The names are kept."""
        self.call(model, "out.svoz", "--voxel-size", size, "--ids", kind, "--device", DEVICE, *options)
        self.names = list(self.svoz("out.svoz").names().items())
        return {cell: own for cell, (_, own) in self.svoz("out.svoz").cells().items()}

    def along_x(self, *arguments):
        return {cell[0]: own for cell, own in self.labelled(*arguments).items() if cell[1:] == (0, 0)}

    def test_each_object_that_is_left_has_an_id_in_the_order_of_the_file(self):
        self.write("site.glb", site())
        ids = self.along_x("site.glb", "object")
        self.assertEqual(self.names, list(enumerate(["House", "Tür", "Knob", "Roof", "Shed, old"], 1)))
        self.assertEqual([ids[x] for x in (0, 3, 5, 10, 20, 30)], [1, 1, 2, 3, 4, 5])
        ids = self.along_x("site.glb", "object", "--skip", "Tür")
        self.assertEqual(self.names, list(enumerate(["House", "Roof", "Shed, old"], 1)))
        self.assertEqual([ids[x] for x in (0, 20, 30)], [1, 2, 3])

    def test_objects_of_one_name_or_none_still_have_ids_of_their_own(self):
        made = wall()
        made["nodes"] = [{"mesh": 0, "translation": [2 * number, 0, 0], **fields} for number, fields in
                         enumerate([{"name": "bolt"}, {"name": "bolt"}, {}, {}])]
        made["nodes"].append({"name": "row", "children": [3]})
        made["scenes"] = [{"nodes": [0, 1, 2, 4]}]
        self.write("parts/bolts.glb", made.binary())
        self.assertEqual(self.along_x("parts/bolts.glb", "object"), {0: 1, 2: 2, 4: 3, 6: 4})
        self.assertEqual([name for _, name in self.names], ["bolt", "bolt", "bolts.glb", "row"])

    def test_a_group_of_an_obj_that_comes_again_keeps_its_id(self):
        row = boxes(*((name, (2 * x, 0, 0), (2 * x + 1, 1, 1)) for x, name in enumerate("aba")))
        self.write("row.obj", row.replace("o ", "g "))
        self.assertEqual(self.along_x("row.obj", "object"), {0: 1, 2: 2, 4: 1})

    def test_materials_and_files_of_several_models(self):
        for number, (folder, colour) in enumerate([("a", "1 0 0"), ("b", "1 0 0"), ("c", "0 1 0")], 1):
            self.write(f"{folder}/part.mtl", f"newmtl steel\nKd {colour}")
            self.write(f"{folder}/part.obj", "mtllib part.mtl\nusemtl steel\n" +
                       boxes(("part", (2 * number, 0, 0), (2 * number + 1, 1, 1))))
        added = [word for folder in "abc" for word in ("--add", f"{folder}/part.obj")]
        self.assertEqual(self.along_x("cube.obj", "material", *added), {0: 3, 2: 1, 4: 1, 6: 2})
        self.assertEqual([name for _, name in self.names], ["steel", "steel", "no material"])
        self.assertEqual(self.along_x("cube.obj", "file", *added), {0: 1, 2: 2, 4: 3, 6: 4})
        self.assertEqual([name for _, name in self.names],
                         ["cube.obj", "a/part.obj", "b/part.obj", "c/part.obj"])
        self.assertEqual(set(self.labelled("a/part.obj", "file", "--solid", size=0.25).values()), {1})
        self.assertEqual(self.names, [(1, "part.obj")])

    def test_each_point_cloud_of_a_turned_assembly_has_an_id(self):
        self.write("a.xyz", "0.5 0.5 0.5\n1.5 0.5 0.5\n")
        self.write("b.xyz", "3.5 0.5 0.5\n")
        self.assertEqual(self.along_x("a.xyz", "file", "--add", "b.xyz", "--mirror", "x", "--pad", 1),
                         {-1: 1, -2: 1, -4: 2})
        self.assertEqual(self.names, [(1, "a.xyz"), (2, "b.xyz")])

    def test_ids_change_no_cell_and_no_colour_and_leave_no_voxel_out(self):
        for shape in ([], ["--solid"], ["--solid=enclosed"]):
            self.call(DEMO_MODEL, 24, "plain.svoz", "--device", DEVICE, *shape)
            for kind in ("object", "material"):
                self.call(DEMO_MODEL, 24, "out.svoz", "--device", DEVICE, "--ids", kind, *shape)
                made = self.svoz("out.svoz")
                self.assert_same_cells({cell: (colour, 0) for cell, (colour, _) in made.cells().items()},
                                       self.svoz("plain.svoz").cells())
                self.assertLessEqual({own for _, own in made.cells().values()}, made.names().keys())

    def test_a_body_within_another_keeps_its_id_and_elsewhere_the_lowest_wins(self):
        self.write("domain.obj", boxes(("air", (0, 0, 0), (12, 8, 8)), ("pipe", (9, 3, 3), (16, 5, 5)),
                                       ("block", (1, 0, 1), (7, 6, 7)), ("core", (3, 3, 3), (5, 5, 5))))
        ids = self.labelled("domain.obj", "object", "--solid")
        self.assertEqual([ids[x, 4, 4] for x in range(16)], [1, 3, 3, 4, 4, 3, 3, 1, 1, 1, 1, 1, 2, 2, 2, 2])

    def test_a_solid_that_no_id_closes_is_labelled_by_the_nearest_surface(self):
        size = (30, 12, 20)
        self.write("sides.mtl", "".join(f"newmtl side{number}\n" for number in range(6)))
        for kind, statement in [("material", "usemtl"), ("object", "g")]:
            self.write("box.obj", "mtllib sides.mtl\n" + box_of_sheets(size, statement))
            ids = self.labelled("box.obj", kind, "--solid")
            self.assertEqual(len(ids), 30 * 12 * 20)
            for (x, y, z), own in ids.items():
                depths = [z, size[2] - 1 - z, y, size[1] - 1 - y, x, size[0] - 1 - x]
                self.assertLessEqual(depths[own - 1], min(depths) + (min(depths) > 4), (x, y, z))

    def test_an_object_within_a_body_of_several_ids_does_not_swell(self):
        inside = set(itertools.product(range(9, 12), range(4, 7), range(5, 8)))
        obstacle = boxes(("obstacle", (9, 4, 5), (12, 7, 8))).splitlines()
        faces = ["f " + " ".join(str(int(word) + 8) for word in face.split()[1:]) for face in obstacle[9:]]
        self.write("duct.obj", box_of_sheets((20, 12, 12), "g") + "\n".join(obstacle[:9] + faces))
        for shape in ("--solid", "--solid=centres"):
            ids = self.labelled("duct.obj", "object", shape)
            self.assertEqual(len(ids), 20 * 12 * 12)
            self.assertEqual({cell for cell, own in ids.items() if own == 7}, inside)

    def test_overlapping_boxes_have_the_lowest_id_whether_or_not_they_are_filled_alone(self):
        draw = random.Random(5)
        lows = [[draw.randrange(side) for side in (140, 14, 14)] for _ in range(90)]
        self.write("heap.obj", boxes(*((number, low, [start + 5 for start in low])
                                       for number, low in enumerate(lows))))
        self.assertEqual(len(set(map(tuple, lows))), len(lows))
        self.assert_same_cells(self.labelled("heap.obj", "object", "--solid"), {
            cell: number for number, low in reversed(list(enumerate(lows, 1)))
            for cell in itertools.product(*(range(start, start + 5) for start in low))})

    def test_large_leaves_that_no_id_holds_are_labelled_too(self):
        self.write("box.obj", box_of_sheets((1, 1, 1), "g"))
        self.call("box.obj", 264, "out.npy", "--solid", "--ids", "object", "--device", DEVICE)
        values = memoryview((self.folder / "out.npy").read_bytes())[-4 * 264 ** 3:].cast("I")
        self.assertEqual(set(values[::7]), set(range(1, 7)))
        for (x, y, z), own in [((140, 140, 70), 1), ((140, 190, 140), 4), ((66, 130, 130), 5)]:
            self.assertEqual(values[(x * 264 + y) * 264 + z], own)

    def test_hundreds_of_ids_give_the_same_bytes_with_any_threads_and_memory(self):
        draw = random.Random(2)
        places = draw.sample(list(itertools.product(range(0, 80, 4), range(0, 20, 4), range(0, 20, 4))), 300)
        self.write("heap.obj", boxes(*((number, low, [start + 3 for start in low])
                                       for number, low in enumerate(places))))
        self.assert_same_cells(self.labelled("heap.obj", "object", "--solid", "--threads", 3), {
            cell: number for number, low in enumerate(places, 1)
            for cell in itertools.product(*(range(start, start + 3) for start in low))})
        first = (self.folder / "out.svoz").read_bytes()
        self.labelled("heap.obj", "object", "--solid", "--threads", 1, "--memory", "1M")
        self.assertEqual((self.folder / "out.svoz").read_bytes(), first)

    def test_jobs_and_tilesets_have_the_ids_of_the_command(self):
        self.write("in/site.glb", site())
        for keys, options in [({}, []), ({"skip": "Roof"}, ["--skip", "Roof"]),
                              ({"solid": True, "discardOutliers": True}, ["--solid"])]:
            with self.subTest(keys):
                self.labelled("in/site.glb", "object", *options)
                self.run_job(voxelSize=1, ids="object", **keys)
                self.assertEqual(self.results()["site.svoz"], (self.folder / "out.svoz").read_bytes())
                self.run_job(voxelSize=1, ids="object", format="tiles", tileSize=8, **keys)
                self.assert_same_cells(self.level(0), self.svoz("out.svoz").cells())

    def test_an_output_that_cannot_hold_ids_is_refused_before_the_model_is_read(self):
        self.assert_refused(["absent.obj", 4, "out.svo", "--ids", "object"], 2,
                            r"holds no object id.*\.svoz.*\.npz")
        self.assert_refused(["absent.obj", 4, "out.npy", "--ids", "file", "--with", "coverage"], 2,
                            "only one channel")
        self.assert_refused(["cube.obj", 4, "out.svoz", "--ids", "mesh"], 2, "object, material or file")
        self.write("in/cube.obj", CUBE)
        self.assert_job_refused('"ids".*holds no object id', height=4, ids="material", format="vox")
