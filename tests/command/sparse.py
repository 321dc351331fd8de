"""Reads NumPy's files without NumPy."""
import ast
import math
import struct
import zipfile

ALL_CHANNELS = "normal,metallic,roughness,emission"
CODES = {"b1": "?", "u1": "B", "u2": "H", "u4": "I", "i4": "i", "i8": "q", "f4": "f", "f8": "d"}


def read_npy(data):
    """A list along the first axis. Its items are numbers, or tuples over all further axes."""
    start = 10 + struct.unpack_from("<H", data, 8)[0]
    header = ast.literal_eval(data[10:start].decode())
    code, width = CODES[header["descr"][1:]], math.prod(header["shape"][1:])
    rows = struct.iter_unpack(f"<{width}{code}", data[start:])
    return list(rows) if len(header["shape"]) > 1 else [row[0] for row in rows]


def read_npz(path):
    """The arrays of numbers, by name."""
    with zipfile.ZipFile(path) as archive:
        return {name.removesuffix(".npy"): read_npy(archive.read(name)) for name in archive.namelist()
                if "names" not in name}
