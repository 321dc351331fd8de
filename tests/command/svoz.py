"""The .svoz format as its page describes it, without the library: to check that page, and to forge files."""
import bisect
import itertools
import operator
import re
import struct
import zlib
from dataclasses import dataclass

import zstandard

HEADER = struct.Struct("<3I4d2Q2I16Q")  # after the magic, the version and the checksum
# Each channel's tag in the directory, and the tags of its streams.
CHANNELS = {"normal": ("NORM", "NDIF", "NSTP", "NBIG"), "metallic": ("METL", "MDIF", "MSTP"),
            "roughness": ("ROUG", "RDIF", "RSTP"), "emission": ("EMIT", "EDIF", "ESTR", "ESTG", "ESTB")}
# The same for the channels whose values are floats.
FIELDS = {"coverage": ("COVR", "CDIF", "CST0", "CST1", "CST2", "CST3"),
          "distance": ("DIST", "DDIF", "DST0", "DST1", "DST2", "DST3")}
TAGS = CHANNELS | FIELDS


def sections(data):
    while data:
        tag, length = struct.unpack_from("<4sI", data)
        yield tag.decode(), data[8:8 + length]
        data = data[8 + length:]


def section(tag, data):
    return struct.pack("<4sI", tag.encode(), len(data)) + data


def values_of(changes, steps):
    """Each leaf's bytes, from a bit for each leaf and a tuple of steps for each bit that is set."""
    value = itertools.repeat(0)
    for byte in changes:
        for bit in range(8):
            if byte >> bit & 1:
                value = tuple((old + step) % 256 for old, step in zip(value, next(steps)))
            yield value


def colour_steps(*streams):
    return ((red + green, green, blue + green, *alpha) for red, green, blue, *alpha in zip(*streams))


def normal_steps(codes, large):
    large = zip(*[iter(large)] * 3)
    return (next(large) if code == 255 else (code % 6 - 2, code // 6 % 6 - 2, code // 36 - 2)
            for code in codes)


def colours_of(streams):
    return values_of(streams["DIFF"], colour_steps(*(streams["STP" + part] for part in "RGBA")))


def channel_of(streams, name):
    """Each leaf's value: a number, or a tuple of three. A normal's are signed."""
    changes, *steps = (streams.get(tag, b"") for tag in TAGS[name][1:])
    if name in FIELDS:
        return (struct.unpack("<f", bytes(value))[0] for value in values_of(changes, zip(*steps)))
    if name == "normal":
        return (struct.unpack("3b", bytes(value)) for value in values_of(changes, normal_steps(*steps)))
    if name == "emission":
        return values_of(changes, colour_steps(*steps))
    return (value[0] for value in values_of(changes, zip(*steps)))


def streams_of_channel(name, values):
    """Encodes a value for each leaf, though not as tightly as the library: every leaf counts as differing."""
    values = [tuple(struct.pack("<f", value)) for value in values] if name in FIELDS else values
    rows = [value if isinstance(value, tuple) else (value,) for value in values]
    steps = [[new - old for new, old in zip(row, before)] for row, before in zip(rows, [(0,) * 4, *rows])]
    if name == "normal":
        streams = [[255] * len(steps), itertools.chain(*steps)]
    else:
        streams = zip(*([(r - g, g, b - g) for r, g, b in steps] if name == "emission" else steps))
    changes = ((1 << len(rows)) - 1).to_bytes((len(rows) + 7) // 8, "little")
    return dict(zip(TAGS[name][1:], [changes, *(bytes(step % 256 for step in own) for own in streams)]))


def leaves_of(streams, levels):
    """Each leaf's corner, side and colour."""
    ranks = (byte >> shift & 15 for byte in streams["RANK"] for shift in (0, 4))
    misses, leaf_masks, colours = iter(streams["MISS"]), iter(streams.get("LEAF", b"")), colours_of(streams)
    recent = {}
    blocks = [((0, 0, 0), (0, 0))]
    for side in (1 << height for height in reversed(range(levels))):
        below = []
        for corner, list_key in blocks:
            masks, rank = recent.setdefault(list_key, []), next(ranks)
            masks.insert(0, next(misses) if rank == 8 else masks.pop(rank))
            del masks[8:]
            leaf_mask = masks[0] if side == 1 else next(leaf_masks, 0)
            for child in range(8):
                own = tuple(corner[axis] + side * (child >> axis & 1) for axis in range(3))
                if leaf_mask >> child & 1:
                    yield own, side, next(colours)
                elif masks[0] >> child & 1:
                    below.append((own, (masks[0], child)))
        blocks = below


def morton(cell):
    return sum((cell[axis] >> bit & 1) << 3 * bit + axis for bit in range(16) for axis in range(3))


def runs_of(streams):
    """Each run's first and last Morton number, and its id."""
    numbers, number, shift = [], 0, 0
    for byte in streams.get("OBJS", b""):
        number, shift = number | (byte & 127) << shift, shift + 7
        if byte < 128:
            numbers.append(number)
            number = shift = 0
    last = -1
    for gap, more, own in zip(*[iter(numbers)] * 3):
        yield last + 1 + gap, (last := last + 1 + gap + more), own


@dataclass
class Svoz:
    size: list
    origin: list
    voxel_size: float
    voxels: int
    blocks: list
    first_cells: list
    segments: list  # each segment's streams, by tag
    more_directory: bytes = b""

    @staticmethod
    def parse(data):
        assert struct.unpack_from("<4sII", data) == (b"SVOZ", 1, zlib.crc32(data[12:208]))
        fields = list(HEADER.unpack_from(data, 12))
        directory = data[fields[8]:]
        assert [len(directory), zlib.crc32(directory)] == fields[9:11]
        file = Svoz(fields[:3], fields[3:6], fields[6], fields[7], fields[11:], [], [])
        for first_cell, offset, length, checksum in struct.iter_unpack("<QQII",
                                                                       dict(sections(directory))["INDX"]):
            segment = data[offset:offset + length]
            assert zlib.crc32(segment) == checksum
            file.first_cells.append(first_cell)
            file.segments.append({tag: zstandard.decompress(frame) for tag, frame in sections(segment)})
        file.more_directory = directory[8 + 24 * len(file.segments):]
        return file

    def names(self):
        found = re.findall(rb"(....)([^\0]*)\0", dict(sections(self.more_directory))["NAME"], re.DOTALL)
        return {int.from_bytes(own, "little"): name.decode() for own, name in found}

    def band(self):
        return struct.unpack("<d", dict(sections(self.more_directory))["BAND"])[0]

    def tiles(self):
        """Each tile's corner, side and segments."""
        entries = list(struct.iter_unpack("<16I", dict(sections(self.more_directory))["TILE"]))
        ends = [entry[4] for entry in entries[1:]] + [len(self.segments)]
        return [(entry[:3], 1 << entry[3], range(entry[4], end)) for entry, end in zip(entries, ends)]

    def cells(self, segments=None):
        """The colour and the id of each, by its place on the lattice."""
        first = [round(start / self.voxel_size) for start in self.origin]
        cells = {}
        for segment in segments or range(len(self.segments)):
            runs = list(runs_of(self.segments[segment]))
            for corner, side, colour in self.leaves(segment):
                for cell in itertools.product(*(range(start, start + side) for start in corner)):
                    number = morton(cell)
                    start, last, own = runs[bisect.bisect(runs, (number + 1,)) - 1] if runs else (0, 0, 0)
                    own = own if start <= number <= last else 0
                    cells[tuple(map(operator.add, cell, first))] = colour, own
        return cells

    def leaves(self, segment):
        return leaves_of(self.segments[segment], max(1, (max(self.size) - 1).bit_length()))

    def channels(self):
        return [name for name, tags in TAGS.items() if tags[0] in dict(sections(self.more_directory))]

    def leaf_values(self, name):
        """Each leaf's corner, side and value in that channel."""
        for segment, streams in enumerate(self.segments):
            for (corner, side, _), value in zip(self.leaves(segment), channel_of(streams, name)):
                yield corner, side, value

    def values(self, name):
        """Each voxel's value in that channel, by its cell."""
        return {cell: value for corner, side, value in self.leaf_values(name)
                for cell in itertools.product(*(range(start, start + side) for start in corner))}

    def add_channel(self, name, value_at):
        """Gives each leaf the value that `value_at` returns for its corner."""
        self.more_directory += section(TAGS[name][0], b"")
        for segment, streams in enumerate(self.segments):
            streams.update(streams_of_channel(name, [value_at(leaf[0]) for leaf in self.leaves(segment)]))

    def pack(self, compress=zstandard.compress):
        body = index = b""
        for first_cell, streams in zip(self.first_cells, self.segments):
            segment = b"".join(section(tag, compress(bytes(data))) for tag, data in streams.items())
            index += struct.pack("<QQII", first_cell, 208 + len(body), len(segment), zlib.crc32(segment))
            body += segment
        directory = section("INDX", index) + self.more_directory
        header = HEADER.pack(*self.size, *self.origin, self.voxel_size, self.voxels, 208 + len(body),
                             len(directory), zlib.crc32(directory), *self.blocks)
        return struct.pack("<4sII", b"SVOZ", 1, zlib.crc32(header)) + header + body + directory
