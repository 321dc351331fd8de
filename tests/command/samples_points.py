"""Point clouds in each format. A point is its x, y and z, and then any colour and normal."""
import struct

from test_ply import FORMATS, RGB, XYZ, ply

NORMAL = ["float nx", "float ny", "float nz"]
POINTS = [(0.5, 0.25, 0.5, 200, 100, 50), (2.5, 1.5, -0.75, 10, 20, 30), (1.25, 3.5, 0.5, 0, 255, 90),
          (-1.5, 0.5, 2.5, 70, 70, 71)]
# The least size of each LAS point format, and where its colour is.
LAS_FORMATS = [(20, 0), (28, 0), (26, 20), (34, 28), (57, 0), (63, 28), (30, 0), (36, 30), (38, 30), (59, 0),
               (67, 30)]


def text(points, separator=" ", heading=""):
    return heading + "".join(separator.join(map(str, point)) + "\n" for point in points)


def cloud_ply(points, form="binary_little_endian", *others, kind="float"):
    properties = [name.replace("float", kind) for name in XYZ] + RGB + NORMAL
    return ply(form, ("vertex", properties[:len(points[0])], points), *others)


def lzf(data):
    """Literal runs, and a copy wherever eight bytes repeat the four before them."""
    packed, at = b"", 0
    while at < len(data):
        if at >= 4 and data[at:at + 8] == data[at - 4:at] * 2:
            packed, at = packed + bytes([6 << 5, 3]), at + 8
        else:
            packed, at = packed + bytes([len(data[at:at + 4]) - 1]) + data[at:at + 4], at + 4
    return packed


def pcd(form, fields, rows, height=1):
    """A field is its name and its struct code, with any count before that. A row has a value or a tuple
    for each."""
    def values(value):
        return value if isinstance(value, tuple) else (value,)

    names, codes = zip(*fields)
    lines = {"VERSION": [0.7], "FIELDS": names, "SIZE": [struct.calcsize(code[-1]) for code in codes],
             "TYPE": ["F" if code[-1] in "fd" else "U" if code.isupper() else "I" for code in codes],
             "COUNT": [code[:-1] or 1 for code in codes], "WIDTH": [len(rows) // height], "HEIGHT": [height],
             "VIEWPOINT": [0, 0, 0, 1, 0, 0, 0], "POINTS": [len(rows)], "DATA": [form]}
    header = text(([key, *words] for key, words in lines.items()), heading="# .PCD v0.7\n").encode()
    if form == "ascii":
        return header + text([item for value in row for item in values(value)] for row in rows).encode()
    packed = [[struct.pack("<" + code, *values(value)) for code, value in zip(codes, row)] for row in rows]
    if form == "binary":
        return header + b"".join(map(b"".join, packed))
    data = b"".join(map(b"".join, zip(*packed)))
    return header + struct.pack("<2I", len(lzf(data)), len(data)) + lzf(data)


def packed_colour(point):
    return point[3] << 16 | point[4] << 8 | point[5]


def cloud_pcd(points, form):
    return pcd(form, [("x", "f"), ("y", "f"), ("z", "f"), ("rgb", "I")],
               [(*point[:3], packed_colour(point)) for point in points])


def geo_keys(keys):
    entries = [number for key, value in keys.items() for number in (key, 0, 1, value)]
    return 34735, struct.pack(f"<{4 + len(entries)}H", 1, 1, 0, len(keys), *entries)


def wkt(description):
    return 2112, description.encode() + b"\0"


def las(points, form=2, minor=2, scale=0.001, shift=(0, 0, 0), withheld=(), records=(), extended=(), spare=0):
    """`withheld` has the numbers of points. A record is its id and its bytes."""
    def listed(all_records, length):
        return b"".join(struct.pack(f"<2x16sH{length}32x", b"LASF_Projection", number, len(data)) + data
                        for number, data in all_records)

    size, colour = LAS_FORMATS[form]
    body = bytearray()
    for number, point in enumerate(points):
        record = bytearray(b"\x03" * (size + spare))
        struct.pack_into("<3i", record, 0, *(round((point[axis] - shift[axis]) / scale) for axis in range(3)))
        record[15] = (0x7F if form < 6 else 0xFB) | (0xFF if number in withheld else 0)
        if colour:
            struct.pack_into("<3H", record, colour, *point[3:6])
        body += record
    header_bytes = {3: 235, 4: 375}.get(minor, 227)
    start = header_bytes + len(listed(records, "H"))
    bounds = [pick(point[axis] for point in points) for axis in range(3) for pick in (max, min)]
    header = struct.pack("<4s20x2B68xH2IBHI20x12d8xQIQ120x", b"LASF", 1, minor, header_bytes, start,
                         len(records), form, size + spare, len(points) if form < 6 else 0, *[scale] * 3,
                         *shift, *bounds, start + len(body), len(extended), len(points))
    return header[:header_bytes] + listed(records, "H") + body + listed(extended, "Q")


def samples():
    with_normals = [(*point, 0, 0.6, -0.8) for point in POINTS]
    ascii_form, little, big = FORMATS
    camera = ("camera", ["float view_px"], [(1,)])
    listing = ply(little, ("vertex", XYZ + ["list uchar int views"], [(*p[:3], [1, 2]) for p in POINTS]))
    return {
        "ply/cloud.ply": cloud_ply(with_normals), "ply/cloud-big.ply": cloud_ply(POINTS, big, kind="double"),
        "ply/cloud-text.ply": cloud_ply(POINTS, ascii_form, camera), "ply/cloud-lists.ply": listing,
        "xyz/plain.xyz": text(with_normals), "xyz/counted.xyz": "4\n" + text(POINTS, "\t"),
        "xyz/sheet.xyz": text(POINTS, ";", 'Scan\n"X";Y;Z;R;G;B\n').replace(".", ",").encode("utf-16"),
        **{f"pcd/{form}.pcd": cloud_pcd(POINTS, form) for form in ("ascii", "binary", "binary_compressed")},
        "las/old.las": las(POINTS, withheld=[1], records=[geo_keys({1024: 1, 3076: 9002, 4099: 9001})]),
        "las/new.las": las(POINTS, 7, 4, records=[wkt('PROJCS["a",UNIT["metre",1]]')])}
