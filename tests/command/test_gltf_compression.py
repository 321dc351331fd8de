"""glTF that Draco or meshopt has compressed."""
import random
import struct

from gltf import CORNERS, arm, data_uri, draco, draco_stream, meshopt, wall
from harness import BLUE, GREEN, QUARTERS, RED, UPRIGHT, WALL, WHITE, CommandTest

FLIPPED_WALL = WALL.replace("vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1", "vt 0 1\nvt 1 1\nvt 1 0\nvt 0 0")
# Its colours are bytes, which also serve as quantized positions.
COLOURED_WALL = """ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y
property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nelement face 2
property list uchar int vertex_indices\nend_header
0 0 0 0 0 9\n1 0 0 255 0 9\n1 1 0 255 255 9\n0 1 0 0 255 9\n3 0 1 2\n3 0 2 3
"""


class Compressed(CommandTest):
    def save(self, document):
        return self.write("a.glb", document.binary())


class Meshopt(Compressed):
    def test_attributes_and_both_kinds_of_indices_are_read(self):
        for extension in ("EXT_meshopt_compression", "KHR_meshopt_compression"):
            for mode, code in (("TRIANGLES", "H"), ("TRIANGLES", "I"), ("INDICES", "H")):
                document = wall().paint(QUARTERS)
                points = [(9 * x, 9 * y, 0) for x, y in CORNERS]
                document.attributes["POSITION"] = document.accessor(points, "h")
                document.primitive["indices"] = document.accessor([0, 1, 2, 0, 2, 3], code)
                for accessor in document.attributes.values():
                    meshopt(document, accessor, extension=extension)
                meshopt(document, document.primitive["indices"], mode, extension)
                self.assertEqual(self.cells(self.save(document), 2), UPRIGHT)
                self.assertEqual(self.bounds("a.glb"), [0, 0, 0, 9, 9, 0])

    def test_filters_are_undone(self):
        document = wall()
        eighths = [tuple(0xFD << 24 | value for value in (12 * x, 20 * y, 0)) for x, y in CORNERS]
        document.attributes["POSITION"] = document.accessor(eighths, "I", componentType=5126)
        meshopt(document, document.attributes["POSITION"], filter="EXPONENTIAL")
        self.assertEqual(self.bounds(self.save(document)), [0, 0, 0, 1.5, 2.5, 0])

        # The last number's low bits say which component is left out as the largest: z, so half a turn.
        document = wall().animate("", 0, "rotation", [0], [(0, 0, 0, 0x7FFE)], code="h", normalized=True)
        meshopt(document, len(document["accessors"]) - 1, filter="QUATERNION")
        self.assertEqual(self.bounds(self.save(document), "--time", 0), [-1, -1, 0, 0, 0, 0])

        document = wall()
        axes = [(127, 0, 127, 0), (0, 127, 127, 0), (0, 0, 127, 0), (-127, 0, 127, 0)]
        document.attributes["POSITION"] = document.accessor(axes, "b", type="VEC3", normalized=True)
        document["bufferViews"][-1]["byteStride"] = 4
        meshopt(document, document.attributes["POSITION"], filter="OCTAHEDRAL")
        self.assertEqual(self.bounds(self.save(document)), [-1, 0, 0, 1, 1, 1])

    def test_a_fallback_buffer_need_not_be_there(self):
        document = wall().paint(QUARTERS)
        meshopt(document, 0)
        document["buffers"][0]["uri"] = "a.fallback.bin"
        self.assertEqual(self.cells(self.save(document), 2), UPRIGHT)

    def test_what_is_newer_than_the_library_is_read_or_refused_by_name(self):
        # Version 1, in which every byte stays as in the last vertex, and a filter for colours.
        version_1 = b"\xa1\xaa" + bytes(19) + bytes([*GREEN, 255, 0])
        for stream, fields, stored, words in [(version_1, {}, (*GREEN, 255), "newer attribute encoding"),
                                              (None, {"filter": "COLOR"}, (255, 0, 0, 255), "COLOR filter")]:
            colour = GREEN if stream else WHITE
            document = wall([stored] * 4, code="B", normalized=True)
            packed = meshopt(document, 3, extension="KHR_meshopt_compression", **fields)
            if stream:
                packed.update(document["bufferViews"][document.view(stream)])
            with self.start(self.save(document), 1, "out.svo", "--device", "cpu") as process:
                errors = process.communicate()[1]
            if process.returncode:
                self.assertRegex(errors, f"error: .*{words}.*too old.*EXT_meshopt_compression")
                document["buffers"] = [{"uri": data_uri(wall([(*colour, 255)] * 4, code="B").data)}]
            self.assertEqual(self.cells(self.save(document), 1), {(0, 0, 0): colour})

    def test_faults_are_named(self):
        for change, words in [({"byteLength": 40}, "damaged"), ({"count": 10 ** 11}, "damaged"),
                              ({"byteStride": 6}, "does not allow"), ({"mode": "ZIP"}, "does not allow"),
                              ({"mode": "TRIANGLES", "byteStride": 4}, "does not allow"),
                              ({"filter": "QUATERNION"}, "does not allow"), ({"buffer": 1}, "has no data"),
                              ({"byteOffset": 9999}, "past its buffer")]:
            with self.subTest(change):
                document = wall()
                meshopt(document, 0).update(change)
                self.assert_unreadable("a.glb", document.binary(), words)


class Draco(Compressed):
    def textured(self, stream):
        return draco(wall().paint(QUARTERS), stream, POSITION=0, TEXCOORD_0=1)

    def test_both_of_its_encodings_are_read(self):
        for level in ("0", "7", "10"):
            document = self.textured(draco_stream("a.obj", FLIPPED_WALL, "-cl", level))
            self.assertEqual(self.cells(self.save(document), 2), UPRIGHT)

    def test_an_attribute_may_be_quantized_too(self):
        stream = draco_stream("a.ply", COLOURED_WALL)
        for normalized, bounds in ((False, [0, 0, 9, 255, 255, 9]), (True, [0, 0, 0.0353, 1, 1, 0.0353])):
            document = draco(wall([RED] * 4, code="B", normalized=True), stream, POSITION=1, COLOR_0=1)
            document["accessors"][0].update(componentType=5121, normalized=normalized)
            self.assertEqual(self.bounds(self.save(document)), bounds)
            self.assertEqual(self.cells("a.glb", 1), {(0, 0, 0): (188, 188, 53)})

    def test_other_attributes_morph_targets_and_skins_are_read_as_usual(self):
        document = draco(arm(), draco_stream("a.ply", COLOURED_WALL, "-cl", "0"), POSITION=0)
        document.attributes["COLOR_0"] = document.accessor([(0, 0, 1)] * 4)
        document.primitive["targets"] = [{"POSITION": document.accessor([(0, 0, 2)] * 4)}]
        document["meshes"][0]["weights"] = [1]
        self.assertEqual(self.bounds(self.save(document), "--time", 1), [0, 0, 2, 2, 1, 2])
        self.assertEqual(set(self.cells("a.glb", 2).values()), {BLUE})

    def test_faults_are_named(self):
        stream = draco_stream("a.obj", FLIPPED_WALL, "-cl", "0")
        self.assert_unreadable("a.glb", draco(wall(), stream, POSITION=7).binary(), "Draco .*no POSITION")
        self.assert_unreadable("a.glb", draco(wall(), stream, POSITION=1).binary(), "wrong type")
        self.assert_unreadable("a.glb", self.textured(b"DRACO\x09" + stream[6:]).binary(), "version")
        vast = stream[:11] + b"\x02\xff\xff\xff\xff\x07\x01"  # two faces, and 2^31 vertices
        vast += struct.pack("<6I", 0, 1, 2, 0, 2, 3) + stream[20:]
        self.assert_unreadable("a.glb", self.textured(vast).binary(), "damaged")
        for length in range(0, len(stream), 7):
            self.assert_unreadable("a.glb", self.textured(stream[:length]).binary(), "damaged")

    def test_a_changed_stream_ends_in_a_result_or_an_error(self):
        choose = random.Random(1)
        whole = draco_stream("a.obj", FLIPPED_WALL)
        for _ in range(40):
            stream = bytearray(whole)
            stream[choose.randrange(7, len(stream))] = choose.randrange(256)
            with self.start("info", self.save(self.textured(bytes(stream)))) as process:
                errors = process.communicate()[1]
            self.assertEqual(process.returncode, int("error: " in errors), errors)
