"""Reading .vox and .binvox files as other tools write them."""
import struct

from harness import BLUE, GREEN, GREY, RED, WHITE, CommandTest, read_svo


def words(*values):
    return struct.pack(f"<{len(values)}i", *values)


def chunk(name, content):
    return name.encode() + words(len(content), 0) + content


def dictionary(pairs):
    texts = [str(text).encode() for pair in pairs.items() for text in pair]
    return words(len(pairs)) + b"".join(words(len(text)) + text for text in texts)


def model(size, *voxels):
    return chunk("SIZE", words(*size)) + chunk("XYZI", words(len(voxels)) + b"".join(map(bytes, voxels)))


def transform(number, child, layer=0, attributes=(), **frame):
    return chunk("nTRN", words(number) + dictionary(dict(attributes)) + words(child, -1, layer, 1)
                 + dictionary(frame))


def group(number, *children):
    return chunk("nGRP", words(number, 0, len(children), *children))


def shape(number, model_number=0):
    return chunk("nSHP", words(number, 0, 1, model_number, 0))


def vox(*chunks, version=150):
    return b"VOX " + words(version) + b"MAIN" + words(0, sum(map(len, chunks))) + b"".join(chunks)


PALETTE = chunk("RGBA",
                b"".join(bytes([*colour, 255]) for colour in (RED, GREEN, BLUE, WHITE)).ljust(1024, b"\0"))
# White at the corner, and red, green and blue at the ends of x, y and z.
AXES = model((2, 3, 4), (0, 0, 0, 4), (1, 0, 0, 1), (0, 2, 0, 2), (0, 0, 3, 3))
DOT = model((1, 1, 1), (0, 0, 0, 1))
BINVOX = b"#binvox 1\ndim 3 3 3\ntranslate 1.5 -2 1e3\nscale 6\ndata\n"
RUNS = bytes([0, 1, 1, 2, 0, 18, 1, 1, 0, 5])


class Imports(CommandTest):
    def imported(self, name, content, channels=3):
        self.facts = self.report("convert", self.write(name, content).name, "out.svo")
        return read_svo(self.folder / "out.svo", channels)

    def assert_invalid(self, name, cases):
        for content, cause in cases:
            with self.subTest(cause):
                self.assert_refused(["convert", self.write(name, content).name, "out.svo"], 1,
                                    f"error: {name}.*{cause}")

    def test_a_vox_comes_upright_and_not_mirrored(self):
        self.assertEqual(self.imported("a.vox", vox(AXES, chunk("rCAM", b"?"), PALETTE, version=200)),
                         {(0, 0, 2): WHITE, (1, 0, 2): RED, (0, 0, 0): GREEN, (0, 3, 2): BLUE})
        self.assertEqual([self.facts[key] for key in ("size", "origin", "warnings")], [[2, 4, 3], None, []])

    def test_without_a_palette_it_has_the_default_one(self):
        numbers = {1: WHITE, 2: (255, 255, 204), 7: (255, 204, 255), 215: (0, 0, 51), 216: (238, 0, 0),
                   226: (0, 238, 0), 245: (0, 0, 17), 255: (17, 17, 17)}
        cells = self.imported("a.vox", vox(model((256, 1, 1), *((i, 0, 0, i) for i in numbers))))
        self.assertEqual({x: colour for (x, _, _), colour in cells.items()}, numbers)

    def test_nested_transforms_turn_and_move_shared_models(self):
        quarter_turn = 1 | 0 << 2 | 1 << 4  # x becomes y
        world = vox(AXES, DOT, transform(0, 1), group(1, 2, 8), transform(2, 3, _r=quarter_turn, _t="10 0 0"),
                    group(3, 4), transform(4, 5, _t="5 1 2"), shape(5), transform(8, 9), shape(9, 1), PALETTE)
        cells = self.imported("a.vox", world)
        self.assertEqual({(x, 5 - z, y): colour for (x, y, z), colour in cells.items()},
                         {(0, 0, 0): RED, (9, 4, 0): WHITE, (9, 5, 0): RED, (7, 4, 0): GREEN,
                          (9, 4, 3): BLUE})

    def test_what_is_hidden_or_a_later_frame_is_left_out_with_a_note(self):
        layer = chunk("LAYR", words(3) + dictionary({"_hidden": 1}) + words(-1))
        for content, note in [
            (vox(DOT, transform(0, 1), group(1, 2, 3, 4), transform(2, 9),
                 transform(3, 9, layer=3, _t="4 0 0"),
                 transform(4, 9, attributes={"_hidden": 1}, _t="8 0 0"), shape(9), layer, PALETTE), "hidden"),
            (vox(chunk("PACK", words(2)), DOT, AXES, PALETTE), "first frame"),
            (vox(DOT, PALETTE) + b"\n", "ignored 1 bytes"),
        ]:
            self.assertEqual(self.imported("a.vox", content), {(0, 0, 0): RED})
            self.assertIn(note, self.facts["warnings"][0])

    def test_glass_is_translucent(self):
        for material, alpha in [
            (chunk("MATL", words(1) + dictionary({"_type": "_glass", "_weight": 1, "_trans": 0.75})), 32),
            (chunk("MATL", words(1) + dictionary({"_type": "_glass", "_weight": 1})), 1),
            (chunk("MATL", words(1) + dictionary({"_type": "_metal", "_trans": 0.75})), 127),
            (chunk("MATT", struct.pack("<iifi", 1, 2, 0.25, 0)), 95),
        ]:
            self.assertEqual(self.imported("a.vox", vox(DOT, PALETTE, material), 4),
                             {(0, 0, 0): (*RED, alpha)})

    def test_a_faulty_vox_is_refused_by_name(self):
        doubling = [group(level, level + 1, level + 1) for level in range(40)]
        self.assert_invalid("bad.vox", [
            (b"RIFF" + vox(DOT)[4:], "does not start with 'VOX '"),
            (vox(DOT, version=300), "version 300"),
            (vox(DOT)[:-1], "truncated"),
            (vox(PALETTE), "no model"),
            (vox(DOT[24:]), "no SIZE"),
            (vox(DOT[:-1]), "past the end of MAIN"),
            (vox(DOT[:24], chunk("XYZI", words(1 << 30))), "cut short"),
            (vox(model((1, 1, 257))), "257, not from 1 to 256"),
            (vox(model((2, 2, 2), (0, 2, 0, 1))), "0, 2, 0 is outside its size"),
            (vox(model((2, 2, 2), (0, 0, 0, 0))), "colour 0"),
            (vox(DOT, transform(0, 1), shape(1, 7)), "model 7, which is missing"),
            (vox(DOT, transform(0, 1)), "node 1 is missing"),
            (vox(DOT, transform(0, 1), shape(1), shape(1)), "two of its nodes"),
            (vox(DOT, transform(0, 1), group(1, 0)), "cycle"),
            (vox(DOT, transform(0, 1, _r=0), shape(1)), "no rotation"),
            (vox(DOT, transform(0, 1, _t="1 2"), shape(1)), "three whole numbers"),
            (vox(DOT, transform(0, 1, attributes={"_hidden": 1}), shape(1)), "hidden"),
            (vox(DOT, group(0, 1, 2), transform(1, 2, _t="70000 0 0"), shape(2)), "limit of 65,536"),
            (vox(DOT, *doubling, shape(40)), "limit of 16,777,216"),
        ])

    def test_a_binvox_has_its_axes_and_placement_however_its_header_was_saved(self):
        for content in [BINVOX + RUNS, BINVOX.replace(b"\n", b"\r\n") + RUNS,
                        BINVOX.replace(b"dim", b"# made by a script\ndim").replace(b" 6", b"\t6.0 ") + RUNS,
                        BINVOX + b"\1\0" + RUNS + b"\1\0"]:
            self.assertEqual(self.imported("a.binvox", content),
                             {(0, 1, 0): GREY, (0, 2, 0): GREY, (2, 0, 1): GREY})
            self.assertEqual([self.facts[key] for key in ("size", "origin", "voxel_size", "warnings")],
                             [[3, 3, 3], [1.5, -2, 1000], 2, []])
        self.assertEqual(self.imported("a.binvox", b"#binvox 1\ndim 1 1 1\ndata\n\1\1"), {(0, 0, 0): GREY})
        self.assertIsNone(self.facts["voxel_size"])

    def test_a_faulty_binvox_is_refused_by_name(self):
        self.assert_invalid("bad.binvox", [
            (b"", "does not start"),
            (BINVOX.replace(b"x 1", b"x 2") + RUNS, "only version"),
            (BINVOX[:-3], "line 5"),
            (BINVOX[:-1], "truncated"),
            (BINVOX + RUNS[:-1], "22 of 27 cells"),
            (BINVOX + RUNS + b"\1\1", "past its 27 cells"),
            (BINVOX + RUNS[:-1] + b"\6", "past its 27 cells"),
            (BINVOX + b"\2\x1b", "value 2"),
            (BINVOX.replace(b"3 3 3", b"3 9 1") + RUNS, "not a cube"),
            (BINVOX.replace(b"3 3 3", b"-3 -3 -3") + RUNS, "positive"),
            (BINVOX.replace(b"3 3 3", b"1e9 1e9 1e9") + RUNS, "limit of 4,096"),
            (BINVOX.replace(b"1.5", b"1,5") + RUNS, "line 3"),
            (BINVOX.replace(b"scale 6", b"scale nan") + RUNS, "line 4"),
        ])
