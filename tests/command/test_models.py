"""Model files: placement, the colour rules of each format, and files that are no model."""
import os
import struct

from gltf import wall
from harness import BLUE, CUBE, GREEN, GREY, RED, CommandTest, png

STL = """solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0
endloop\nendfacet\nendsolid a\n"""
PLY = """ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z
element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"""
COLLADA = """<COLLADA version="1.4.1"><asset/>
<library_images><image id="i"><init_from>mask.png</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert>
<transparent opaque="{mode}"><texture texture="i" texcoord="uv"/></transparent>
</lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="12">0 0 0 1 0 0 1 1 0 0 1 0</float_array><technique_common>
<accessor source="#a" count="4" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="2" material="m"><input semantic="VERTEX" source="#v" offset="0"/>
<input semantic="TEXCOORD" source="#p" offset="0"/><p>0 1 2 0 2 3</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g"><bind_material>
<technique_common><instance_material symbol="m" target="#m"/></technique_common></bind_material>
</instance_geometry>{more}</node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def stl(title, *colours):
    """A binary STL with a triangle in every other cell along x."""
    return title.ljust(80) + struct.pack("<I", len(colours)) + b"".join(
        struct.pack("<12fH", 0, 0, 1, 2 * x, 0, 0, 2 * x + 1, 0, 0, 2 * x, 1, 0, colour)
        for x, colour in enumerate(colours))


class Models(CommandTest):
    def test_no_colour_is_the_same_grey_in_every_format(self):
        files = {"a.obj": CUBE, "a.ply": PLY, "a.stl": STL, "a.gltf": wall().text(),
                 "a.off": "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"}
        for name, content in files.items():
            self.assertEqual(self.colours(name, content), {GREY}, name)

    def test_collada_follows_its_opacity_mode_and_names_a_lost_part(self):
        self.write("mask.png", png([[(255, 255, 255, 255), (0, 0, 0, 255), (0, 0, 0, 0), (0, 0, 0, 0)]]))
        modes = {"A_ONE": [True, True, False, False], "RGB_ZERO": [False, True, True, True]}
        for mode, filled in modes.items():
            self.write("a.dae", COLLADA.format(mode=mode, more='<instance_light url="#index overflow"/>'))
            self.assertEqual([cell is not None for cell in self.row("a.dae", 4)], filled)
        self.write("a.dae", COLLADA.format(mode="A_ONE", more='<instance_geometry url="#gone"/>'))
        self.assertRegex(self.call("info", "a.dae")[1], "warning: .*gone")

    def test_an_index_that_assimp_would_clamp_is_refused(self):
        ac3d = ("AC3Db\nOBJECT world\nkids 1\nOBJECT poly\nnumvert 3\n0 0 0\n1 0 0\n0 1 0\n"
                "numsurf 1\nSURF 0x10\nrefs 3\n0 0 0\n1 0 0\n{} 0 0\nkids 0\n")
        self.assertEqual(self.report("info", self.write("a.ac", ac3d.format(2)))["triangles"], 1)
        self.assert_unreadable("a.ac", ac3d.format(9), "damaged.*[Ii]nvalid vertex")

    def test_info_lists_what_a_model_names(self):
        self.write("a.mtl", 'newmtl glass "1"\nKd 0 0 1\nd 0.5\nnewmtl wood\nmap_Kd wood.png\n')
        self.write("wood.png", png([[RED, GREEN, BLUE]]))
        self.write("a.obj", b'mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\no house\n'
                   b'usemtl glass "1"\nf 1 2 3\ng d\xf6r \x1b\nusemtl wood\nf 1/1 2/1 3/1\nf 1/1 3/1 4/1\n')
        facts = self.report("info", "a.obj")
        self.assertEqual(facts["objects"], [{"name": "house", "parent": None, "triangles": 1},
                                            {"name": "d\ufffdr \x1b", "parent": 0, "triangles": 2}])
        self.assertEqual(facts["materials"], [
            {"name": 'glass "1"', "colour": [0, 0, 255], "alpha": 0.5, "texture": None},
            {"name": "wood", "colour": [255, 255, 255], "alpha": 1, "texture": 0}])
        self.assertEqual(facts["textures"],
                         [{"name": "wood.png", "width": 3, "height": 1, "alpha_mode": "opaque"}])
        self.assertEqual((facts["source_vertices"], facts["vertices"], facts["metres_per_unit"]),
                         (9, 7, None))
        self.assertRegex(self.call("info", "a.obj")[0],
                         r"(?s)vertices +7, from 9 .*r \?: 2 triangles.*wood: #ffffff, texture wood.png.*3x1")

    def test_floats_too_coarse_for_the_voxels_get_a_warning(self):
        facet = struct.pack("<12fH", 0, 0, 1, 5e6, 0, 0, 5e6 + 16, 0, 0, 5e6, 1, 0, 0)
        self.write("far.stl", struct.pack("<80xI", 1) + facet)
        self.assertRegex(self.call("far.stl", "out.svo", "--voxel-size", 1)[1], "too coarse.* 0.5 cells")
        self.assertEqual(self.call("far.stl", "out.svo", "--voxel-size", 16)[1], "")

    def test_quiet_hides_notes_but_not_warnings(self):
        self.write("floor.obj", "v 0 0 0\nv 0 0 1\nv 2 0 1\nv inf 0 0\nf 1 2 3\nf 1 2 4\n")
        self.assertRegex(self.call("floor.obj", 8, "out.svo")[1], "warning: .*not finite\n.*note: .*flat")
        self.assertRegex(self.call("floor.obj", 8, "out.svo", "-q")[1], r"^[^\n]*not finite\n$")

    def test_files_that_are_no_model_are_named(self):
        self.write("empty.obj", "")
        self.write("letter.glb", "Dear reader, this is no model.\n")
        self.write("lines.obj", "v 0 0 0\nv 1 1 1\nv 0 1 0\nl 1 2\nl 2 3\n")
        self.write("wrong.obj", "v 0 0 0\nv 1 1 1\nv 0 1 0\nf 1 2 9\n")
        os.mkfifo(self.folder / "pipe.obj")
        for name, cause in {"absent.obj": "No such file", "empty.obj": "empty", "letter.glb": "not readable",
                            "lines.obj": "no triangle", "wrong.obj": "out of range",
                            "pipe.obj": "not a regular file"}.items():
            with self.subTest(name):
                self.assert_refused([name, 8, "out.svo"], 1, f"{name}.*{cause}")
