"""The colours and channels of a solid: on its surface, just under it, and far inside."""
import json
import math

from gltf import Document
from harness import BLUE, DEVICE, RED, CommandTest, png
from jobs import ball, boxes
from sparse import ALL_CHANNELS, read_npz

NAMES = ["colors", "normals", "metallic", "roughness", "emission"]
MATERIALS = """newmtl front\nKd 1 0 0\nKe 0 1 0\nPm 0.6\nPr 0.2\nnewmtl back\nKd 0 0 1\n"""
# These cells lie inside the tests' box, nearest to its side of least x, and their chunk has no surface.
FAR_INSIDE = ["--voxel-size", 1, "--bounds", "8,96,96,16,104,104"]


def reversed_faces(text):
    return "".join(f"f {' '.join(line.split()[:0:-1])}\n" for line in text.splitlines() if line[:2] == "f ")


def without_faces(text):
    return "".join(line + "\n" for line in text.splitlines() if line[:2] != "f ")


class SolidChannels(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.mtl", MATERIALS)
        self.box = boxes(("box", (-1, -1, -1), (257, 257, 257)))

    def voxels(self, model, *options):
        """By cell, the values of the arrays in NAMES that the result has."""
        self.call(model, *options, "out.npz", "--device", DEVICE)
        arrays = read_npz(self.folder / "out.npz")
        return dict(zip(arrays["coords"], zip(*(arrays[name] for name in NAMES if name in arrays))))

    def far_inside(self, model, *options):
        return set(self.voxels(model, *FAR_INSIDE, "--solid", *options).values())

    def test_each_kind_of_solid_keeps_the_surface_and_copies_it_inward(self):
        plain = "".join(" ".join(line.split()[:4 if line[0] == "v" else 5]) + "\n"
                        for line in ball((0, 0, 0), 1, rings=24).splitlines())
        for text in ball((0, 0, 0), 1, rings=24), plain:
            model = self.write("ball.obj", "mtllib a.mtl\nusemtl front\n" + text)
            surface = self.voxels(model, 30, "--with", ALL_CHANNELS)
            for kind in "--solid", "--solid=centres", "--solid=enclosed":
                solid = self.voxels(model, 30, kind, "--with", ALL_CHANNELS)
                self.assertEqual(solid.keys(), self.voxels(model, 30, kind).keys())
                shared = solid.keys() & surface.keys()
                self.assertGreater(len(shared), 1000)
                self.assertEqual([cell for cell in shared if solid[cell] != surface[cell]], [])
                self.assertLessEqual(set(solid.values()), set(surface.values()))
                for cell, (_, normal, *_) in solid.items():
                    way = [along - 14.5 for along in cell]
                    self.assertAlmostEqual(math.hypot(*normal), 1, 5)
                    if math.hypot(*way) > 9:  # a large leaf near the middle has one normal for all directions
                        self.assertGreater(sum(a * b for a, b in zip(way, normal)), 0, cell)

    def test_far_inside_a_leaf_has_the_material_and_outward_normal_of_the_nearest_face(self):
        for faces in self.box, without_faces(self.box) + reversed_faces(self.box):
            model = self.write("box.obj", "mtllib a.mtl\nusemtl front\n" + faces)
            self.assertEqual(self.far_inside(model, "--with", ALL_CHANNELS),
                             {(RED, (-1, 0, 0), 153, 51, (0, 255, 0))})

    def test_the_interior_glows_unless_emission_is_a_channel(self):
        model = self.write("box.obj", "mtllib a.mtl\nusemtl front\n" + self.box + "usemtl back\nf 1 2 8\n")
        self.assertEqual(self.far_inside(model), {((255, 255, 0),)})
        self.assertEqual(self.far_inside(model, "--with", "emission"), {(RED, (0, 255, 0))})

    def test_the_interior_of_a_double_sided_box_has_the_colour_of_its_outside(self):
        points, outer = without_faces(self.box), reversed_faces(reversed_faces(self.box))
        sides = ["usemtl back\n" + outer, "usemtl front\n" + reversed_faces(outer)]
        for faces in sides, sides[::-1]:
            model = self.write("box.obj", "mtllib a.mtl\n" + points + "".join(faces))
            for colour in "seen", "dominant":
                self.assertEqual(self.far_inside(model, "--colour", colour, "--with", "normal"),
                                 {(BLUE, (-1, 0, 0))})

    def mapped_box(self, image, **material):
        """The box as a glTF, with the image stretched over y and z."""
        made = Document()
        lines = [line.split() for line in self.box.splitlines()[1:]]
        corners = [tuple(map(int, line[1:])) for line in lines[:8]]
        made.attributes["POSITION"] = made.accessor(corners)
        made.attributes["TEXCOORD_0"] = made.accessor([(y / 258, z / 258) for _, y, z in corners])
        made.primitive["indices"] = made.accessor(
            [int(line[k]) - 1 for line in lines[8:] for k in (1, 2, 3, 1, 3, 4)], "H")
        made.paint(image, **material)
        return made

    def test_the_interior_reads_the_maps_even_if_only_parts_of_them_are_kept(self):
        for side in 1, 1100:
            made = self.mapped_box(None, factor=[0, 0, 1, 1], emissiveFactor=[1, 0, 1])
            material = made["materials"][0]
            material["emissiveTexture"] = made.texture(png([[(200, 200, 0)] * side] * side))
            both = made.texture(png([[(0, 60, 200)] * side] * side))
            material["pbrMetallicRoughness"] |= {"metallicFactor": 0.5, "metallicRoughnessTexture": both}
            model = self.write("box.glb", made.binary())
            self.assertEqual(self.far_inside(model, "--memory", "1M"), {((200, 0, 255),)})
            self.assertEqual(self.far_inside(model, "--memory", "1M", "--with=metallic,roughness,emission"),
                             {(BLUE, 100, 60, (200, 0, 0))})

    def test_the_dominant_interior_has_no_blend(self):
        stripes = png([[RED, BLUE] * 600] * 1200)
        model = self.write("box.glb", self.mapped_box(stripes).binary())
        self.assertEqual(self.far_inside(model, "--colour", "mean") & {(RED,), (BLUE,)}, set())
        self.assertLessEqual(self.far_inside(model, "--colour", "dominant"), {(RED,), (BLUE,)})

    def test_threads_memory_and_ids_change_no_value(self):
        self.write("ball.obj", "o ball\n" + ball((0, 0, 0), 1))
        files = []
        for options in ["--threads", 1], ["--threads", 3, "--memory", "1M"]:
            self.call("ball.obj", 200, "out.svoz", "--solid", "--with", ALL_CHANNELS, "--device", DEVICE,
                      *options)
            files.append((self.folder / "out.svoz").read_bytes())
        self.assertTrue(files[0] == files[1])
        self.write("keep.txt", "ball\n")
        self.write("job.json", json.dumps({
            "source": "ball.obj", "destination": "ids", "format": "npz", "height": 20, "solid": True,
            "keepList": "keep.txt", "with": ALL_CHANNELS, "device": DEVICE}))
        self.call("batch", "job.json")
        self.voxels("ball.obj", 20, "--solid", "--with", ALL_CHANNELS)
        with_ids, without = read_npz(self.folder / "ids/ball.npz"), read_npz(self.folder / "out.npz")
        self.assertEqual(set(with_ids["ids"]), {1})
        self.assertEqual([name for name in ["coords", *NAMES] if with_ids[name] != without[name]], [])
