"""The unit and the up axis that each format states, and the options that replace them."""
import io
import zipfile

from harness import CommandTest, read_svo
from samples_assimp import ifc

# Each model reaches from the origin to 1, 2, 4 in its file's own coordinates.
CORNERS = [(0, 0, 0), (1, 2, 0), (0, 2, 4)]
OWN, FROM_Z = [0, 0, 0, 1, 2, 4], [0, 0, -2, 1, 4, 0]


def collada(up, metres=1):
    return f"""<COLLADA version="1.4.1"><asset><unit meter="{metres}"/><up_axis>{up}_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="a" count="9">0 0 0 1 2 0 0 2 4</float_array><technique_common>
<accessor source="#a" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="s"><node id="n">
<instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def fbx(**settings):
    lines = "".join(f'P: "{key}", "{"double" if "Unit" in key else "int"}", "", "",{value}\n'
                    for key, value in settings.items())
    return f"""; FBX 7.4.0 project file\nFBXHeaderExtension:  {{\nFBXVersion: 7400\n}}
GlobalSettings:  {{\nProperties70:  {{\n{lines}}}\n}}
Objects:  {{\nGeometry: 1, "Geometry::g", "Mesh" {{\nVertices: *9 {{\na: 0,0,0,1,2,0,0,2,4\n}}
PolygonVertexIndex: *3 {{\na: 0,1,-3\n}}\n}}\nModel: 2, "Model::m", "Mesh" {{\nVersion: 232\n}}\n}}
Connections:  {{\nC: "OO",2,0\nC: "OO",1,2\n}}\n"""


def three_mf(attribute, method=zipfile.ZIP_DEFLATED):
    points = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in CORNERS)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        archive.writestr("_rels/.rels", '<Relationships><Relationship Target="/3D/3dmodel.model" Id="r" Type='
                         '"http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>')
        archive.writestr("3D/3dmodel.model", f"""<?xml version="1.0"?><model xml:lang="en" {attribute}>
<resources><object id="1" type="model"><mesh><vertices>{points}</vertices><triangles>
<triangle v1="0" v2="1" v3="2"/></triangles></mesh></object></resources>
<build><item objectid="1"/></build></model>""")
    return data.getvalue()


def amf(unit):
    points = "".join(f"<vertex><coordinates><x>{x}</x><y>{y}</y><z>{z}</z></coordinates></vertex>"
                     for x, y, z in CORNERS)
    return f"""<?xml version="1.0"?><amf unit="{unit}"><object id="0"><mesh><vertices>{points}</vertices>
<volume><triangle><v1>0</v1><v2>1</v2><v3>2</v3></triangle></volume></mesh></object></amf>"""


def dxf():
    points = "".join(f"1{k}\n{x}\n2{k}\n{y}\n3{k}\n{z}\n"
                     for k, (x, y, z) in enumerate(CORNERS + CORNERS[2:]))
    return f"0\nSECTION\n2\nENTITIES\n0\n3DFACE\n8\n0\n{points}0\nENDSEC\n0\nEOF\n"


def scaled(box, factor):
    return [round(value * factor, 4) for value in box]


# A name, its content, the bounds that it loads with, and the metres in their unit.
MODELS = [
    ("y.dae", collada("Y"), OWN, 1),
    ("z.dae", collada("Z", 0.0254), scaled(FROM_Z, 0.0254), 1),
    ("x.dae", collada("X", 0.01), scaled([-2, 0, 0, 0, 1, 4], 0.01), 1),
    ("y.fbx", fbx(UnitScaleFactor=1), OWN, 0.01),
    ("z.fbx", fbx(UpAxis=2, FrontAxis=1, FrontAxisSign=-1, UnitScaleFactor=100), FROM_Z, 1),
    ("front.fbx", fbx(FrontAxis=0, UnitScaleFactor=2.54), [-4, 0, 0, 0, 2, 1], 0.0254),
    ("plain.3mf", three_mf(""), FROM_Z, 0.001),
    ("inch.3mf", three_mf("unit = 'inch'"), FROM_Z, 0.0254),
    ("stored.3mf", three_mf('unit="meter"', zipfile.ZIP_STORED), FROM_Z, 1),
    ("a.amf", amf("feet"), OWN, 0.3048),
    ("m.ifc", ifc("m"), FROM_Z, 1),
    ("mm.ifc", ifc("mm"), scaled(FROM_Z, 0.001), 1),
    ("ft.ifc", ifc("ft"), scaled(FROM_Z, 0.3048), 1),
    ("a.dxf", dxf(), FROM_Z, 0),
]


class StatedAxes(CommandTest):
    def test_each_format_is_upright_and_has_its_unit(self):
        for name, content, box, metres in MODELS:
            with self.subTest(name):
                self.assertEqual(self.bounds(self.write(name, content)), box)
                self.assertAlmostEqual(self.report("info", name)["metres_per_unit"] or 0, metres, 6)

    def result(self, model, *options):
        facts = self.report(model, 8, "out.svo", "--fit", "longest", "--device", "cpu", *options)
        return facts["size"], round(facts["voxel_size"], 5), read_svo(self.folder / "out.svo")

    def test_the_options_replace_what_a_file_says_and_so_they_do_once_it_is_baked(self):
        for name, content, _, _ in MODELS:
            self.call("bake", self.write(name, content), "a.vxb")
            for up, size in [("y", [2, 4, 8]), ("z", [2, 8, 4])]:
                with self.subTest(name, up=up):
                    result = self.result(name, "--up", up, "--units", "cm")
                    self.assertEqual(result[:2], (size, 0.5))
                    self.assertEqual(self.result("a.vxb", "--up", up, "--units", "cm"), result)

    def test_naming_the_axis_that_the_file_states_changes_nothing(self):
        for name, content, box, _ in MODELS:
            if box[2] < 0:
                with self.subTest(name):
                    self.assertEqual(self.result(self.write(name, content), "--up", "z"), self.result(name))
