"""Binary FBX 7.4 files as exporters write them: quads with normals for each corner, indexed UVs, and
deflated arrays."""

import struct
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

HEADER = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400)
END_OF_LIST = bytes(13)
LEAST_DEFLATED_BYTES = 128
MATERIALS = 16


@dataclass(frozen=True)
class Record:
    name: str
    values: Sequence[bytes] = ()
    children: Sequence["Record"] = ()


def text(value: str) -> bytes:
    return b"S" + struct.pack("<I", len(value)) + value.encode()


def integer(value: int) -> bytes:
    return struct.pack("<ci", b"I", value)


def identifier(value: int) -> bytes:
    return struct.pack("<cq", b"L", value)


def array(values: NDArray[np.float64] | NDArray[np.int32]) -> bytes:
    data = values.tobytes()
    is_deflated = len(data) >= LEAST_DEFLATED_BYTES
    stored = zlib.compress(data, 1) if is_deflated else data
    letter = b"d" if values.dtype == np.float64 else b"i"
    return struct.pack("<c3I", letter, values.size, is_deflated, len(stored)) + stored


def append_records(out: bytearray, records: Iterable[Record]) -> None:
    for record in records:
        start = len(out)
        values = b"".join(record.values)
        out += struct.pack("<3IB", 0, len(record.values), len(values), len(record.name))
        out += record.name.encode() + values
        if record.children:
            append_records(out, record.children)
        struct.pack_into("<I", out, start, len(out))
    out += END_OF_LIST


def vector(name: str, kind: str, values: Iterable[float]) -> Record:
    numbers = [struct.pack("<cd", b"D", value) for value in values]
    return Record("P", [text(name), text(kind), text(""), text("A"), *numbers])


def whole(name: str, kind: str, value: int) -> Record:
    return Record("P", [text(name), text(kind), text(""), text(""), integer(value)])


def scene_object(kind: str, number: int, subtype: str, children: Sequence[Record]) -> Record:
    return Record(kind, [identifier(number), text(f"{kind}{number}\0\1{kind}"), text(subtype)], children)


def layer(kind: str, mapping: str, reference: str, arrays: Sequence[Record]) -> Record:
    fields = [Record("Version", [integer(101)]), Record("Name", [text("")]),
              Record("MappingInformationType", [text(mapping)]),
              Record("ReferenceInformationType", [text(reference)])]
    return Record(kind, [integer(0)], [*fields, *arrays])


def torus(number: int, rings: int, sides: int) -> Record:
    """Of rings x sides quads, and different for each number. Exporters hold floats, and widen them."""
    u, v = np.meshgrid(np.arange(rings) / rings, np.arange(sides) / sides, indexing="ij")
    around, across = 2 * np.pi * u + number, 2 * np.pi * v + number / 7
    normals = np.stack([np.cos(around) * np.cos(across), np.sin(across), np.sin(around) * np.cos(across)], -1)
    points = np.stack([np.cos(around), 0 * u, np.sin(around)], -1) + 0.4 * normals
    grid = np.arange(rings * sides, dtype=np.int32).reshape(rings, sides)
    quads = np.stack([np.roll(grid, shift, (0, 1)) for shift in ((0, 0), (0, -1), (-1, -1), (-1, 0))], -1)
    polygons = quads.copy()
    polygons[..., 3] = ~polygons[..., 3]

    def floats(name: str, values: NDArray[np.float64]) -> Record:
        return Record(name, [array(values.astype(np.float32).astype(np.float64))])

    layers = [layer("LayerElementNormal", "ByPolygonVertex", "Direct",
                    [floats("Normals", normals.reshape(-1, 3)[quads])]),
              layer("LayerElementUV", "ByPolygonVertex", "IndexToDirect",
                    [floats("UV", np.stack([u, v], -1)), Record("UVIndex", [array(quads)])]),
              layer("LayerElementMaterial", "AllSame", "IndexToDirect",
                    [Record("Materials", [array(np.zeros(1, np.int32))])])]
    listed = [Record("LayerElement", [],
                     [Record("Type", [text(each.name)]), Record("TypedIndex", [integer(0)])])
              for each in layers]
    return scene_object("Geometry", number, "Mesh",
                        [floats("Vertices", points), Record("PolygonVertexIndex", [array(polygons)]),
                         Record("GeometryVersion", [integer(124)]), *layers,
                         Record("Layer", [integer(0)], listed)])


def model(number: int, place: int) -> Record:
    properties = [whole("InheritType", "enum", 1), whole("DefaultAttributeIndex", "int", 0),
                  vector("Lcl Translation", "Lcl Translation", (3 * (place % 100), 0, 3 * (place // 100))),
                  vector("Lcl Rotation", "Lcl Rotation", (place % 90, 0, 0))]
    return scene_object("Model", number, "Mesh", [Record("Version", [integer(232)]),
                                                  Record("Properties70", [], properties),
                                                  Record("Culling", [text("CullingOff")])])


def material(number: int) -> Record:
    colour = vector("DiffuseColor", "Color", (number / MATERIALS, 0.5, 0.25))
    return scene_object("Material", number, "",
                        [Record("ShadingModel", [text("phong")]), Record("Properties70", [], [colour])])


def write_tori(path: Path, count: int, rings: int, sides: int) -> None:
    objects = [material(1 + number) for number in range(MATERIALS)]
    connections = []
    for place in range(count):
        node = 100 + 2 * place
        objects += [model(node, place), torus(node + 1, rings, sides)]
        connections += [Record("C", [text("OO"), identifier(source), identifier(target)])
                        for source, target in ((node, 0), (node + 1, node), (1 + place % MATERIALS, node))]
    header = [Record("FBXHeaderVersion", [integer(1003)]), Record("FBXVersion", [integer(7400)]),
              Record("Creator", [text("voxelizer's benchmark")])]
    settings = Record("Properties70", [],
                      [whole("UpAxis", "int", 1), vector("UnitScaleFactor", "double", [1])])
    out = bytearray(HEADER)
    append_records(out, [Record("FBXHeaderExtension", [], header), Record("GlobalSettings", [], [settings]),
                         Record("Objects", [], objects), Record("Connections", [], connections)])
    path.write_bytes(out)


def write_large_mesh(path: Path) -> None:
    """One mesh of 2,000,000 triangles."""
    write_tori(path, 1, 1000, 1000)


def write_small_meshes(path: Path) -> None:
    """10,000 meshes of 96 triangles each."""
    write_tori(path, 10_000, 8, 6)
