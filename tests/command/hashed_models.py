"""The models whose results have stored hashes. Any change here changes those hashes."""
import math

from gltf import Document
from harness import DEMO_MODEL, png

BOX_FACES = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]


class Mesh:
    """Quads, whose points are rounded to 1/4096 so that they do not depend on the last bit of a sine."""

    def __init__(self, points, uvs, quads):
        self.points = [tuple(round(value * 4096) / 4096 for value in point) for point in points]
        self.uvs, self.quads = uvs, quads


def sheet(point_at, steps, missing=0):
    """A parametric surface over the unit square, without its first `missing` quads."""
    uvs = [(u / steps, v / steps) for v in range(steps + 1) for u in range(steps + 1)]
    firsts = [v * (steps + 1) + u for v in range(steps) for u in range(steps)]
    quads = [(first, first + 1, first + steps + 2, first + steps + 1) for first in firsts]
    return Mesh([point_at(*uv) for uv in uvs], uvs, quads[missing:])


def sphere(centre, radius, steps=16, missing=0, inside_out=False):
    def point_at(u, v):
        around, down = 2 * math.pi * (1 - u if inside_out else u), math.pi * v
        way = (math.sin(down) * math.cos(around), math.cos(down), math.sin(down) * math.sin(around))
        return [start + radius * part for start, part in zip(centre, way)]

    return sheet(point_at, steps, missing)


def torus():
    def point_at(u, v):
        reach, up = 1 + 0.4 * math.cos(2 * math.pi * v), -0.4 * math.sin(2 * math.pi * v)
        x, z = reach * math.cos(2 * math.pi * u), reach * math.sin(2 * math.pi * u)
        return x, 0.8 * up + 0.6 * z, 0.8 * z - 0.6 * up

    return sheet(point_at, 20)


def box(low, high):
    points = [[(high if corner >> axis & 1 else low)[axis] for axis in range(3)] for corner in range(8)]
    return Mesh(points, [(corner & 1, corner >> 1 & 1) for corner in range(8)], BOX_FACES)


def image(side, alpha=lambda x, y: 255):
    """Ramps with fine detail on top, so that every mipmap level differs from the next."""
    return png([[(255 * x // side, (x * y * 7 + x * 31) % 256, 255 * ((x // 3 + y // 5) % 2), alpha(x, y))
                 for x in range(side)] for y in range(side)])


class Model(Document):
    def __init__(self):
        super().__init__()
        self.update(nodes=[], meshes=[], scenes=[{"nodes": []}])

    def put(self, name, mesh, vertex_colours=False, repeat=(1, 1), **material):
        self.primitive = {"attributes": {
            "POSITION": self.accessor(mesh.points),
            "TEXCOORD_0": self.accessor([(u * repeat[0], v * repeat[1]) for u, v in mesh.uvs])}}
        indices = [quad[corner] for quad in mesh.quads for corner in (0, 1, 2, 0, 2, 3)]
        self.primitive["indices"] = self.accessor(indices, "H")
        if vertex_colours:
            colours = [tuple(abs(value) % 1 for value in point) for point in mesh.points]
            self.primitive["attributes"]["COLOR_0"] = self.accessor(colours)
        if material:
            self.paint(**material)
        node = {"name": name, "mesh": self.add("meshes", {"primitives": [self.primitive]})}
        self["scenes"][0]["nodes"].append(self.add("nodes", node))
        return self


def objects():
    """Objects that touch, overlap, coincide, nest, are open, and enclose air only together."""
    made = Model()
    made.put("floor", box((0, 0, 0), (6, 0.5, 4)), factor=[0.3, 0.3, 0.3, 1])
    made.put("left", box((0.5, 0.5, 0.5), (1.5, 3, 2)), factor=[0.8, 0.1, 0.1, 1])
    made.put("right", box((1.5, 0.5, 0.5), (2.7, 2.2, 2)), image=image(32))
    made.put("twin", box((1.5, 0.5, 0.5), (2.7, 2.2, 2)), factor=[0.1, 0.1, 0.9, 1])
    made.put("ball", sphere((3.2, 1.7, 1.8), 1.4), vertex_colours=True)
    made.put("core", sphere((3.4, 1.7, 1.8), 0.5, 8), factor=[0.9, 0.8, 0.1, 1])
    made.put("glass", box((4, 1, 1), (5.5, 2.5, 1.3)), factor=[0.2, 0.6, 0.9, 0.4], alphaMode="BLEND")
    made.put("dome", sphere((5, 0.4, 3.1), 0.8, 8, missing=24), factor=[0.1, 0.7, 0.2, 1])
    made.put("sail", sheet(lambda u, v: (0.2 + 2.5 * u, 0.3 + 3 * v, 3.5 - u * v), 4), vertex_colours=True)
    for low, high in (((4, 0.5, 0), (4.1, 1.3, 0.9)), ((5.7, 0.5, 0), (5.8, 1.3, 0.9)),
                      ((4.1, 0.5, 0), (5.7, 1.3, 0.1)), ((4.1, 0.5, 0.8), (5.7, 1.3, 0.9))):
        made.put("wall", box(low, high), factor=[0.6, 0.4, 0.2, 1])
    made.put("lid", box((4, 1.3, 0), (5.8, 1.4, 0.9)), vertex_colours=True)
    return made.put("unlisted", box((0, 3, 0), (1, 4, 1)))


def slabs():
    """Two ids alternate from cell to cell, so there are more runs of ids than one segment takes."""
    made = Model()
    for x in range(96):
        made.put(("left", "right")[x % 2], box((x, 0, 0), (x + 1, 96, 96)))
    return made


def write_models(folder):
    wave = sheet(lambda u, v: (2 * u, 1.5 * v, 0.3 * math.sin(5 * u) + 0.4 * v), 12)
    holes = {"image": image(64, lambda x, y: (x * x + 3 * y * y) // 9 % 256), "alphaMode": "MASK"}
    models = {
        "plain": Model().put("torus", torus()),
        "vertex-colours": Model().put("torus", torus(), vertex_colours=True),
        "textured": Model().put("ball", sphere((0, 0, 0), 1), image=image(128), repeat=(5, 1))
                           .put("slab", box((0.5, -1, -0.3), (2, 0, 0.2)), image=image(8),
                                factor=[1, 0.5, 0.8, 1], sampler={"magFilter": 9728, "wrapS": 33648}),
        "cut-out": Model().put("leaves", wave, **holes).put("cage", sphere((1, 0.7, 0.2), 0.5), **holes)
                          .put("pot", box((0.6, -0.2, -0.2), (1.4, 0.3, 0.5))),
        "translucent": Model().put("veil", wave, image=image(32, lambda x, y: 8 * x), alphaMode="BLEND")
                              .put("glass", sphere((1, 0.7, 0.2), 0.6), factor=[0.2, 0.5, 1, 0.3],
                                   alphaMode="BLEND")
                              .put("stone", box((0.8, 0.2, -0.1), (1.9, 0.8, 0.4)), vertex_colours=True),
        "open": Model().put("jar", sphere((0, 0, 0), 1, missing=40), vertex_colours=True).put("wave", wave),
        "nested": Model().put("shell", sphere((0, 0, 0), 1), vertex_colours=True)
                         .put("cavity", sphere((0.1, 0, 0), 0.7, inside_out=True), factor=[1, 0, 0, 1])
                         .put("core", box((-0.2, -0.3, -0.2), (0.3, 0.2, 0.1)), factor=[0, 0.4, 1, 1]),
        "objects": objects(),
        "slabs": slabs(),
    }
    for name, model in models.items():
        (folder / f"{name}.glb").write_bytes(model.binary())
    (folder / "lighthouse.glb").write_bytes(DEMO_MODEL.read_bytes())
    kept = ["core", "right", "", "ball", "left", "twin", "lid", "glass", "sail", "floor", "dome", "wall"]
    (folder / "keep.txt").write_text("\n".join(kept))
    (folder / "palette.png").write_bytes(png([[(85 * (n & 3), 85 * (n >> 2 & 3), 255 * (n >> 4))
                                               for n in range(32)]]))
    (folder / "blocks.csv").write_text("stone\noak_log[axis=y]\nred_wool\nmod:sky,90,150,240\n")
