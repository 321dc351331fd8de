"""A scene graph and its binary glTF 2.0 encoding."""
import io
import json
import struct
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Sequence

import numpy as np
from PIL import Image

from shapes import Array, Shape, corner_normals

Vector = tuple[float, float, float]
FLOAT, UNSIGNED_SHORT, ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER, REPEAT = 5126, 5123, 34962, 34963, 10497


@dataclass
class Node:
    name: str
    shape: Shape | None = None
    material: str = ""
    at: Vector = (0, 0, 0)
    yaw: float = 0
    scale: Vector = (1, 1, 1)
    children: Sequence["Node"] = ()


class Document:
    def __init__(self, materials: dict[str, Array]) -> None:
        self.tables: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self.binary = b""
        self.meshes: dict[tuple[Shape, str], int] = {}
        self.add("samplers", wrapS=REPEAT, wrapT=REPEAT)
        self.materials = {name: self.add_material(name, colours) for name, colours in materials.items()}

    def add(self, table: str, **fields: Any) -> int:
        self.tables[table].append(fields)
        return len(self.tables[table]) - 1

    def add_view(self, data: bytes, **fields: int) -> int:
        offset = len(self.binary)
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **fields)

    def add_material(self, name: str, colours: Array) -> int:
        """Take one sRGB colour or a whole texture."""
        base: dict[str, Any] = {"metallicFactor": 0}
        if colours.ndim == 1:
            linear = np.where(colours > 10, ((colours / 255 + 0.055) / 1.055) ** 2.4, colours / 255 / 12.92)
            base["baseColorFactor"] = [*linear.round(4), 1]
        else:
            # Few distinct colours compress well. glTF puts the top row first.
            png = io.BytesIO()
            Image.fromarray(colours[::-1].astype("u1")).quantize(96, Image.MAXCOVERAGE).save(png, "PNG")
            image = self.add("images", name=name, mimeType="image/png",
                             bufferView=self.add_view(png.getvalue()))
            base["baseColorTexture"] = {"index": self.add("textures", source=image, sampler=0)}
        return self.add("materials", name=name, pbrMetallicRoughness=base)

    def add_attribute(self, values: Array) -> int:
        return self.add("accessors", bufferView=self.add_view(values.tobytes(), target=ARRAY_BUFFER),
                        componentType=FLOAT, count=len(values), type=f"VEC{values.shape[1]}",
                        min=values.min(axis=0).tolist(), max=values.max(axis=0).tolist())

    def add_mesh(self, name: str, shape: Shape, material: str) -> int:
        corners = np.concatenate([shape.corners, corner_normals(shape), shape.uvs * (1, -1) + (0, 1)], axis=2)
        vertices, indices = np.unique(corners.reshape(-1, 8).round(5).astype("<f4"), axis=0,
                                      return_inverse=True)
        columns = zip(["POSITION", "NORMAL", "TEXCOORD_0"], np.split(vertices, [3, 6], axis=1))
        view = self.add_view(indices.astype("<u2").tobytes(), target=ELEMENT_ARRAY_BUFFER)
        return self.add("meshes", name=name, primitives=[{
            "attributes": {attribute: self.add_attribute(values) for attribute, values in columns},
            "indices": self.add("accessors", bufferView=view, componentType=UNSIGNED_SHORT,
                                count=len(indices), type="SCALAR"),
            "material": self.materials[material]}])

    def add_node(self, node: Node) -> int:
        fields: dict[str, Any] = {"translation": node.at, "scale": node.scale,
                                  "rotation": (0, np.sin(node.yaw / 2), 0, np.cos(node.yaw / 2))}
        fields = {key: np.round(vector, 6).tolist() for key, vector in fields.items()}
        if node.shape:
            key = (node.shape, node.material)
            if key not in self.meshes:
                self.meshes[key] = self.add_mesh(node.name, *key)
            fields["mesh"] = self.meshes[key]
        if node.children:
            fields["children"] = [self.add_node(child) for child in node.children]
        return self.add("nodes", name=node.name, **fields)


def encode(root: Node, materials: dict[str, Array]) -> bytes:
    document = Document(materials)
    scene = document.add("scenes", nodes=[document.add_node(root)])
    document.add("buffers", byteLength=len(document.binary))
    gltf = {"asset": {"version": "2.0"}, "scene": scene, **document.tables}
    text = json.dumps(gltf, separators=(",", ":")).encode()
    chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", document.binary)]
    body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body
