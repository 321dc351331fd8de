"""Small glTF documents."""
import base64
import ctypes
import ctypes.util
import json
import struct
import subprocess
import tempfile
from pathlib import Path

SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
TYPES = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}
CORNERS = [(0, 0), (1, 0), (1, 1), (0, 1)]


def data_uri(data):
    return f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"


class Document(dict):
    def __init__(self):
        super().__init__(asset={"version": "2.0"}, scenes=[{"nodes": [0]}], nodes=[{"mesh": 0}])
        self.data = b""
        self.primitive = {"attributes": {}}
        self.attributes = self.primitive["attributes"]
        self["meshes"] = [{"primitives": [self.primitive]}]

    def add(self, key, item):
        self.setdefault(key, []).append(item)
        return len(self[key]) - 1

    def view(self, data, **fields):
        self.data += bytes(-len(self.data) % 4) + data
        return self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.data) - len(data),
                                        "byteLength": len(data), **fields})

    def accessor(self, rows, code="f", **fields):
        """Rows of several values are padded to four bytes, as vertex attributes must be."""
        rows = [row if isinstance(row, tuple) else (row,) for row in rows]
        packed = [struct.pack(f"<{len(row)}{code}", *row) for row in rows]
        padding = -len(packed[0]) % 4 if len(rows[0]) > 1 else 0
        stride = {"byteStride": len(packed[0]) + padding} if padding else {}
        view = self.view(b"".join(row + bytes(padding) for row in packed), **stride)
        return self.add("accessors", {"bufferView": view, "componentType": TYPES[code], "count": len(rows),
                                      "type": SHAPES[len(rows[0])], **fields})

    def texture(self, image, sampler=None):
        """Adds a texture from a file's name or from bytes to embed, and returns a reference to it."""
        source = self.add("images", {"uri": image} if isinstance(image, str) else
                          {"bufferView": self.view(image), "mimeType": "image/png"})
        texture = {"source": source, "sampler": self.add("samplers", sampler or {})}
        return {"index": self.add("textures", texture)}

    def require(self, *extensions):
        self["extensionsUsed"] = self["extensionsRequired"] = list(extensions)
        return self

    def paint(self, image=None, factor=None, sampler=None, reference=(), **fields):
        layer = {"baseColorFactor": factor} if factor else {}
        if image:
            layer["baseColorTexture"] = {**self.texture(image, sampler), **dict(reference)}
        self.primitive["material"] = self.add("materials", {"pbrMetallicRoughness": layer, **fields})
        return self

    def animate(self, name, node, path, times, values, interpolation="LINEAR", **packing):
        sampler = {"input": self.accessor(times), "output": self.accessor(values, **packing),
                   "interpolation": interpolation}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        self.add("animations", {"name": name, "samplers": [sampler], "channels": [channel]})
        return self

    def text(self, uri=None):
        buffer = {"byteLength": len(self.data), "uri": uri or data_uri(self.data)}
        return json.dumps({**self, "buffers": [buffer, *self.get("buffers", [])]})

    def binary(self):
        buffers = [{"byteLength": len(self.data)}, *self.get("buffers", [])]
        text = json.dumps({**self, "buffers": buffers}).encode()
        chunks = [(b"JSON", text + b" " * (-len(text) % 4)),
                  (b"BIN\0", self.data + bytes(-len(self.data) % 4))]
        body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks)
        return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body


def wall(colours=None, **packing):
    """A unit square with its texture upright."""
    made = Document()
    made.attributes["POSITION"] = made.accessor([(x, y, 0) for x, y in CORNERS])
    made.attributes["TEXCOORD_0"] = made.accessor([(x, 1 - y) for x, y in CORNERS])
    made.primitive["indices"] = made.accessor([0, 1, 2, 0, 2, 3], "H")
    if colours:
        made.attributes["COLOR_0"] = made.accessor(colours, **packing)
    return made


def arm(**packing):
    """The wall, whose right edge is held by a joint at (1, 0, 0). "bend" turns that a quarter clockwise."""
    made = wall()
    full = 255 if packing else 1
    made.attributes["JOINTS_0"] = made.accessor([(x, 0, 0, 0) for x, _ in CORNERS], "B")
    made.attributes["WEIGHTS_0"] = made.accessor([(full, 0, 0, 0)] * 4, **packing)
    binds = [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, 0, 0, 1) for x in (0, 1)]
    made["skins"] = [{"joints": [1, 2], "inverseBindMatrices": made.accessor(binds)}]
    made["nodes"] = [{"mesh": 0, "skin": 0, "name": "arm"}, {"children": [2]}, {"translation": [1, 0, 0]}]
    made["scenes"] = [{"nodes": [0, 1]}]
    return made.animate("bend", 2, "rotation", [0, 1], [(0, 0, 0, 1), (0, 0, -0.5 ** 0.5, 0.5 ** 0.5)])


def glossy(diffuse=None, specular=None, **factors):
    """The wall in the specular-glossiness model, with those images."""
    made = wall()
    images = {"diffuseTexture": diffuse, "specularGlossinessTexture": specular}
    layer = {key: made.texture(image) for key, image in images.items() if image}
    return made.paint(extensions={"KHR_materials_pbrSpecularGlossiness": {**layer, **factors}})


def call_meshopt(name, *arguments):
    function = getattr(ctypes.CDLL(ctypes.util.find_library("meshoptimizer")), f"meshopt_{name}")
    function.restype = ctypes.c_size_t
    return function(*(ctypes.c_size_t(value) if isinstance(value, int) else value for value in arguments))


def meshopt(made, accessor, mode="ATTRIBUTES", extension="EXT_meshopt_compression", **fields):
    """Compresses the accessor's view, and leaves it a placeholder for a buffer. Returns the extension."""
    count = made["accessors"][accessor]["count"]
    view = made["bufferViews"][made["accessors"][accessor]["bufferView"]]
    plain = made.data[view["byteOffset"]:][:view["byteLength"]]
    stride = len(plain) // count
    out = ctypes.create_string_buffer(8 * len(plain) + 999)
    if mode == "ATTRIBUTES":
        call_meshopt("encodeVertexVersion", 0)
        length = call_meshopt("encodeVertexBuffer", out, len(out), plain, count, stride)
    else:
        wide = b"".join(plain[i:i + stride].ljust(4, b"\0") for i in range(0, len(plain), stride))
        name = "encodeIndexBuffer" if mode == "TRIANGLES" else "encodeIndexSequence"
        length = call_meshopt(name, out, len(out), wide, count)
    packed = {**made["bufferViews"][made.view(out.raw[:length])], "byteStride": stride, "count": count,
              "mode": mode, **fields}
    view.update(buffer=1, extensions={extension: packed})
    made["buffers"] = [{"byteLength": 1 << 20, "extensions": {extension: {"fallback": True}}}]
    made.require(extension, "KHR_mesh_quantization")
    return packed


def draco_stream(name, model, *options):
    """Draco numbers an OBJ's or a PLY's attributes from 0, with the position first."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(model)
        subprocess.run(["draco_encoder", "-i", name, "-o", "a.drc", *options], cwd=folder, check=True,
                       stdout=subprocess.DEVNULL)
        return Path(folder, "a.drc").read_bytes()


def draco(made, stream, **ids):
    """Puts the stream in place of the primitive's indices and of those attributes."""
    for accessor in (made.primitive["indices"], *(made.attributes[name] for name in ids)):
        del made["accessors"][accessor]["bufferView"]
    extension = {"bufferView": made.view(stream), "attributes": ids}
    made.primitive["extensions"] = {"KHR_draco_mesh_compression": extension}
    return made.require("KHR_draco_mesh_compression", "KHR_mesh_quantization")
