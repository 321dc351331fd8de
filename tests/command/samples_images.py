"""Writers of small images in each format, and the fuzzer's samples of them. A picture is rows of pixels."""
import io
import struct
import zlib

from PIL import Image

# Its sides differ and are no multiple of 4, and no two pixels are alike.
PICTURE = [[(10 + 40 * x, 20 + 50 * y, 250 - 7 * x - 30 * y) for x in range(6)] for y in range(5)]
LARGE = 257  # the side of a PNG or JPEG that is too large to go to stb


def each(picture, change):
    return [[change(pixel) for pixel in row] for row in picture]


def flat(picture):
    return [value for row in picture for pixel in row for value in pixel]


def pillow(picture, kind, mode=None, **options):
    image = Image.frombytes({1: "L", 3: "RGB", 4: "RGBA"}[len(picture[0][0])],
                            (len(picture[0]), len(picture)), bytes(flat(picture)))
    file = io.BytesIO()
    image.convert(mode, palette=Image.ADAPTIVE).save(file, kind, **options)
    return file.getvalue()


def png_of_chunks(*chunks, checksum=zlib.crc32):
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body) - 4) + body + struct.pack(">I", checksum(body)) for body in chunks)


def png_header(width, height, depth=8, kind=2, is_interlaced=False):
    return b"IHDR" + struct.pack(">IIBBBBB", width, height, depth, kind, 0, 0, is_interlaced)


def png_data(picture, is_interlaced=False):
    passes = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2),
              (0, 1, 1, 2)]
    return zlib.compress(b"".join(b"\0" + bytes(flat([row[x::across]]))
                                  for x, y, across, down in (passes if is_interlaced else [(0, 0, 1, 1)])
                                  for row in picture[y::down]))


def tga(size, kind, bits, descriptor, data, palette=(0, 0, 0), alpha_kind=None):
    """`palette` is the first entry, their number and their bits. `alpha_kind` adds an extension area."""
    body = struct.pack("<BBBHHB4xHHBB", 2, palette[1] > 0, kind, *palette, *size, bits,
                       descriptor) + b"id" + data
    if alpha_kind is None:
        return body
    return body + struct.pack("<H492xBI4x", 495, alpha_kind, len(body)) + b"TRUEVISION-XFILE.\0"


def bmp(size, bits, rows, compression=0, extra=b"", header=40):
    """`extra` is the masks or the palette, and the rest of a longer header."""
    data = b"".join(row + bytes(-len(row) % 4) for row in rows)
    start = 54 + len(extra)
    return struct.pack("<2sI4xIIiiHHI20x", b"BM", start + len(data), start, header, *size, 1, bits,
                       compression) + extra + data


def dds(size, data, code=None, dxgi=None, alpha_mode=0, flags=0, bits=0, masks=(0, 0, 0, 0)):
    code = b"DX10" if dxgi else code
    header = struct.pack("<4s4I56xII4s5II16x", b"DDS ", 124, 0x1007, size[1], size[0], 32,
                         4 if code else flags,
                         code or b"", bits, *masks, 0x1000)
    return header + (struct.pack("<5I", dxgi, 3, 0, 1, alpha_mode) if dxgi else b"") + data


def tiff(picture, form="B", colours=2, extras=(), order="<", big=False, planar=False, tile=None, more=()):
    """`form` is a sample's, as struct has it. Strips have two rows. `more` has further tags of shorts."""
    width, height, samples = len(picture[0]), len(picture), len(picture[0][0])
    across, down = tile or (width, 2)
    planes = [each(picture, lambda pixel: pixel[i:i + 1]) for i in range(samples)] if planar else [picture]
    blocks = []
    for plane in planes:
        blank = [[0] * len(plane[0][0])] * across
        for y in range(0, height, down):
            for x in range(0, width, across):
                rows = [(row[x:] + blank)[:across] for row in plane[y:y + down]]
                values = flat(rows + [blank] * (down - len(rows)) * bool(tile))
                blocks.append(zlib.compress(struct.pack(f"{order}{len(values)}{form}", *values)))
    pointer, count = ("Q", "Q") if big else ("I", "H")
    room = struct.calcsize(pointer)
    starts = [2 * room + sum(map(len, blocks[:i])) for i in range(len(blocks))]
    lengths = list(map(len, blocks))
    tags = {256: [width], 257: [height], 258: [8 * struct.calcsize(form)] * samples, 259: [8], 262: [colours],
            277: [samples], 284: [1 + planar], 338: extras, 339: [3 if form in "efd" else 1] * samples,
            **({322: [across], 323: [down], 324: starts, 325: lengths} if tile
               else {273: starts, 278: [down], 279: lengths}), **dict(more)}
    data, entries = b"".join(blocks), []
    for tag, values in sorted(item for item in tags.items() if item[1]):
        packed = struct.pack(f"{order}{len(values)}H", *values)
        if len(packed) > room:
            packed, data = struct.pack(order + pointer, 2 * room + len(data)), data + packed
        entries.append(struct.pack(f"{order}HH{pointer}{room}s", tag, 3, len(values), packed))
    version = struct.pack(order + "HHH", 43, 8, 0) if big else struct.pack(order + "H", 42)
    return b"".join([b"II" if order == "<" else b"MM", version,
                     struct.pack(order + pointer, 2 * room + len(data)),
                     data, struct.pack(order + count, len(entries)), *entries, bytes(room)])


def exr(picture, names="RGB", form="e", corner=(0, 0), upwards=False, stated=None):
    """An uncompressed OpenEXR of scan lines. `stated` is another size for the header."""
    def attribute(name, kind, value):
        return f"{name}\0{kind}\0".encode() + struct.pack("<I", len(value)) + value

    width, height = stated or (len(picture[0]), len(picture))
    order = sorted(range(len(names)), key=lambda i: names[i])
    channels = b"".join(names[i].encode() + struct.pack("<xI4xII", {"e": 1, "f": 2}[form], 1, 1)
                        for i in order)
    window = struct.pack("<4i", *corner, corner[0] + width - 1, corner[1] + height - 1)
    header = b"".join([
        b"v/1\1\2\0\0\0", attribute("channels", "chlist", channels + b"\0"),
        attribute("compression", "compression", b"\0"), attribute("dataWindow", "box2i", window),
        attribute("displayWindow", "box2i", struct.pack("<4i", 0, 0, width - 1, height - 1)),
        attribute("lineOrder", "lineOrder", bytes([upwards])),
        attribute("pixelAspectRatio", "float", struct.pack("<f", 1)),
        attribute("screenWindowCenter", "v2f", bytes(8)),
        attribute("screenWindowWidth", "float", struct.pack("<f", 1)), b"\0"])
    lines = [b"".join(struct.pack("<" + form, pixel[i]) for i in order for pixel in row) for row in picture]
    chunks = [struct.pack("<iI", corner[1] + y, len(line)) + line for y, line in enumerate(lines)]
    starts = [len(header) + 8 * len(chunks) + y * len(chunks[0]) for y in range(len(chunks))]
    step = -1 if upwards else 1
    return header + struct.pack(f"<{len(starts)}Q", *starts[::step]) + b"".join(chunks[::step])


def linear(pixel):
    return [value / 255 / 12.92 if value <= 10 else ((value / 255 + 0.055) / 1.055) ** 2.4 for value in pixel]


def samples():
    """Each ends with something that is needed, so none of them can be cut short unnoticed."""
    clear = each(PICTURE, lambda pixel: (*pixel, pixel[0]))
    large = [[PICTURE[y // 64][x // 64] for x in range(LARGE)] for y in range(LARGE)]
    noise = bytes(i * 89 % 251 for i in range(96))
    second_frame = {"save_all": True, "append_images": [Image.new("RGBA", (6, 5))]}
    files = {
        "small.png": pillow(clear, "PNG"), "large.png": pillow(large, "PNG", "P", transparency=1),
        "interlaced.png": png_of_chunks(png_header(LARGE, LARGE, is_interlaced=True),
                                        b"IDAT" + png_data(large, True), b"IEND"),
        "small.jpg": pillow(PICTURE, "JPEG", optimize=True),
        "inks.jpg": pillow(PICTURE, "JPEG", "CMYK", optimize=True),
        "large.jpg": pillow(large, "JPEG", quality=20, progressive=True),
        "lossy.webp": pillow(clear, "WEBP"), "lossless.webp": pillow(clear, "WEBP", lossless=True),
        "animated.webp": pillow(clear, "WEBP", **second_frame),
        "strips.tif": tiff(clear, extras=[1], more={274: [6]}),
        "tiles.tif": tiff(each(PICTURE, linear), "e", order=">", big=True, planar=True, tile=(16, 16)),
        "inks.tif": tiff(clear, "H", colours=5),
        "palette.tif": tiff([[[0x1B]]], colours=3, more={256: [4], 258: [2], 320: range(0, 60000, 5000)}),
        "halves.exr": exr(each(clear, linear), "RGBA"),
        "grey.exr": exr(each(PICTURE, linear), "Y", "f", (-3, 7), upwards=True),
        "bc1.dds": dds((6, 5), noise[:32], b"DXT1"), "bc2.dds": dds((6, 5), noise[:64], b"DXT2"),
        "bc3.dds": dds((6, 5), noise[:64], dxgi=78), "bc5.dds": dds((6, 5), noise[:64], b"ATI2"),
        "bc7.dds": dds((11, 5), noise, dxgi=98), "halves.dds": dds((4, 3), noise, dxgi=10),
        "masks.dds": dds((6, 5), noise[:60], flags=0x41, bits=16, masks=(0xF00, 0xF0, 0xF, 0xF000)),
        "packed.tga": tga((3, 2), 10, 32, 0x18, b"\x83abcd\1efghijkl"),
        "palette.tga": tga((2, 2), 1, 8, 0x21, b"a\x80cd\1\2\2\1", (1, 2, 16)),
        "palette.bmp": bmp((8, 2), 4, [b"\1\x10\0\x11"] * 2, extra=noise[:8]),
        "masks.bmp": bmp((2, -2), 16, [b"abcd"] * 2, 3, struct.pack("<3I", 0xF800, 0x7E0, 0x1F)),
        "packed.hdr": b"#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n\2\2\0\x08\x88a\x86b\2cd\x88e\x88\x80",
        "deep.ppm": b"P6 2 1 # size\n1023\n" + b"\1\2" * 6, "text.pgm": b"P2 2 1 9 1 7",
        "packed.psd": b"8BPS" + struct.pack(">H6xHIIHH12xH", 1, 3, 1, 2, 8, 3,
                                            1) + b"\0\2" * 3 + b"\xffa" * 3}
    return {f"image/{name}": content for name, content in files.items()}
