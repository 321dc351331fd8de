"""Small glTF documents."""
import base64
import json
import struct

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

    def paint(self, image=None, factor=None, sampler=None, reference=(), **fields):
        layer = {"baseColorFactor": factor} if factor else {}
        if image:
            source = self.add("images", {"uri": image} if isinstance(image, str) else
                              {"bufferView": self.view(image), "mimeType": "image/png"})
            texture = {"source": source, "sampler": self.add("samplers", sampler or {})}
            layer["baseColorTexture"] = {"index": self.add("textures", texture), **dict(reference)}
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
        return json.dumps({**self, "buffers": [buffer]})

    def binary(self):
        text = json.dumps({**self, "buffers": [{"byteLength": len(self.data)}]}).encode()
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
