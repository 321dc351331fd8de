"""Baked scenes."""
import gzip
import resource
import struct
import zlib

from gltf import CORNERS, Document, arm, wall
from harness import BLUE, DEMO_MODEL, GOLDEN, GREEN, QUARTERS, RED, WALL, CommandTest, png

OPTIONS = [[], ["--opaque"], ["--animation", "bend", "--time", 0.4], ["--animation", "puff", "--time", 0.5]]


def puppet():
    """Something of each kind that a baked scene holds. tests/golden/puppet-v1.vxb was baked from it."""
    made = arm().paint(png([[(*RED, 255), (*GREEN, 128)], [(*BLUE, 255), (0, 0, 0, 0)]]), name="felt",
                       alphaMode="BLEND")
    made.attributes["NORMAL"] = made.accessor([(0, 0, 1)] * 4)
    made.attributes["TANGENT"] = made.accessor([(1, 0, 0, -1)] * 4)
    made.attributes["COLOR_0"] = made.accessor([(1, 1, 0.5 + x / 2, 1 - y / 2) for x, y in CORNERS])
    made.primitive["targets"] = [{"POSITION": made.accessor([(0, 0, x * y) for x, y in CORNERS])}]
    made["meshes"][0]["weights"] = [0.25]
    return made.animate("puff", 0, "weights", [0, 1], [0, 0, 2, 0, 1, 0], "CUBICSPLINE")


class Baked(CommandTest):
    def result(self, model, *options):
        self.call(model, 24, "out.svo", *options)
        return (self.folder / "out.svo").read_bytes()

    def test_it_gives_the_bytes_and_the_facts_of_its_source(self):
        self.write("puppet.glb", puppet().binary())
        self.write("wall.obj", WALL + "vn 0 0 1\nv 0 0 1\nf 1//1 2//1 5//1\nf 1 1 2\n")
        self.write("wall.mtl", "newmtl paint\nd 0.8\nmap_Kd leaf.png\nmap_d comb.png\n")
        self.write("leaf.png", png([[(x, y, 0, 255 * (x < 30)) for x in range(50)] for y in range(50)]))
        self.write("comb.png", png([[(255 * (x % 3 > 0),) * 3 for x in range(99)]]))
        for source, choices in [("puppet.glb", OPTIONS), ("wall.obj", OPTIONS[:2]),
                                (DEMO_MODEL, OPTIONS[:1])]:
            wanted = [self.result(source, *options) for options in choices]
            self.assertEqual(len(set(wanted)), len(choices))
            for baked in ("a.vxb", "a.VXB.gz"):
                self.call("bake", source, baked)
                self.assertEqual([self.result(baked, *options) for options in choices], wanted)
                self.assertEqual({**self.report("info", baked), "warnings": []},
                                 {**self.report("info", source), "warnings": []})
            self.assertEqual(gzip.decompress((self.folder / "a.VXB.gz").read_bytes()),
                             (self.folder / "a.vxb").read_bytes())

    def test_a_plain_gltf_gives_the_same_bytes_with_assimp_which_bakes_it_and_without(self):
        packed = {"code": "B", "normalized": True}
        shades = [(255, 0, 0, 255), (0, 255, 0, 90), (0, 0, 255, 255), (9, 9, 9, 200)]
        second_set = wall().paint(QUARTERS, reference={"texCoord": 1})
        second_set.attributes["TEXCOORD_1"] = second_set.accessor([(70 * y, 200 * x) for x, y in CORNERS],
                                                                  **packed)
        second_set.primitive["indices"] = second_set.accessor([0, 1, 2, 0, 2, 3], "B")
        unindexed = Document()
        unindexed.attributes["POSITION"] = unindexed.accessor([(0, 0, 0), (1, 0, 0), (0.3, 1, 0.7)])
        for made in [wall(shades, **packed).paint(QUARTERS, alphaMode="MASK"), second_set, unindexed,
                     wall(shades, **packed).paint(factor=[1, 1, 1, 0.9], alphaMode="BLEND"),
                     wall([shade[:3] for shade in shades], **packed),
                     wall().paint(QUARTERS, reference={"texCoord": 3})]:
            self.call("bake", self.write("a.glb", made.binary()), "a.vxb")
            self.assertEqual(self.result("a.glb"), self.result("a.vxb"))

    def test_a_pose_that_is_baked_is_the_one_it_opens_in_and_others_remain(self):
        self.write("puppet.glb", puppet().binary())
        self.call("bake", "puppet.glb", "a.vxb", *OPTIONS[2])
        self.call("bake", "a.vxb", "a.vxb", "--force")
        self.assertEqual(self.result("a.vxb"), self.result("puppet.glb", *OPTIONS[2]))
        self.assertEqual(self.result("a.vxb", *OPTIONS[3]), self.result("puppet.glb", *OPTIONS[3]))

    def test_the_golden_file_opens_whole(self):
        golden = GOLDEN / "puppet-v1.vxb"
        self.write("puppet.glb", puppet().binary())
        self.assertEqual(self.report("info", golden), self.report("info", "puppet.glb"))
        for options in OPTIONS:
            self.assertEqual(self.result(golden, *options), self.result("puppet.glb", *options))

    def test_the_layout_is_the_documented_one(self):
        self.call("bake", self.write("puppet.glb", puppet().binary()), "a.vxb")
        data = (self.folder / "a.vxb").read_bytes()
        self.assertEqual(struct.unpack_from("<8sIIQ", data),
                         (b"\x89VXB\r\n\x1a\n", 3, zlib.crc32(data[16:]), len(data)))
        offsets, counts = zip(*struct.iter_unpack("<QQ", data[144:368]))
        self.assertEqual(counts[1:12], (4, 2, 1, 1, 1, 5, 3, 2, 1, 2, 2))
        first_float, *layout = struct.unpack_from("<Q12I", data, offsets[2])
        self.assertEqual(layout, [4, 18, 0, 3, 6, 10, 0, 0, 0, 0, 12, 16])
        third_vertex = struct.unpack_from("<18f", data, offsets[0] + 4 * (first_float + 2 * 18))
        self.assertEqual(third_vertex, (1, 1, 0, 0, 0, 1, 1, 0, 0, -1, 1, 0, 1, 1, 1, 0.5, 1, 1))
        self.assertEqual(struct.unpack_from("<7d", data, offsets[2] + 232), (0, 0, 0, 1, 1, 0, 0.5 ** 0.5))
        self.assertEqual(struct.unpack_from("<5fI", data, offsets[2] + 148), (1, 1, 0, 0, 0, 0xFFFFFFFF))
        self.assertEqual(struct.unpack_from("<6d", data, offsets[7] + 208), (0, 0, 0, 1, 1, 0.25))
        name, = struct.unpack_from("<I", data, offsets[7])
        self.assertEqual(data[offsets[13] + name:][:4], b"arm\0")

    def test_a_damaged_or_later_file_is_refused(self):
        data = (GOLDEN / "puppet-v1.vxb").read_bytes()
        packed = gzip.compress(data)
        for content, words in [(data[:100], "truncated"), (data[:-1], "truncated"), (data + b"\0", "damaged"),
                               (data[:400] + b"\1" + data[401:], "checksum"), (b"v 0 0 0\n", "not a baked"),
                               (data[:8] + b"\4" + data[9:], "version 4"), (packed[:-5], "truncated"),
                               (gzip.compress(data[:-1]), "damaged"),
                               (gzip.compress(data + b"\0"), "damaged"),
                               (gzip.compress(data[:16] + b"\xff" * 8 + data[24:]), "truncated")]:
            with self.subTest(words):
                self.assert_unreadable("a.vxb", content, words)

    def test_a_failed_bake_leaves_nothing(self):
        self.assert_refused(["bake", "cube.obj", "out.svo"], 2, r"\.vxb")
        self.assert_refused(["bake", "gone.obj", "a.vxb"], 1, "gone.obj")
        for name in ("a.vxb", "a.vxb.gz"):
            self.assert_refused(["bake", DEMO_MODEL, name], 1, f"cannot write {name}: File too large",
                                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
