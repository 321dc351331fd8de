"""Images of every depth are read rightly, and those that are cut short are left out."""
import struct
import zlib

from harness import RED, WALL, CommandTest, png, read_svo

BROWN = (200, 100, 30)


def deep(values):
    """Widens to 16-bit values whose two bytes differ, so that swapping them shows."""
    return b"".join(struct.pack(">H", 257 * value + 40) for value in values)


def any_png(depth, kind, row):
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", 1, 1, depth, kind, 0, 0, 0),
              b"IDAT" + zlib.compress(b"\0" + row), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body)) for body in chunks)


def psd(depth, is_packed, data):
    return b"8BPS" + struct.pack(">H6xHIIHH12xH", 1, 3, 1, 1, depth, 3, is_packed) + data


def tga(kind, bits, data):
    return struct.pack("<BBB9xHHBB", 0, 0, kind, 4, 4, bits, 0) + data


def bmp(rows):
    return struct.pack("<2sI4xIIiiHH24x", b"BM", 54 + len(rows), 54, 40, 4, 4, 1, 24) + rows


def hdr(width, data):
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X %d\n" % width + data


WHOLE = {
    "8-bit PPM": (b"P6 2 2 255\n" + bytes(BROWN) * 4, BROWN),
    "8-bit PGM": (b"P5\n# made by hand\n1 1\n255\n\x0a", (10, 10, 10)),
    "16-bit PPM": (b"P6 2 2 65535\n" + deep(BROWN) * 4, BROWN),
    "16-bit PGM": (b"P5 1 1 65535\n" + deep([100]), (100, 100, 100)),
    "10-bit PPM": (b"P6 1 1 1023\n" + struct.pack(">3H", 1023, 401, 0), (255, 100, 0)),
    "4-bit PPM": (b"P6 1 1 15\n\x0f\x05\0", (255, 85, 0)),
    "1-bit PGM": (b"P5 1 1 1\n\1", (255, 255, 255)),
    "PPM in text": (b"P3\r\n1 1 # size\r\n100\r\n100 20 0", (255, 51, 0)),
    "PGM in text": (b"P2 1 1 5 1", (51, 51, 51)),
    "PNG": (png([[BROWN]]), BROWN),
    "16-bit PNG": (any_png(16, 2, deep(BROWN)), BROWN),
    "grey PNG with alpha": (any_png(8, 4, b"\x64\xff"), (100, 100, 100)),
    "16-bit grey PNG with alpha": (any_png(16, 4, deep([100]) + b"\xff\xff"), (100, 100, 100)),
    "2-bit PNG": (any_png(2, 0, b"\x40"), (85, 85, 85)),
    "PSD": (psd(8, False, bytes(BROWN)), BROWN),
    "packed PSD": (psd(8, True, b"\0\2" * 3 + b"".join(bytes([0, value]) for value in BROWN)), BROWN),
    "16-bit PSD": (psd(16, False, deep(BROWN)), BROWN),
    "TGA": (tga(2, 24, bytes(BROWN[::-1]) * 16), BROWN),
    "packed TGA": (tga(10, 24, (b"\x83" + bytes(BROWN[::-1])) * 4), BROWN),
    "grey TGA with alpha": (tga(3, 16, b"\x64\xff" * 16), (100, 100, 100)),
    "BMP": (bmp(bytes(BROWN[::-1]) * 16), BROWN),
    "HDR": (hdr(2, b"\0\x80\0\x81" * 2), (0, 255, 0)),
    "packed HDR": (hdr(8, b"\2\2\0\x08\x88\0\x88\x80\x88\0\x88\x81"), (0, 255, 0)),
}


class Images(CommandTest):
    def outcome(self, image):
        self.write("wall.mtl", "newmtl paint\nKd 1 0 0\nmap_Kd image\n")
        self.write("image", image)
        facts = self.report(self.write("wall.obj", WALL), 2, "out.svo", "--device", "cpu")
        return set(read_svo(self.folder / "out.svo").values()), "\n".join(facts["warnings"])

    def assert_left_out(self, image, words):
        colours, warning = self.outcome(image)
        self.assertEqual(colours, {RED})
        self.assertRegex(warning, f"texture image is left out.*{words}")

    def test_each_depth_gives_its_colour(self):
        for name, (image, colour) in WHOLE.items():
            with self.subTest(name):
                self.assertEqual(self.outcome(image), ({colour}, ""))

    def test_one_that_is_cut_short_is_left_out(self):
        for name, (image, _) in WHOLE.items():
            for length in {len(image) - 1, len(image) - 3, len(image) * 3 // 4, len(image) // 2, 3}:
                with self.subTest(name, length=length):
                    self.assert_left_out(image[:length], "")

    def test_what_cannot_be_read_rightly_is_named(self):
        for image, words in [(b"P6 1 1 0\n\0\0\0", "header"), (b"P6 1 1 65536\n" + bytes(6), "header"),
                             (b"P6 0 1 255\n", "header"), (b"P5 1 1 15\n\x10", "above the greatest"),
                             (b"P2 1 1 15\nx", "not a number"), (b"P6 9000 9000 65535\n\0", "truncated"),
                             (psd(16, True, b"\0\3" * 3 + b"\1\x80\0" * 3), "PSD of 16 bits")]:
            with self.subTest(words):
                self.assert_left_out(image, words)

    def test_a_header_may_be_long(self):
        image = b"P6\n#" + b"x" * 100000 + b"\n1 1 255\n" + bytes(BROWN)
        self.assertEqual(self.outcome(image), ({BROWN}, ""))
