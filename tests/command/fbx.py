"""Writing small FBX files, as text or binary, in version 7 or 6.1."""
import base64
import struct
import zlib

TICKS = 46186158000
CONSTANT, LINEAR, CUBIC, AUTOMATIC = 0x2, 0x4, 0x408, 0x6108
CUBE_POLYGONS = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
SQUARE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]


class Array(list):
    """Numbers of one struct type: d, f, i or q."""

    def __init__(self, kind, numbers):
        super().__init__(numbers)
        self.kind = kind


class Name(tuple):
    """An object's class and name."""


class Letter(str):
    pass


def record(name, *values, children=()):
    return name, values, list(children)


def flat(rows):
    return [number for row in rows for number in row]


def text_value(value, version):
    if isinstance(value, Array):
        numbers = ",".join(map(repr, value))
        return numbers if version < 7000 else f"*{len(value)} {{\na: {numbers}\n}}"
    if isinstance(value, Name):
        return '"{}::{}"'.format(value[0], value[1].replace('"', "&quot;"))
    if isinstance(value, bytes):
        return f',\n "{base64.b64encode(value).decode()}"'
    return f'"{value}"' if type(value) is str else str(value)


def as_text(records, version):
    lines = []
    for name, values, children in records:
        if name == "KeyAttrDataFloat":
            count = len(values[0])
            values = [Array("i", struct.unpack(f"{count}i", struct.pack(f"{count}f", *values[0])))]
        lines.append(f"{name}: " + ", ".join(text_value(value, version) for value in values))
        lines.append(" {\n" + as_text(children, version) + "}\n" if children or not values else "\n")
    return "".join(lines)


def binary_value(value, version, order):
    if isinstance(value, Array):
        letter = value.kind.replace("q", "l")
        if version < 7000:
            return b"".join(struct.pack(f"{order}c{value.kind}", letter.upper().encode(), each)
                            for each in value)
        data = struct.pack(f"{order}{len(value)}{value.kind}", *value)
        stored = zlib.compress(data) if len(data) > 64 else data
        return struct.pack(f"{order}c3I", letter.encode(), len(value), stored != data, len(stored)) + stored
    if isinstance(value, Letter):
        return b"C" + value.encode()
    if isinstance(value, (Name, str, bytes)):
        text = f"{value[1]}\0\1{value[0]}" if isinstance(value, Name) else value
        kind, data = (b"R", value) if isinstance(value, bytes) else (b"S", text.encode())
        return struct.pack(f"{order}cI", kind, len(data)) + data
    kind, letter = ("d", b"D") if isinstance(value, float) else ("i", b"I") if abs(value) < 1000 else ("q",
                                                                                                       b"L")
    return struct.pack(f"{order}c{kind}", letter, value)


def append_binary(out, records, version, order):
    header = struct.Struct(order + ("3QB" if version >= 7500 else "3IB"))
    for name, values, children in records:
        start = len(out)
        data = b"".join(binary_value(value, version, order) for value in values)
        out += bytes(header.size) + name.encode() + data
        if children:
            append_binary(out, children, version, order)
        header.pack_into(out, start, len(out), len(values), len(data), len(name))
    out += bytes(header.size)


def layer(kind, mapping, values, references=None, name="", number=0):
    """`kind` is Normal, Tangent, Binormal, UV or Color, whose values are rows, or Material or Texture."""
    array, index = {"UV": ("UV", "UVIndex"), "Color": ("Colors", "ColorIndex"),
                    "Texture": ("TextureId", "")}.get(kind, (kind + "s", kind + "sIndex"))
    is_choice = kind in ("Material", "Texture")
    fields = [record("Name", name), record("MappingInformationType", mapping),
              record("ReferenceInformationType", "IndexToDirect" if references or is_choice else "Direct"),
              record(array, Array("i", values) if is_choice else Array("d", flat(values)))]
    fields += [record(index, Array("i", references))] if references else []
    return record("LayerElement" + kind, number, children=fields)


def polygon_fields(points, polygons):
    corners = flat((*polygon[:-1], ~polygon[-1]) for polygon in polygons)
    return [record("Vertices", Array("d", flat(points))), record("PolygonVertexIndex", Array("i", corners))]


def box_points(size=(1, 1, 1), start=(0, 0, 0)):
    return [[start[axis] + size[axis] * (corner >> axis & 1) for axis in range(3)] for corner in range(8)]


def moved_by(x, y, z):
    return Array("d", [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1])


class Scene:
    """Each method that adds an object returns what connections call it."""

    def __init__(self, version=7400, creator="a test", **settings):
        self.version, self.creator, self.settings = version, creator, settings
        self.objects, self.connections, self.templates, self.takes = [], [], [], []
        self.root = 0 if version >= 7000 else Name(("Model", "Scene"))

    def properties(self, values):
        is_old = self.version < 7000
        rows = [record("Property" if is_old else "P", name, *[""] * (2 if is_old else 3),
                       *(value if isinstance(value, tuple) else [value])) for name, value in values.items()]
        return record("Properties60" if is_old else "Properties70", children=rows)

    def template(self, kind, values):
        template = record("PropertyTemplate", "Fbx" + kind, children=[self.properties(values)])
        self.templates.append(record("ObjectType", kind, children=[template]))

    def connect(self, source, target, to=None):
        self.connections.append(record("C" if self.version >= 7000 else "Connect", "OP" if to else "OO",
                                       source, target, *([to] if to else [])))

    def add(self, kind, name, subtype="", values=None, fields=(), target=None, to=None):
        full = Name((kind, name))
        names = [1000 + len(self.objects), full] if self.version >= 7000 else [full]
        self.objects.append(record(kind, *names, subtype, children=[self.properties(values or {}), *fields]))
        if target is not None:
            self.connect(names[0], target, to)
        return names[0]

    def model(self, name, values=None, parent=None, subtype="Null", fields=()):
        return self.add("Model", name, subtype, values, fields, parent or self.root)

    def mesh(self, name, points, polygons, values=None, parent=None, layers=()):
        """Returns the model and what holds its polygons."""
        fields = [*polygon_fields(points, polygons), *layers]
        if self.version < 7000:
            return [self.model(name, values, parent, "Mesh", fields)] * 2
        model = self.model(name, values, parent, "Mesh")
        return model, self.add("Geometry", name, "Mesh", None, fields, model)

    def box(self, name, values=None, parent=None, size=(1, 1, 1), start=(0, 0, 0), layers=()):
        return self.mesh(name, box_points(size, start), CUBE_POLYGONS, values, parent, layers)

    def wall(self, name="wall", layers=None):
        uvs = layer("UV", "ByVertice", [point[:2] for point in SQUARE])
        return self.mesh(name, SQUARE, [(0, 1, 2, 3)], layers=[uvs] if layers is None else layers)[0]

    def material(self, model, name, values):
        return self.add("Material", name, values=values, target=model)

    def texture(self, target, to, file, values=None, content=None):
        texture = self.add("Texture", file, "", values, [record("RelativeFilename", file)], target, to)
        if content:
            self.add("Video", file, "Clip", None,
                     [record("RelativeFilename", file), record("Content", content)],
                     texture)
        return texture

    def skin(self, geometry, clusters, fields=()):
        """A cluster is a bone, where that was when it was bound, and the weight of each vertex."""
        skin = self.add("Deformer", "skin", "Skin", None, fields, geometry)
        for number, (bone, place, weights) in enumerate(clusters):
            arrays = [record("Indexes", Array("i", weights)), record("Weights", Array("d", weights.values())),
                      record("Transform", moved_by(*(-each for each in place))),
                      record("TransformLink", moved_by(*place))]
            self.connect(bone, self.add("Deformer", f"cluster{number}", "Cluster", None, arrays, skin))

    def shapes(self, geometry, percent, shapes):
        """By the percentage at which it counts in full, each shape has the offsets of its vertices."""
        deformer = self.add("Deformer", "shapes", "BlendShape", target=geometry)
        channel = self.add("Deformer", "channel", "BlendShapeChannel", {"DeformPercent": percent},
                           [record("FullWeights", Array("d", shapes))], deformer)
        for offsets in shapes.values():
            self.add("Geometry", "shape", "Shape", None, shape_fields(offsets), channel)
        return channel

    def stack(self, name, start=0, stop=0):
        """Adds an animation stack, and returns it with its first layer."""
        span = {"LocalStart": round(start * TICKS), "LocalStop": round(stop * TICKS)}
        stack = self.add("AnimationStack", name, values=span)
        return stack, self.add("AnimationLayer", "base", target=stack)

    def animate(self, layer, target, to, flags=LINEAR, slopes=(0, 0), fields=(), **curves):
        """Each curve, named X, Y, Z or as the property, has its values by their times."""
        node = self.add("AnimationCurveNode", to, target=layer)
        self.connect(node, target, to)
        for component, keys in curves.items():
            arrays = [record("KeyTime", Array("q", [round(time * TICKS) for time in keys])),
                      record("KeyValueFloat", Array("f", keys.values())),
                      record("KeyAttrFlags", Array("i", [flags])),
                      record("KeyAttrDataFloat", Array("f", [*slopes, 0, 0])),
                      record("KeyAttrRefCount", Array("i", [len(keys)]))]
            self.add("AnimationCurve", "", "", None, [*arrays, *fields], node, "d|" + component)

    def old_take(self, name, model, path, *key_values):
        """For version 6.1. `path` names the nested channels, such as Transform, T, X."""
        inner = record("Key", *key_values)
        for channel in reversed(path):
            inner = record("Channel", channel, children=[inner])
        self.takes.append(record("Take", name, children=[record("Model", model, children=[inner])]))

    def records(self):
        header = [record("FBXVersion", self.version), record("Creator", self.creator)]
        settings = record("GlobalSettings", children=[self.properties(self.settings)])
        return [record("FBXHeaderExtension", children=header), settings,
                record("Definitions", children=self.templates), record("Objects", children=self.objects),
                *([record("Takes", children=self.takes)] if self.takes else []),
                record("Connections", children=self.connections)]

    def text(self):
        return "; FBX project file\n" + as_text(self.records(), self.version).rstrip()

    def binary(self, order="<"):
        out = bytearray(b"Kaydara FBX Binary  \0\x1a" + struct.pack(f"{order}?I", order == ">", self.version))
        append_binary(out, self.records(), self.version, order)
        return bytes(out)


def shape_fields(offsets):
    return [record("Indexes", Array("i", offsets)), record("Vertices", Array("d", flat(offsets.values())))]
