"""Everything that stands on the island or floats beside it, each built about its own origin."""
from dataclasses import replace
from math import cos, pi, sin

from glb import Node
from shapes import arch, box, hoop, hull, lathe, lump, prism

POST = lathe([(0.5, 0), (0.5, 1)], 8)
FOLIAGE = lump(4, 10, 0.1)
PINE_TIER = lathe([(1, 0), (0.5, 0.5), (0, 1.25)], 9)
WINDOW = [Node("frame", arch(1.0, 1.45, 0.5), "white"),
          Node("pane", arch(0.62, 1.08, 0.56), "navy", (0, 0.18, 0))]
DOOR = [Node("surround", arch(1.7, 2.4, 0.7), "white"), Node("door", arch(1.25, 2.15, 0.8), "painted planks")]


def around(node: Node, radius: float, y: float, count: int) -> list[Node]:
    bearings = [2 * pi * index / count for index in range(count)]
    return [replace(node, at=(radius * sin(yaw), y, radius * cos(yaw)), yaw=yaw) for yaw in bearings]


def tower() -> list[Node]:
    windows = [Node("window", at=(radius * sin(yaw), y, radius * cos(yaw)), yaw=yaw, children=WINDOW)
               for radius, y, yaw in [(2.3, 4.9, 1.2), (2.1, 7.4, 0.3), (1.75, 11.8, 1.1), (2.1, 7.4, 3.8)]]
    dome = [(2.0, 18), (2.0, 18.2), (1.55, 18.5), (1.2, 19.1), (0.65, 19.6), (0.2, 19.8)]
    return [
        Node("plinth", lathe([(3.15, -1), (3.0, 1.9), (2.7, 2.2)], repeat=(5, 1)), "stone"),
        Node("shaft", lathe([(2.62, 2.2), (2.14, 8.1), (1.7, 14)], 48), "stripes"),
        Node("cornice", lathe([(1.75, 13.7), (1.95, 14.1), (2.7, 14.6), (2.7, 14.8)]), "white"),
        Node("gallery", lathe([(2.8, 14.8), (2.8, 15)]), "slate"),
        *around(Node("baluster", POST, "navy", scale=(0.05, 1.1, 0.05)), 2.65, 15, 18),
        Node("handrail", hoop(2.65, 0.1, 0.1), "navy", (0, 16.05, 0)),
        Node("lantern base", lathe([(1.55, 15), (1.55, 15.8)]), "white"),
        Node("lantern", lathe([(1.4, 15.8), (1.4, 18)]), "lamplight"),
        *around(Node("mullion", POST, "navy", scale=(0.07, 2.2, 0.07)), 1.42, 15.8, 9),
        Node("dome", lathe(dome), "red paint"),
        Node("finial", lathe([(0.1, 19.7), (0.32, 20.1), (0.3, 20.3), (0.08, 20.55), (0.05, 21.4)]), "brass"),
        Node("entrance", at=(0.9, 0, 2.7), yaw=0.32, children=DOOR), *windows]


def cottage() -> list[Node]:
    slope = prism([(0, 4.9), (2.55, 2.45), (2.55, 2.75), (0, 5.2)], 6.6)
    return [
        Node("footing", box(4.4, 1.6, 6), "stone", (0, -1, 0)),
        Node("walls", prism([(-2.1, 0), (2.1, 0), (2.1, 2.9), (0, 4.95), (-2.1, 2.9)], 5.8), "limewash"),
        *[Node("roof", slope, "tiles", yaw=yaw) for yaw in (0, pi)],
        Node("ridge", box(0.35, 0.25, 6.7), "tile joint", (0, 5.05, 0)),
        Node("chimney", box(0.9, 2.2, 1.0), "brick", (0.5, 4, -1.7)),
        Node("chimney cap", box(1.15, 0.2, 1.25), "white", (0.5, 6.2, -1.7)),
        Node("chimney pot", POST, "navy", (0.5, 6.4, -1.7), scale=(0.5, 0.4, 0.5)),
        Node("entrance", at=(-0.7, 0, 2.75), children=DOOR),
        Node("window", at=(1.1, 0.85, 2.8), children=WINDOW),
        Node("attic window", at=(0, 2.9, 2.8), scale=(0.85, 0.8, 1), children=WINDOW),
        *[Node("window", at=(x, 0.7, z), yaw=pi / 2, children=WINDOW)
          for x in (-2, 2) for z in (-1.7, 0, 1.7)]]


def jetty() -> list[Node]:
    return [Node("deck", box(2, 0.22, 6.6), "planks", (0, 0.75, 3.3)),
            Node("barrel", lathe([(0.3, 0), (0.4, 0.45), (0.3, 0.9)], 12), "painted planks",
                 (-0.35, 0.97, 5.4)),
            *[Node("pile", POST, "bark", (x, -0.8, z), scale=(0.36, 2.4, 0.36))
              for x in (-1, 1) for z in (2, 4.2, 6.4)]]


def boat() -> list[Node]:
    thwart = box(1.6, 0.1, 0.4)
    return [Node("hull", hull(), "hull"),
            *[Node("thwart", thwart, "planks", (0, 0.8, z)) for z in (-0.9, 0.6)],
            Node("mast", POST, "bark", (0, 0.5, 0.6), scale=(0.15, 5, 0.15)),
            Node("mainsail", prism([(0, 1.6), (2.5, 1.6), (0, 5.2)], 0.06), "canvas", (0, 0, 0.5), pi / 2),
            Node("jib", prism([(0, 1.5), (1.5, 1.4), (0, 4.6)], 0.06), "red paint", (0, 0, 0.8), -pi / 2)]


def pine() -> list[Node]:
    return [Node("trunk", POST, "bark", (0, -1, 0), scale=(0.45, 2.5, 0.45)),
            *[Node("tier", PINE_TIER, "needles", (0, y, 0), y, (size, size, size))
              for y, size in [(1, 1.7), (2.1, 1.4), (3.1, 1.1), (4, 0.8)]]]


def broadleaf() -> list[Node]:
    return [Node("trunk", POST, "bark", (0, -1, 0), scale=(0.5, 3.5, 0.5)),
            Node("crown", FOLIAGE, "leaves", (0, 3.4, 0), scale=(1.3, 1.2, 1.3)),
            *around(Node("bough", FOLIAGE, "leaves", scale=(0.95, 0.85, 0.95)), 1, 2.5, 5)]
