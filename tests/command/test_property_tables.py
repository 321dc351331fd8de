"""The ids and names of objects in a .glb, as EXT_mesh_features and EXT_structural_metadata have them."""
import json
import struct

from jobs import JobTest, boxes, room, site


class Mesh:
    def __init__(self, data):
        length, = struct.unpack_from("<I", data, 12)
        self.document = json.loads(data[20:20 + length])
        self.start = 28 + length
        self.buffer = data[self.start:]

    def view(self, number):
        view = self.document["bufferViews"][number]
        return self.buffer[view["byteOffset"]:][:view["byteLength"]]

    def words(self, view):
        return [word for word, in struct.iter_unpack("<I", self.view(view))]

    def rows(self):
        """The table's ids and names."""
        table, = self.document["extensions"]["EXT_structural_metadata"]["propertyTables"]
        name = table["properties"]["name"]
        ends = self.words(name["stringOffsets"])
        names = [self.view(name["values"])[start:end].decode() for start, end in zip(ends, ends[1:])]
        return list(zip(self.words(table["properties"]["id"]["values"]), names, strict=True))

    def attribute(self, primitive, name):
        accessor = self.document["accessors"][primitive["attributes"][name]]
        stride = self.document["bufferViews"][accessor["bufferView"]]["byteStride"]
        data = self.view(accessor["bufferView"])
        return [struct.unpack_from("<f", data, accessor["byteOffset"] + i * stride)[0]
                for i in range(accessor["count"])]

    def picked(self):
        """The pairs of a vertex's id and what its first set of feature ids leads to."""
        rows, pairs = self.rows(), set()
        for primitive in self.document["meshes"][0]["primitives"]:
            first = primitive["extensions"]["EXT_mesh_features"]["featureIds"][0]
            for own, row in zip(self.attribute(primitive, "_FEATURE_ID_0"),
                                self.attribute(primitive, f"_FEATURE_ID_{first['attribute']}")):
                pairs.add((own, None if row == first["nullFeatureId"] else rows[int(row)]))
        return pairs


class PropertyTables(JobTest):
    def mesh(self, path):
        return Mesh((self.folder / path).read_bytes())

    def test_each_tile_has_the_rows_that_it_uses(self):
        self.write("in/site.glb", site())
        self.write("keep.txt", "House\n\nTür\nShed, old")
        names = {1: "House", 3: "Tür", 4: "Shed, old"}
        self.run_job(format="tiles", content="glb", voxelSize=0.5, tileSize=16, keepList="keep.txt")
        meshes = [self.mesh(tile.path) for tile in self.tiles() if tile.level is not None]
        for mesh in meshes:
            self.assertEqual(mesh.picked(), {(own, (own, names[own])) for own, _ in mesh.rows()})
            self.assertEqual((mesh.start % 8, len(mesh.buffer) % 8), (0, 0))
        self.assertEqual({len(mesh.rows()) for mesh in meshes}, {1, 2, 3})

    def test_a_name_that_is_not_utf_8_is_mended(self):
        text = boxes(("T\xfcr", (0, 0, 0), (1, 1, 1)), ('a"\\', (1, 0, 0), (2, 1, 1)))
        self.write("in/a.obj", text.encode("latin-1"))
        self.write("keep.txt", b'T\xfcr\na"\\')
        self.run_job(format=["glb", "svoz"], height=4, solid=True, keepList="keep.txt")
        self.assertEqual(self.mesh("out/a.glb").picked(), {(1, (1, "T\ufffdr")), (2, (2, 'a"\\'))})
        self.call("convert", "out/a.svoz", "converted.glb")
        self.assertEqual(sorted(self.mesh("converted.glb").rows()), sorted(self.mesh("out/a.glb").rows()))

    def test_air_that_objects_enclose_together_is_no_feature(self):
        self.write("in/room.obj", room(16))
        self.write("keep.txt", "\n".join(f"wäll{number}" for number in range(1, 7)))
        self.run_job(format="tiles", content="glb", voxelSize=1, tileSize=8, levels=1, solid="enclosed",
                     keepList="keep.txt")
        for tile in self.tiles():
            if tile.level == 0:
                self.assertIn((0, None), self.mesh(tile.path).picked())
                self.assertEqual(len(self.mesh(tile.path).rows()), 3)

    def test_a_mesh_without_ids_has_no_extension(self):
        self.call("cube.obj", 4, "out.glb")
        self.assertNotIn(b"EXT_", (self.folder / "out.glb").read_bytes())
