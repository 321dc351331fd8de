"""Model files: placement, the colour rules of each format, and files that are no model."""
import base64
import json
import os
import struct

from harness import CUBE, CommandTest, png

RED, GREEN, BLUE, WHITE, GREY = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (200, 200, 200)
QUARTERS = png([[RED, GREEN], [BLUE, WHITE]])
UPRIGHT = {(0, 1, 0): RED, (1, 1, 0): GREEN, (0, 0, 0): BLUE, (1, 0, 0): WHITE}
WALL = """mtllib wall.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4
"""


def data_uri(kind, data):
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def gltf_wall(material=None, colour=None, nodes=({"mesh": 0},)):
    corners = [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]
    data = b"".join(struct.pack("<8f", x, y, 0, x, 1 - y, *(colour or (0, 0, 0))) for x, y in corners)
    accessors = [{"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 6, "type": kind}
                 for offset, kind in ((0, "VEC3"), (12, "VEC2"), (20, "VEC3"))]
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1, **({"COLOR_0": 2} if colour else {})}}
    if material:
        primitive["material"] = 0
    return json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": nodes,
        "meshes": [{"primitives": [primitive]}], "materials": [{"pbrMetallicRoughness": material or {}}],
        "textures": [{"source": 0}], "images": [{"uri": data_uri("image/png", QUARTERS)}],
        "accessors": accessors, "bufferViews": [{"buffer": 0, "byteLength": len(data), "byteStride": 32}],
        "buffers": [{"byteLength": len(data), "uri": data_uri("application/octet-stream", data)}]})


def ply_triangle(colour=()):
    names = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue")[:len(colour)])
    values = "".join(f" {value}" for value in colour)
    return ("ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
            f"{names}element face 1\nproperty list uchar int vertex_indices\nend_header\n"
            f"0 0 0{values}\n1 0 0{values}\n0 1 0{values}\n3 0 1 2\n")


class Models(CommandTest):
    def colours(self, name, content):
        return set(self.cells(self.write(name, content), 2).values())

    def test_obj_colours_are_srgb_and_black_is_a_colour(self):
        for values, colour in {"0.2 0.4 0.8": (51, 102, 204), "0 0 0": (0, 0, 0), "1 1 1": WHITE}.items():
            self.write("wall.mtl", f"newmtl paint\nKd {values}\n")
            self.assertEqual(self.colours("wall.obj", WALL), {colour})

    def test_an_external_texture_is_upright_and_replaces_the_diffuse_colour(self):
        self.write("in/wall.obj", WALL)
        self.write("in/beside.png", QUARTERS)
        self.write("maps/far.png", QUARTERS)
        for name in ("beside.png \t", "../maps/far.png", "..\\maps\\far.png", "C:\\art\\beside.png"):
            self.write("in/wall.mtl", f"newmtl paint\nKd 0 0 0\nmap_Kd {name}\n")
            self.assertEqual(self.cells("in/wall.obj", 2), UPRIGHT)

    def test_a_lost_or_broken_texture_is_named_and_the_diffuse_colour_stands_in(self):
        self.write("broken.png", QUARTERS[:40])
        for name in ("gone.png", "broken.png"):
            self.write("wall.mtl", f"newmtl paint\nKd 0 1 0\nmap_Kd {name}\n")
            self.assertEqual(self.colours("wall.obj", WALL), {GREEN})
            (warning,) = self.report("wall.obj", 2, "out.svo")["warnings"]
            self.assertIn(name, warning)

    def test_an_embedded_texture_is_upright(self):
        self.write("wall.gltf", gltf_wall({"baseColorTexture": {"index": 0}}))
        self.assertEqual(self.cells("wall.gltf", 2), UPRIGHT)

    def test_gltf_colours_are_linear_and_multiply(self):
        material = {"baseColorFactor": [0.5, 1, 0, 1]}
        self.assertEqual(self.colours("a.gltf", gltf_wall(material)), {(188, 255, 0)})
        self.assertEqual(self.colours("a.gltf", gltf_wall(colour=(0.5, 0, 1))), {(188, 0, 255)})
        material = {"baseColorFactor": [0.5, 1, 1, 1], "baseColorTexture": {"index": 0}}
        self.write("a.gltf", gltf_wall(material, colour=(1, 0.5, 0)))
        self.assertEqual(self.cells("a.gltf", 2)[1, 0, 0], (188, 188, 0))

    def test_ply_vertex_colours_are_srgb(self):
        self.assertEqual(self.colours("a.ply", ply_triangle((200, 100, 50))), {(200, 100, 50)})

    def test_no_colour_is_the_same_grey_in_every_format(self):
        stl = ("solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n"
               "endloop\nendfacet\nendsolid a\n")
        files = {"a.obj": CUBE, "a.ply": ply_triangle(), "a.stl": stl, "a.gltf": gltf_wall()}
        for name, content in files.items():
            self.assertEqual(self.colours(name, content), {GREY}, name)

    def test_node_transforms_nest_and_place_every_instance(self):
        nodes = [{"mesh": 0, "children": [1]}, {"scale": [2, 1, 1], "children": [2]},
                 {"mesh": 0, "translation": [2, 0, 0]}]
        self.write("a.gltf", gltf_wall(nodes=nodes))
        self.assertEqual(set(self.cells("a.gltf", 1)), {(0, 0, 0), (4, 0, 0), (5, 0, 0)})

    def test_nesting_past_the_limit_is_refused(self):
        self.write("a.gltf", gltf_wall(nodes=[{"children": [i + 1]} for i in range(1024)] + [{"mesh": 0}]))
        self.assert_refused(["a.gltf", 2, "out.svo"], 1, "a.gltf.*1,024 deep")

    def test_a_concave_polygon_covers_only_itself(self):
        self.write("a.obj", "v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nf 1 2 3 4 5 6\n")
        self.assertEqual(set(self.cells("a.obj", 2)), {(0, 0, 0), (1, 0, 0), (0, 1, 0)})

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
