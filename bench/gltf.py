"""Writes the benchmark's GLB files as exporters do: with normals, UVs, bounds, and a view for each array."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models import Floats, Mesh, join, quad, read_bunny, split_in_four

COMPONENT_TYPES = {"uint16": 5123, "uint32": 5125, "float32": 5126}
SMALL_MESHES = 10_000


def normals_of(mesh: Mesh) -> Floats:
    a, b, c = (mesh.points[mesh.triangles[:, corner]] for corner in range(3))
    sums = np.zeros_like(mesh.points)
    np.add.at(sums, mesh.triangles, np.cross(b - a, c - a)[:, None])
    return np.asarray(sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-30))


def write_glb(path: Path, meshes: list[Mesh], places: Floats) -> None:
    data = bytearray()
    views: list[dict[str, Any]] = []
    accessors: list[dict[str, Any]] = []

    def add(values: NDArray[Any], **fields: Any) -> int:
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": values.nbytes})
        data.extend(values.tobytes() + bytes(-values.nbytes % 4))
        accessors.append({"bufferView": len(views) - 1, "componentType": COMPONENT_TYPES[values.dtype.name],
                          "count": len(values), **fields,
                          "type": f"VEC{values.shape[1]}" if values.ndim > 1 else "SCALAR"})
        return len(accessors) - 1

    def primitive(mesh: Mesh) -> dict[str, Any]:
        points = mesh.points.astype(np.float32)
        attributes = {"POSITION": add(points, min=points.min(axis=0).tolist(),
                                      max=points.max(axis=0).tolist()),
                      "NORMAL": add(normals_of(mesh).astype(np.float32)),
                      "TEXCOORD_0": add(mesh.uvs.astype(np.float32))}
        indices = mesh.triangles.ravel().astype(np.uint16 if len(points) < 1 << 16 else np.uint32)
        return {"attributes": attributes, "indices": add(indices), "material": 0}

    listed = [{"name": f"Mesh.{i}", "primitives": [primitive(mesh)]} for i, mesh in enumerate(meshes)]
    nodes = [{"name": f"Object.{i}", "mesh": i, "translation": place}
             for i, place in enumerate(places.astype(np.float32).tolist())]
    text = json.dumps({"asset": {"version": "2.0"}, "scene": 0,
                       "scenes": [{"nodes": list(range(len(nodes)))}],
                       "nodes": nodes, "materials": [{"name": "Paint"}], "meshes": listed,
                       "accessors": accessors,
                       "bufferViews": views, "buffers": [{"byteLength": len(data)}]},
                      separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def write_large_mesh(path: Path) -> None:
    """The dense bunny."""
    mesh = split_in_four(split_in_four(read_bunny()))
    mesh.uvs = mesh.points[:, :2] / 2 + 0.5
    write_glb(path, [mesh], np.zeros((1, 3)))


def write_small_meshes(path: Path) -> None:
    """Boxes of 12 triangles, each of another size."""
    random = np.random.default_rng(1)
    x, y, z = np.eye(3)
    box = join([quad(0 * x, y, x), quad(0 * x, z, y), quad(0 * x, x, z),
                quad(z, x, y), quad(x, y, z), quad(y, z, x)])
    sizes = random.uniform(0.2, 1, (SMALL_MESHES, 3))
    write_glb(path, [Mesh(box.points * size, box.triangles, box.uvs) for size in sizes],
              random.uniform(0, 40, (SMALL_MESHES, 3)))
