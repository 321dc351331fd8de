"""Samples of other programs' .npy, .npz and .nrrd files, for samples.py."""
import struct
import zipfile

from archives import zipped


def npy(kind, shape, data, is_fortran=False):
    header = repr({"descr": kind, "fortran_order": is_fortran, "shape": shape}).encode() + b"\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


def samples():
    labels = npy(">i2", (2, 3, 2), struct.pack(">12h", *range(12)), True)
    rows = {"coords.npy": npy("<i8", (3, 3), struct.pack("<9q", 70, 0, 70, 1, 2, 3, 0, 0, 1), True),
            "ids.npy": npy("|u1", (3,), b"\1\2\0"), "colors.npy": npy("|u1", (3, 4), bytes(range(12))),
            "named_ids.npy": npy("|u1", (2,), b"\1\2"),
            "names.npy": npy("<U2", (2,), "aüb門".encode("utf-32-le"))}
    dense = {"labels.npy": labels, "voxel_size.npy": npy("<f2", (), struct.pack("<e", 0.5))}
    header = ("NRRD0005\ntype: short\ndimension: 3\nsizes: 2 3 2\nendian: big\nencoding: raw\n{}\n"
              "Segment0_LabelValue:=3\nSegment0_Name:=a\\nb\n\n")
    turned = "space: RAS\nspace directions: (0,2,0) (-2,0,0) (0,0,2)\nspace origin: (1,2,3)"
    return {"npy/labels.npy": labels,
            "npy/distances.npy": npy("<f4", (2, 2, 6), struct.pack("<24f", *[-1, 0, 1, 2, 3, 4] * 4)),
            "npz/rows.npz": zipped(rows, zipfile.ZIP_STORED),
            "npz/dense.npz": zipped(dense, zipfile.ZIP_STORED),
            "nrrd/turned.nrrd": header.format(turned).encode() + labels[-24:],
            "nrrd/spaced.nrrd": header.format("spacings: 2 2 2\naxis mins: 0 0 1").encode() + labels[-24:]}
