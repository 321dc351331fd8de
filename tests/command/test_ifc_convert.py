"""IFC through the real IfcConvert, which must be on PATH. scripts/test-conda runs these."""
import json
import shutil
from pathlib import Path

from harness import GREY, RED
from samples_assimp import METRES, box, guid, ifc, zipped
from test_assimp_models import MODELS
from test_ifc import MAP, STOREY, WALL, IfcTest

SLAB = box(11, 2) + f"#50=IFCSLAB('{guid(50)}',#5,'Floor',$,$,#113,#118,$,$);"


class ThroughIfcConvert(IfcTest):
    def setUp(self):
        super().setUp()
        program = shutil.which("IfcConvert")
        self.assertTrue(program, "IfcConvert is not on PATH")
        self.path = Path(program).parent

    def test_every_unit_becomes_metres(self):
        for unit, metres in METRES.items():
            with self.subTest(unit):
                self.assert_wall_in(metres, self.write("a.ifc", ifc(unit, "IFC4")))
        self.assert_wall_in(0.3048, self.write("a.ifczip", zipped({"a.ifc": ifc("ft", "IFC4")})))

    def test_each_edition_of_ifc4x3_is_read(self):
        for schema in "IFC4X3", "IFC4X3_ADD1", "IFC4X3_ADD2":
            self.assert_wall_in(1, self.write("a.ifc", ifc(schema=schema)), notes=schema != "IFC4X3_ADD2")

    def test_up_and_units_describe_the_file_and_its_baked_scene(self):
        self.call("bake", self.write("a.ifc", ifc("mm", "IFC4")), "a.vxb")
        for model in "a.ifc", "a.vxb":
            facts = self.report(model, "out.svo", "--voxel-size", "1cm", "--up", "y", "--units", "cm")
            self.assertEqual(facts["size"], [1, 2, 4])

    def test_names_and_colours_are_those_that_assimp_gives(self):
        self.write("a.ifc", ifc(schema="IFC4", more=SLAB, contained="#40,#50"))
        facts = self.report("info", "a.ifc")
        self.assertEqual([(each["name"], each["parent"]) for each in facts["objects"]],
                         [(f"IfcSite_Unnamed_{guid(18)}", None), (STOREY, 0), (WALL, 1),
                          (f"IfcSlab_Floor_{guid(50)}", 1)])
        self.assertEqual([each["name"] for each in facts["materials"]], ["Redbrick"])
        self.assertEqual(self.row("a.ifc", 4)[:3], [(*RED, 127), None, (*GREY, 127)])

    def test_a_keep_list_picks_an_element(self):
        self.write("in/a.ifc", ifc(schema="IFC4", more=SLAB, contained="#40,#50"))
        self.write("keep.txt", WALL)
        job = {"source": "in", "destination": "out", "format": "svoz", "voxelSize": 1, "keepList": "keep.txt"}
        self.call("batch", self.write("job.json", json.dumps(job)))
        self.assertEqual(self.report("info", "out/a.svoz")["size"], [1, 4, 2])

    def test_spaces_and_zones_are_not_solid_and_openings_are_cut(self):
        more = (box(11, 2) + box(12, 4) + box(13, 0, (1, 2, 1)) +
                f"""#50=IFCSPACE('{guid(50)}',#5,$,$,$,#113,#118,$,.ELEMENT.,$,$);
#51=IFCSPATIALZONE('{guid(51)}',#5,$,$,$,#123,#128,$,$);
#52=IFCOPENINGELEMENT('{guid(52)}',#5,$,$,$,#133,#138,$,$);
#53=IFCRELVOIDSELEMENT('{guid(53)}',#5,$,$,#40,#52);""")
        self.assertEqual(self.bounds(self.write("a.ifc", ifc(schema="IFC4", more=more))), [0, 1, -2, 1, 4, 0])

    def test_map_coordinates_keep_their_digits(self):
        near = self.cells(self.write("near.ifc", ifc(more=SLAB, contained="#40,#50")), 40)
        for schema in "IFC2X3", "IFC4":
            self.write("far.ifc", ifc(schema=schema, site=MAP, more=SLAB, contained="#40,#50"))
            self.assertEqual(self.bounds("far.ifc")[::5], [MAP[0], -MAP[1]])
            self.assertEqual(self.report("far.ifc", 40, "out.svo")["warnings"], [])
            self.assertEqual(self.cells("far.ifc", 40).keys(), near.keys())

    def test_it_takes_over_where_assimp_fails(self):
        self.write("a.ifc", ifc().replace("',#5,", "',$,"))
        self.assert_wall_in(1, "a.ifc", notes=1)

    def test_a_real_house_has_the_same_objects_either_way_and_on_any_threads(self):
        house = next(MODELS.rglob("AC14-FZK-Haus.ifc"))
        far_point = b"#999999999=IFCCARTESIANPOINT((1.E6,0.,0.));\nENDSEC;"
        self.write("far.ifc", far_point.join(house.read_bytes().rsplit(b"ENDSEC;", 1)))
        for threads in 1, 3:
            self.call("bake", "far.ifc", f"{threads}.vxb", "--threads", threads)
        self.assertEqual((self.folder / "1.vxb").read_bytes(), (self.folder / "3.vxb").read_bytes())
        ours, assimps = ({each["name"] for each in self.report("info", model)["objects"]}
                         for model in ("1.vxb", house))
        self.assertGreater(len(ours), 90)
        self.assertEqual(ours - assimps, set())
        for found, wanted in zip(self.bounds("1.vxb"), self.bounds(house)):
            self.assertAlmostEqual(found, wanted, 2)
