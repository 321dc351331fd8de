"""Each variant of each format of image gives the picture that was saved, or is left out by name."""
import io
import random
import struct
import subprocess
import zlib

from PIL import Image

from gltf import wall
from harness import RED, SANITIZED, CommandTest
from samples_images import (LARGE, PICTURE, bmp, dds, each, exr, flat, linear, pillow, png_data, png_header,
                            png_of_chunks, samples, tga, tiff)

SIZE = (6, 5)
GREYS = each(PICTURE, lambda pixel: pixel[:1] * 3)
CLEAR = each(PICTURE, lambda pixel: (*pixel, 0 if pixel[0] == 10 else 204))
PREMULTIPLIED = each(CLEAR, lambda pixel: (*(round(value * pixel[3] / 255) for value in pixel[:3]), pixel[3]))
LARGE_PICTURE = [[(x // 2, y // 2, (x + y) // 3) for x in range(LARGE)] for y in range(LARGE)]


def blue_first(picture):
    return bytes(flat(each(picture, lambda pixel: (*pixel[2::-1], *pixel[3:]))))


def in_rows(pixels, width):
    return [pixels[start:start + width] for start in range(0, len(pixels), width)]


def as_pillow_reads(image):
    opened = Image.open(io.BytesIO(image)).convert("RGBA")
    return in_rows(list(opened.getdata()), opened.width)


def comparable(pixel):
    """Returns the pixel with alpha, and without its colour if it is fully transparent."""
    rgba = (*pixel, 255)[:4]
    return rgba if rgba[3] else (0, 0, 0, 0)


class ImageTest(CommandTest):
    def decoded(self, image, is_embedded=False):
        """The picture that a baked scene holds, or None, and the warnings. No library may print anything."""
        self.write("image", image)
        self.write("wall.glb", wall().paint(image if is_embedded else "image", alphaMode="BLEND").binary())
        errors = self.call("bake", "wall.glb", "wall.vxb")[1].splitlines()
        warnings = [line for line in errors if "warning: " in line]
        self.assertEqual([line for line in errors if line not in warnings and "wall.vxb" not in line], [])
        scene = (self.folder / "wall.vxb").read_bytes()
        textures, count, texels = struct.unpack_from("<3Q", scene, 224)
        if count == 0:
            return None, "\n".join(warnings)
        width, height = struct.unpack_from("<2I", scene, textures + 4)
        pixels = struct.iter_unpack("4B", scene[texels:texels + 4 * width * height])
        return in_rows(list(pixels), width), "\n".join(warnings)

    def assert_shows(self, image, picture, within=0, warning="^$"):
        rows, warnings = self.decoded(image)
        self.assertRegex(warnings, warning)
        self.assertEqual((len(rows[0]), len(rows)), (len(picture[0]), len(picture)))
        found, wanted = (flat(each(side, comparable)) for side in (rows, picture))
        self.assertLessEqual(max(abs(a - b) for a, b in zip(found, wanted)), within)

    def assert_all_show(self, cases):
        for name, case in cases.items():
            with self.subTest(name):
                self.assert_shows(*case)

    def assert_left_out(self, image, words):
        rows, warnings = self.decoded(image)
        self.assertIsNone(rows)
        self.assertRegex(warnings, f"texture image is left out.*{words}")


class Table(ImageTest):
    def test_formats_without_a_decoder_are_named_with_a_converter(self):
        for head, words in [(b"\xabKTX 20\xbb\r\n\x1a\n", "KTX2.*ktx extract"),
                            (b"\0\0\0\x1cftypavif", "AVIF.*avifdec"),
                            (b"\0\0\0\x18ftypheic", "HEIC.*heif-convert"), (b"\xff\x0a", "JPEG XL.*djxl"),
                            (b"\0\0\0\x0cJXL \r\n\x87\n", "JPEG XL"), (b"<html>", "any known format"),
                            (b"\xff\x4f\xff\x51", "JPEG 2000.*opj_decompress")]:
            with self.subTest(words):
                self.assert_left_out(head + bytes(40), words)

    def test_each_sample_is_read_alike_from_a_file_and_from_memory(self):
        for name, image in samples().items():
            with self.subTest(name):
                self.assertEqual(self.decoded(image, True), (self.decoded(image)[0], ""))

    def test_each_sample_is_left_out_if_it_is_cut_short(self):
        for name, image in samples().items():
            cuts = range(len(image))
            for length in cuts:
                self.write(f"{length}.cut", image[:length])
            self.write("a.mtl", "".join(f"newmtl {length}\nmap_Kd {length}.cut\n" for length in cuts))
            self.write("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n" + "".join(
                f"usemtl {length}\nf 1/1 2/1 3/1\n" for length in cuts))
            errors = self.call("a.obj", 1, "out.svo", "--device", "cpu")[1]
            with self.subTest(name):
                self.assertEqual([length for length in cuts if f" {length}.cut is left out" not in errors],
                                 [])

    def test_a_short_file_that_states_a_huge_size_is_left_out(self):
        side = 16383
        jpeg, webp = pillow(PICTURE, "JPEG", progressive=True), pillow(PICTURE, "WEBP", lossless=True)
        sizes = jpeg.index(b"\xff\xc2") + 5
        self.peak_and_hash(4)  # a driver compiles its shaders
        idle = self.peak_and_hash(4)[0]
        for name, image in {
                "PNG": png_of_chunks(png_header(side, side), b"IDAT" + zlib.compress(bytes(side)), b"IEND"),
                "JPEG": jpeg[:sizes] + struct.pack(">HH", side, side) + jpeg[sizes + 4:],
                "WebP": webp[:21] + struct.pack("<I", side << 14 | side) + webp[25:],
                "TIFF": tiff(PICTURE, more={256: [side], 257: [side], 278: [side]}),
                "TIFF's tiles": tiff(PICTURE, tile=(16, 16), more={322: [32768], 323: [32768]}),
                "EXR": exr(each(PICTURE, linear), stated=(side, side)),
                "DDS": dds((side, side), bytes(64), b"DXT1"),
                "TGA": tga((side, side), 10, 24, 0, b"\xffabc" * 9), "BMP": bmp((side, side), 24, [bytes(9)]),
                "GIF": b"GIF89a" + struct.pack("<HH", side, side) + pillow(PICTURE, "GIF")[10:],
                "HDR": b"#?RADIANCE\n\n-Y 16383 +X 16383\n\2\2\x3f\xff"}.items():
            with self.subTest(name):
                self.assert_left_out(image, "(cannot be decoded|the limit)")
                self.assertLess(self.peak_and_hash(4, model="wall.glb")[0] - idle, 400 if SANITIZED else 32)

    def test_a_large_image_of_one_colour_is_read_however_short_its_file(self):
        for name, options in [("a.webp", {"lossless": True, "method": 0}), ("a.gif", {}),
                              ("a.tiff", {"compression": "zstd", "strip_size": 1 << 30})]:
            with self.subTest(name):
                image = Image.new("P", (4200, 4200))
                image.putpalette(RED)
                (image.convert("RGB") if options else image).save(self.folder / name, **options)
                self.write("wall.glb", wall().paint(name).binary())
                self.assertEqual(set(self.cells("wall.glb", 2).values()), {RED})

    def test_a_palette_may_be_in_any_format(self):
        self.write("palette", tiff([[(1, 2, 3)]]))
        self.call("cube.obj", 2, "out.vox", "--palette", "palette")
        self.assertIn(b"RGBA\0\4\0\0\0\0\0\0\1\2\3\xff", (self.folder / "out.vox").read_bytes())


class PngAndJpeg(ImageTest):
    def test_each_kind_of_large_png(self):
        clear = each(LARGE_PICTURE, lambda pixel: (*pixel, 255 * (pixel[0] % 3 > 0)))
        images = {mode: pillow(clear, "PNG", mode) for mode in ("1", "L", "LA", "RGB", "RGBA")}
        images["palette"] = pillow(LARGE_PICTURE, "PNG", "P", transparency=3)
        images["colour key"] = pillow(LARGE_PICTURE, "PNG", transparency=LARGE_PICTURE[5][7])
        deep = each(LARGE_PICTURE, lambda pixel: [byte for value in pixel for byte in (value, 99)])
        images["16 bits, interlaced"] = png_of_chunks(png_header(LARGE, LARGE, 16, is_interlaced=True),
                                                      b"IDAT" + png_data(deep, True), b"IEND")
        self.assert_all_show({name: (image, as_pillow_reads(image)) for name, image in images.items()})

    def test_a_slightly_wrong_png_is_read_at_any_size(self):
        for picture in (PICTURE, LARGE_PICTURE):
            header, data = png_header(len(picture[0]), len(picture)), png_data(picture)
            self.assert_all_show({name: (image, picture) for name, image in {
                "CRCs": png_of_chunks(header, b"IDAT" + data, b"IEND", checksum=len),
                "Adler-32": png_of_chunks(header, b"IDAT" + data[:-4] + bytes(4), b"IEND"),
                "no Adler-32": png_of_chunks(header, b"IDAT" + data[:-4], b"IEND"),
                "interlaced, with no Adler-32": png_of_chunks(
                    png_header(len(picture[0]), len(picture), is_interlaced=True),
                    b"IDAT" + png_data(picture, True)[:-4], b"IEND"),
                "junk at the end": png_of_chunks(header, b"IDAT" + data, b"IEND") + b"junk",
                "junk in the data": png_of_chunks(header, b"IDAT" + data + b"junk", b"IEND"),
                "a row too many": png_of_chunks(header, b"IDAT" + png_data(picture + picture[:1]), b"IEND"),
                "too small a window": png_of_chunks(header, b"IDAT\x08\x1d" + data[2:], b"IEND"),
                "bad chunks": png_of_chunks(header, b"iCCPx", b"a b?", b"IDAT" + data[:9], b"tEXt", b"IDAT",
                                            b"IDAT" + data[9:], b"IEND")}.items()})

    def test_a_large_png_with_too_little_or_far_too_much_data(self):
        header = png_header(LARGE, LARGE)
        self.assert_left_out(png_of_chunks(header, b"IDAT" + png_data(LARGE_PICTURE[1:]), b"IEND"),
                             "image data")
        self.assert_left_out(png_of_chunks(header, b"IDAT" + zlib.compress(bytes(64 << 20), 1), b"IEND"),
                             "far more data")

    def test_xcodes_png(self):
        data = png_data(each(PREMULTIPLIED, lambda pixel: (*pixel[2::-1], pixel[3])))[2:-4]
        self.assert_shows(png_of_chunks(b"CgBI\x50\0\x20\2", png_header(*SIZE, kind=6), b"IDAT" + data,
                                        b"IEND"), CLEAR, 1)

    def test_each_kind_of_jpeg_at_any_size(self):
        for picture in ([row[:20] for row in LARGE_PICTURE[:12]], LARGE_PICTURE):
            plain, inks = pillow(picture, "JPEG", quality=95), pillow(picture, "JPEG", "CMYK", quality=95)
            tables = plain.index(b"\xff\xdb")
            self.assert_all_show({name: (image, picture, 4) for name, image in {
                "baseline": plain, "progressive": pillow(picture, "JPEG", quality=95, progressive=True),
                "CMYK": inks, "CMYK without Adobe's marker": inks.replace(b"Adobe", b"other"),
                "junk": plain[:tables] + b"\0\1" + plain[tables:] + b"junk",
                "comments": plain[:2] + (b"\xff\xfe\xff\xff" + b"\xff" * 65533) * 3 + plain[2:]}.items()})
            grey = pillow(picture, "JPEG", "L")
            self.assert_shows(grey, as_pillow_reads(grey), 1)

    def test_a_jpeg_that_cannot_be_read_rightly(self):
        whole = pillow(LARGE_PICTURE, "JPEG")
        self.assert_left_out(whole[:len(whole) * 2 // 3] + b"\xff\xd9", "premature end")
        self.assert_left_out(whole.replace(b"\xff\xc0", b"\xff\xc9"), "arithmetic")
        scans = pillow(LARGE_PICTURE, "JPEG", progressive=True)
        first = scans[scans.index(b"\xff\xda"):]
        self.assert_left_out(scans.replace(first, first[:first.index(b"\xff\xc4")] * 101 + first),
                             "100 scans")


class Webp(ImageTest):
    def test_each_kind(self):
        lossy = pillow(CLEAR, "WEBP")
        others = {"save_all": True, "append_images": [Image.new("RGBA", SIZE, "blue")]}
        margin = [[(0, 0, 0, 0)] * 8] * 2 + [[(0, 0, 0, 0)] * 2 + row for row in CLEAR]
        self.assert_all_show({
            "lossless": (pillow(PICTURE, "WEBP", lossless=True), PICTURE),
            "lossless with alpha": (pillow(CLEAR, "WEBP", lossless=True), CLEAR),
            "lossy": (pillow(LARGE_PICTURE, "WEBP", quality=100), LARGE_PICTURE, 5),
            "lossy with alpha": (lossy, as_pillow_reads(lossy), 1),
            "animated": (pillow(CLEAR, "WEBP", lossless=True, **others), CLEAR),
            "a frame within its canvas": (
                pillow(margin, "WEBP", lossless=True, save_all=True,
                       append_images=[Image.new("RGBA", (8, 7), "blue")]), margin)})


class Tiff(ImageTest):
    def test_each_layout_and_depth(self):
        wide = [row * 4 for row in PICTURE] * 4
        values = {"B": wide, "H": each(wide, lambda pixel: [257 * value + 40 for value in pixel]),
                  "I": each(wide, lambda pixel: [0x1010101 * value for value in pixel]),
                  **dict.fromkeys("efd", each(wide, linear))}
        layouts = [{}, {"order": ">", "planar": True}, {"tile": (16, 16), "big": True},
                   {"tile": (16, 32), "planar": True, "order": ">", "big": True}]
        self.assert_all_show({f"{form} {layout}": (tiff(picture, form, **layout), wide)
                              for form, picture in values.items() for layout in layouts})

    def test_each_kind_of_colour(self):
        inks = each(PICTURE, lambda pixel: (*(255 - value for value in pixel), 51))
        twelve_bits = tiff([[[0xFF], [0xF8], [0x00]]], colours=1, more={256: [2], 258: [12]})
        self.assert_all_show({
            "grey": (tiff(each(GREYS, lambda pixel: pixel[:1]), colours=1), GREYS),
            "white at 0": (tiff(each(GREYS, lambda pixel: [255 - pixel[0]]), colours=0), GREYS),
            "12 bits": (twelve_bits, [[(255,) * 3, (128,) * 3]]),
            "CMYK": (tiff(inks, colours=5), each(PICTURE, lambda pixel: [0.8 * value for value in pixel]),
                     0.5),
            "palette": (pillow(PICTURE, "TIFF", "P"), PICTURE),
            "JPEG": (pillow(LARGE_PICTURE, "TIFF", "YCbCr", compression="jpeg", quality=95), LARGE_PICTURE,
                     5),
            "fax": (fax := pillow(PICTURE, "TIFF", "1", compression="group4"), as_pillow_reads(fax)),
            **{name: (pillow(PICTURE, "TIFF", compression=name), PICTURE)
               for name in ("raw", "tiff_lzw", "packbits")}})

    def test_only_samples_that_are_declared_as_alpha_are_alpha(self):
        after_another = each(CLEAR, lambda pixel: (*pixel[:3], 0, pixel[3]))
        self.assert_all_show({
            "unassociated": (tiff(CLEAR, extras=[2]), CLEAR),
            "associated": (tiff(PREMULTIPLIED, extras=[1]), CLEAR, 1),
            "unspecified": (tiff(CLEAR, extras=[0]), PICTURE),
            "second": (tiff(after_another, extras=[0, 2]), CLEAR),
            "second plane": (tiff(after_another, extras=[0, 2], planar=True), CLEAR),
            "grey": (tiff(each(CLEAR, lambda pixel: pixel[::3]), colours=1, extras=[2]),
                     each(CLEAR, lambda pixel: pixel[:1] * 3 + pixel[3:]))})

    def test_each_orientation(self):
        turned = [list(column) for column in zip(*PICTURE)]
        stored = [picture for start in (PICTURE, turned) for picture in
                  (start, [row[::-1] for row in start], [row[::-1] for row in start[::-1]], start[::-1])]
        stored[5], stored[7] = stored[7], stored[5]
        self.assert_all_show({number: (tiff(picture, more={274: [number]}), PICTURE)
                              for number, picture in enumerate(stored, 1)})

    def test_what_is_not_supported_is_named(self):
        self.assert_left_out(tiff(PICTURE, colours=8), "Lab")
        self.assert_left_out(tiff(PICTURE, more={339: [2] * 3}), "signed")
        self.assert_left_out(tiff(PICTURE, more={259: [40000]}), "compression")

    def test_the_library_prints_nothing(self):
        self.assert_shows(tiff(PICTURE, more={65000: [1]}), PICTURE)
        self.assert_left_out(tiff(PICTURE, more={259: [5]}), "cannot be decoded")


class Exr(ImageTest):
    def test_each_kind(self):
        light = each(PICTURE, linear)
        premultiplied = each(CLEAR,
                             lambda pixel: [value * pixel[3] / 255 for value in (*linear(pixel[:3]), 1)])
        odd = [[(float("nan"), float("inf"), -1, 1), (7, 1e-7, -float("inf"), float("nan"))]]
        self.assert_all_show({
            "half": (exr(light), PICTURE), "float": (exr(light, form="f"), PICTURE),
            "luminance": (exr(light, "Y"), GREYS), "only red": (exr(light, "R"), GREYS),
            "data window": (exr(light, corner=(-100, 70000)), PICTURE),
            "upwards": (exr(light, upwards=True), PICTURE),
            "alpha": (exr(premultiplied, "RGBA"), CLEAR),
            "depth beside": (exr(each(CLEAR, linear), "RGBZ"), PICTURE),
            "odd values": (exr(odd, "RGBA", "f"), [[(0, 255, 0), RED]])})

    def test_each_compression_in_tiles(self):
        self.write("lines.exr", exr(each(LARGE_PICTURE, linear)))
        for name in ("none", "rle", "zip", "piz", "pxr24", "b44", "b44a", "dwaa", "dwab"):
            with self.subTest(name):
                subprocess.run(["exrmaketiled", "-m", "-z", name, "lines.exr", "tiles.exr"], cwd=self.folder,
                               check=True)
                self.assert_shows((self.folder / "tiles.exr").read_bytes(), LARGE_PICTURE,
                                  3 * (name[0] in "bd"))

    def test_an_attribute_of_the_wrong_length_is_refused_before_the_library_reads_on(self):
        hidden = b"\0a\0b\0\xff\xff\xff\x7f"
        self.assert_left_out(exr(PICTURE).replace(b"lineOrder\0\1\0\0\0\0",
                                                  b"lineOrder\0\x09\0\0\0" + hidden),
                             "header is not valid")

    def test_the_first_of_several_parts_is_read_and_all_their_headers_are_checked(self):
        self.write("a.exr", exr(each(PICTURE, linear)))
        self.write("b.exr", exr(each(PICTURE, linear), "Y"))
        subprocess.run("exrmultipart -combine -i a.exr b.exr -o both.exr".split(), cwd=self.folder,
                       check=True,
                       stdout=subprocess.DEVNULL)
        both = (self.folder / "both.exr").read_bytes()
        self.assert_shows(both, PICTURE)
        end = both.rindex(b"scanlineimage\0") + len(b"scanlineimage\0")
        self.assert_left_out(both[:end] + b"a\0b\0\0\0\0\0\0" + b"a\0b\0\xff\xff\xff\x7f" + both[end:],
                             "it is truncated")

    def test_layers_are_named(self):
        self.assert_left_out(exr(each(PICTURE, linear), ["a.R", "a.G", "a.B"]), "only layers")


class Dds(ImageTest):
    def test_blocks_unpack_as_another_decoder_has_them(self):
        noise = random.Random(1).randbytes(16 * 32 * 32)
        every_mode = bytes((byte | 1) << i // 16 % 8 & 255 if i % 16 == 0 else byte for i,
                           byte in enumerate(noise))
        size = (126, 125)
        for code, numbers, data in [(b"DXT1", (71, 72), noise), (b"DXT3", (74, 75), noise),
                                    (b"DXT5", (77, 78), noise),
                                    (b"ATI1", (80,), noise), (b"ATI2", (83,), noise),
                                    (None, (98, 99), every_mode)]:
            images = [dds(size, data, code)] * bool(code) + [dds(size, data, dxgi=number)
                                                             for number in numbers]
            picture = as_pillow_reads(images[0])
            for number, image in enumerate(images):
                with self.subTest(code, number=number):
                    rows, theirs = flat(self.decoded(image)[0]), flat(picture)
                    # Before BC7 rounding is left open. Pillow rounds down, and we round to the nearest.
                    self.assertEqual({a - b for a, b in zip(rows, theirs)}, {0, 1} if code else {0})

    def test_pixels_and_alpha_modes(self):
        bgra = (0xFF0000, 0xFF00, 0xFF, 0xFF000000)
        light = flat(each(PICTURE, lambda pixel: (*linear(pixel), 1)))
        self.assert_all_show({
            "BGRA": (dds(SIZE, blue_first(CLEAR), flags=0x41, bits=32, masks=bgra), CLEAR),
            "BGRX": (dds(SIZE, blue_first(CLEAR), flags=0x40, bits=32, masks=bgra), PICTURE),
            "RGB": (dds(SIZE, bytes(flat(PICTURE)), flags=0x40, bits=24, masks=(*bgra[2::-1], 0)), PICTURE),
            "565": (dds((1, 1), b"\x10\xf8", flags=0x40, bits=16, masks=(0xF800, 0x7E0, 0x1F, 0)),
                    [[(255, 0, 132)]]),
            "grey": (dds(SIZE, bytes(flat(GREYS)[::3]), flags=0x20000, bits=8, masks=(255, 0, 0, 0)), GREYS),
            "Pillow's grey": (pillow(GREYS, "DDS", "L"), GREYS),
            "Pillow's grey with alpha": (pillow(GREYS, "DDS", "LA"), GREYS),
            "sRGB": (dds(SIZE, bytes(flat(CLEAR)), dxgi=29), CLEAR),
            "opaque": (dds(SIZE, bytes(flat(CLEAR)), dxgi=28, alpha_mode=3), PICTURE),
            "premultiplied": (dds(SIZE, blue_first(PREMULTIPLIED), dxgi=87, alpha_mode=2), CLEAR, 1),
            "half": (dds(SIZE, struct.pack("<120e", *light), b"q"), PICTURE),
            "float": (dds(SIZE, struct.pack("<120f", *light), dxgi=2), PICTURE)})

    def test_what_is_not_supported_is_named(self):
        self.assert_left_out(dds((4, 4), bytes(16), dxgi=95), "BC6H")
        self.assert_left_out(dds((4, 4), bytes(32), b"UYVY"), "UYVY")


class TgaBmpAndHdr(ImageTest):
    def test_each_origin_plain_and_packed(self):
        for descriptor in (0, 0x10, 0x20, 0x30):
            stored = [row[::-1] if descriptor & 0x10 else row
                      for row in PICTURE[::1 if descriptor & 0x20 else -1]]
            data = blue_first(stored)
            packets = b"\x80" + data[:3] + b"\x0e" + data[3:48] + b"\x0d" + data[48:]  # they cross rows
            self.assert_all_show({descriptor: (tga(SIZE, 2, 24, descriptor, data), PICTURE),
                                  f"{descriptor} packed": (tga(SIZE, 10, 24, descriptor, packets), PICTURE)})
        self.assert_shows(tga((2, 3), 11, 8, 0, b"\x84\x09\0\x07"),
                          [[(9,) * 3, (7,) * 3]] + [[(9,) * 3] * 2] * 2)

    def test_a_tga_has_the_alpha_that_it_declares(self):
        data, blue = blue_first(CLEAR), (0, 0, 255)
        mask = blue_first(each(CLEAR, lambda pixel: (*pixel[:3], 255 * bool(pixel[3]))))
        self.assert_all_show({
            "8 bits": (tga(SIZE, 2, 32, 0x28, data), CLEAR),
            "padding": (tga(SIZE, 2, 32, 0x20, blue_first(each(PICTURE, lambda pixel: (*pixel, 0)))),
                        PICTURE),
            "an undeclared mask": (tga(SIZE, 2, 32, 0x20, mask), PICTURE, 0, "image declares no alpha bits"),
            "declared in the extension": (tga(SIZE, 2, 32, 0x20, data, alpha_kind=3), CLEAR),
            "denied in the extension": (tga(SIZE, 2, 32, 0x28, data, alpha_kind=2), PICTURE),
            "a blank extension": (tga(SIZE, 2, 32, 0x28, data, alpha_kind=0), CLEAR),
            "premultiplied": (tga(SIZE, 2, 32, 0x28, blue_first(PREMULTIPLIED), alpha_kind=4), CLEAR, 1),
            "1 bit": (tga((2, 1), 2, 16, 1, b"\0\xfc\x1f\0"), [[RED, (0, 0, 0, 0)]]),
            "no bit": (tga((2, 1), 2, 16, 0, b"\0\xfc\x1f\0"), [[RED, blue]]),
            "a bit that is never set": (tga((2, 1), 2, 16, 1, b"\0\x7c\x1f\0"), [[RED, blue]]),
            "palette": (tga(SIZE, 1, 8, 0x28, data + bytes(range(7, 37)), (7, 30, 32)), CLEAR),
            "an unused palette": (tga(SIZE, 2, 32, 0x28, b"abc" + data, (0, 1, 24)), CLEAR)})

    def test_each_kind_of_bmp(self):
        rows, clear = ([blue_first([row]) for row in picture] for picture in (PICTURE, CLEAR))
        padded = [blue_first([row]) for row in each(PICTURE, lambda pixel: (*pixel, 0))]
        masks = struct.pack("<4I52x", 0xFF0000, 0xFF00, 0xFF, 0xFF000000)
        self.assert_all_show({
            "upwards": (bmp(SIZE, 24, rows[::-1]), PICTURE), "downwards": (bmp((6, -5), 24, rows), PICTURE),
            "padding": (bmp((6, -5), 32, padded), PICTURE), "alpha": (bmp((6, -5), 32, clear), CLEAR),
            "masks": (bmp((6, -5), 32, clear, 3, masks, 108), CLEAR),
            "555": (bmp((1, 1), 16, [b"\0\x7c"]), [[RED]]),
            "palette": (pillow(PICTURE, "BMP", "P"), PICTURE),
            "1 bit": (bits := pillow(PICTURE, "BMP", "1"), as_pillow_reads(bits))})
        self.assert_left_out(bmp((1, 1), 8, [b"\1\0\0\1"], 1, bytes(4)), "compressed BMP")

    def test_an_hdr_is_linear_light(self):
        self.assert_shows(b"#?RGBE\n\n-Y 1 +X 2\n\x80\x40\x02\x80\xff\0\0\x90", [[(188, 137, 22), RED]])
