"""Lengths with units, the unit in reports and files, and the options that say how to read a model."""
import json
import struct

from harness import BLUE, GOLDEN, GREY, WALL, CommandTest, png, needs_gl
from svoz import section, Svoz

# 1 x 2 x 4 in its own coordinates.
TOWER = """<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="1"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="12">0 0 0 1 0 0 0 2 0 0 0 4</float_array>
<technique_common><accessor source="#a" count="4" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="2"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 3 1 2 3</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""
BLOCK = "v 100 0 0\nv 170 0 0\nv 100 140 0\nv 100 0 210\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


class Units(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("block.obj", BLOCK)
        self.write("tower.dae", TOWER)

    def bytes_of(self, name, *options):
        self.call("block.obj", name, *options)
        return (self.folder / name).read_bytes()

    def node_of(self, name):
        data = (self.folder / name).read_bytes()
        return json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]])["nodes"][0]

    def test_a_length_with_a_unit_is_exactly_the_bare_one(self):
        sevens = {"cm": ["7cm", "70mm", "0.07m", "7 CM"], "in": ["177.8mm"], "ft": ["84in"]}
        for units, lengths in sevens.items():
            job = ["out.svoz", "--units", units, "--voxel-size"]
            for length in lengths:
                self.assertEqual(self.bytes_of(*job, length), self.bytes_of(*job, 7), length)

    def test_each_bound_has_a_unit_of_its_own(self):
        job = ["out.svoz", "--units", "cm", "--voxel-size", 5, "--bounds"]
        self.assertEqual(self.bytes_of(*job, "110,-20mm,0,1.5m,70cm,90"),
                         self.bytes_of(*job, "110,-2,0,150,70,90"))
        self.assert_refused(["block.obj", *job, "2m,0,0,150,70,90"], 2, "each minimum below its maximum")

    def test_the_last_of_a_repeated_length_counts(self):
        facts = self.report("block.obj", "out.svo", "--voxel-size", "1m", "--voxel-size", 9)
        self.assertEqual(facts["voxel_size"], 9)

    def test_a_file_may_state_its_unit(self):
        facts = self.report("tower.dae", "out.svo", "--voxel-size", "50cm")
        self.assertEqual((facts["size"], facts["voxel_size"], facts["unit"]), ([2, 8, 4], 0.5, "m"))

    def test_a_unit_that_is_unknown_or_wrong_is_refused(self):
        self.assert_refused(["block.obj", "out.svo", "--voxel-size", "5cm"], 2, "block.obj: .*--units")
        self.assert_refused(["block.obj", 8, "out.svo", "--bounds", "0,0,0,1m,1,1"], 2, "--units")
        for option in "--voxel-size=5km", "--voxel-size=cm", "--units=yd", "--units=":
            self.assert_refused(["block.obj", "out.svo", option], 2, "mm, cm, m, in or ft")

    @needs_gl
    def test_the_viewer_needs_the_unit_too(self):
        self.call("block.obj", "block.svo", "--voxel-size", 7)
        line = ["block.svo", "block.obj", "--size", "8x8", "--screenshot", "out.png", "--voxel-size", "7cm"]
        self.assert_refused(line, 2, "--units", program="viewer")
        self.assertEqual(self.call(*line, "--units", "cm", program="viewer")[1], "")

    def test_reports_show_the_unit(self):
        job = ["block.obj", "out.svoz", "--voxel-size", 7]
        self.assertIn(", voxel size 7 cm, ", self.call(*job, "--units", "cm")[0])
        self.assertRegex(self.call(*job, "--units", "cm", "--solid=centres")[0], r", volume \d+ cm3, ")
        self.assertIn("\nunits      cm\n", self.call("info", "out.svoz")[0])
        for line in ([*job, "--units", "cm"], ["info", "out.svoz"], ["convert", "out.svoz", "out.npy"],
                     ["info", "block.obj", "--units", "cm"],
                     ["bake", "block.obj", "out.vxb", "--units", "cm"], ["info", "out.vxb"]):
            facts = self.report(*line)
            self.assertEqual((facts["unit"], facts["metres_per_unit"]), ("cm", 0.01), line)
        for facts in self.report(*job), self.report("info", "out.svoz"):
            self.assertEqual((facts["unit"], facts["metres_per_unit"]), (None, None))

    def test_a_glb_is_in_metres_where_the_unit_is_known(self):
        for options, scale in ([], 1), (["--units", "cm"], 0.01):
            self.call("block.obj", "out.glb", "--voxel-size", 10, *options)
            node = self.node_of("out.glb")
            self.assertEqual((node["translation"], node["scale"]), ([100 * scale, 0, 0], [10 * scale] * 3))

    def test_converting_keeps_the_unit(self):
        for shape in [], ["--solid"]:
            job = ["--voxel-size", 7, "--units", "in", *shape]
            direct = self.bytes_of("direct.glb", *job)
            for name in "stored.svoz", "stored.vox":
                self.call("block.obj", name, *job)
                self.call("convert", name, "converted.glb")
                self.assertEqual((self.folder / "converted.glb").read_bytes(), direct, name)
                self.assertEqual(self.report("convert", name, "coarse.svoz", "--level", 2)["unit"], "in")

    def test_stored_files_keep_their_unit_or_their_lack_of_one(self):
        units = {"block-in-cm-v1.svoz": "cm", "block-in-cm-v1.vox": "cm", "lighthouse-v1.svoz": None}
        for name, unit in units.items():
            facts = self.report("info", GOLDEN / name)
            self.assertEqual((facts["unit"], facts["warnings"]), (unit, []))

    def test_a_unit_that_is_out_of_range_is_damage(self):
        file = Svoz.parse(self.bytes_of("in.svoz", "--voxel-size", 70))
        wrong = [section("UNIT", struct.pack("<d", value)) for value in (0, -1, float("nan"), 1e308)]
        wrong += [section("UNIT", b"four"), section("UNIT", struct.pack("<d", 1)) * 2]
        for file.more_directory in wrong:
            self.assert_refused(["info", self.write("in.svoz", file.pack())], 1, "its unit")

    @needs_gl
    def test_the_viewer_lays_a_model_in_centimetres_on_its_tileset_in_metres(self):
        pictures = []
        for name, units in ("bare", {}), ("metric", {"units": "cm"}):
            job = {"source": "block.obj", "destination": name, "format": "tiles", "voxelSize": 10, **units}
            self.call("batch", self.write("job.json", json.dumps(job)))
            errors = self.call(f"{name}/tileset.json", "block.obj", "--units", "cm", "--mode", "model",
                               "--flat", "--size", "32x32", "--screenshot", "out.png", program="viewer")[1]
            self.assertEqual(errors, "")
            pictures.append((self.folder / "out.png").read_bytes())
        self.assertEqual(*pictures)

    def test_up_replaces_what_the_file_says(self):
        for options, size in ([], [1, 4, 2]), (["--up", "z"], [1, 4, 2]), (["--up", "y"], [1, 2, 4]):
            self.assertEqual(self.report("tower.dae", "out.svo", "--voxel-size", 1, *options)["size"], size)

    @needs_gl
    def test_the_viewer_takes_up_as_the_command_does(self):
        for options in [], ["--up", "z"], ["--up", "y"]:
            self.call("tower.dae", 16, "out.svoz", *options)
            line = ["out.svoz", "tower.dae", "--size", "8x8", "--screenshot", "out.png", *options]
            self.assertEqual(self.call(*line, program="viewer")[1], "")

    def write_upload(self):
        """Returns the options that allow the model's texture, which lies outside its folder."""
        self.write("upload/wall.obj", WALL)
        self.write("upload/wall.mtl", "newmtl paint\nmap_Kd ../private/wall.png\n")
        self.write("private/wall.png", png([[BLUE]]))
        self.write("other/file", "")
        return ["--allow-dir", "private", "--allow-dir", "other"]

    def test_folders_can_be_allowed(self):
        allowed = self.write_upload()
        self.assertEqual(set(self.cells("upload/wall.obj", 2).values()), {GREY})
        self.assertEqual(set(self.cells("upload/wall.obj", 2, *allowed).values()), {BLUE})

    @needs_gl
    def test_folders_can_be_allowed_in_the_viewer(self):
        allowed = self.write_upload()
        self.call("upload/wall.obj", 2, "out.svo")
        line = ["out.svo", "upload/wall.obj", "--size", "8x8", "--screenshot", "out.png"]
        self.assertIn("--allow-dir", self.call(*line, program="viewer")[1])
        self.assertEqual(self.call(*line, *allowed, program="viewer")[1], "")
