"""Lay out the lighthouse island and write it as a .glb file."""
import argparse
from pathlib import Path

import numpy as np

import island
import props
from glb import Node, encode
from island import Spot
from shapes import Array, Shape, lathe, lump, mapped_from_above
from textures import masonry, mottled, rgb, stripes

TOWER: Spot = (-4.6, -0.8, 3.1)
COTTAGE: Spot = (2.9, -4.6, 2.7)
PINES: list[Spot] = [(-9, 2.6, 1.3), (-5.9, 5.1, 0.8), (-2.2, -8.2, 1.6), (-6.6, -6.4, 1.3), (0.6, -9.9, 1.1)]
BROADLEAVES: list[Spot] = [(6.5, -7.6, 1.0)]
BUSHES: list[Spot] = [(5.9, -1.6, 0.7), (6.2, -2.7, 0.5), (-0.9, -0.9, 0.75), (-0.4, -1.9, 0.55),
                      (-5.7, 2.9, 0.6), (-3.9, 5, 0.45)]
SKERRIES: list[Spot] = [(12.6, -2.2, 1.3), (13.3, -0.4, 0.7), (-5.6, 12, 1.1), (-7.2, 12, 0.6)]
PATHS: list[list[Spot]] = [[(-3.7, 2, 0.9), (-2.6, 3.4, 0.6), (0.6, 3.8, 0.6), (1.4, 6.8, 0.7)],
                           [(2.2, -1.6, 0.9), (2.1, 1.2, 0.55), (0.6, 3.8, 0.6)]]


def cliff_rocks() -> list[Spot]:
    random = np.random.RandomState(8)
    rocks: list[Spot] = []
    for count, inland, smallest, largest in [(30, 1.0, 1.2, 1.75), (26, -0.2, 0.5, 1.1)]:
        bearings = island.BEACH_BEARING + np.linspace(0.62, 2 * np.pi - 0.62, count)
        reach = island.shore_radius(bearings) - inland + random.uniform(-0.3, 0.3, count)
        rocks += zip(island.CENTRE_X + reach * np.sin(bearings), island.CENTRE_Z + reach * np.cos(bearings),
                     random.uniform(smallest, largest, count))
    return rocks


def materials(rocks: list[Spot]) -> dict[str, Array]:
    return {
        "ground": island.ground_map(PATHS, [TOWER, COTTAGE, *PINES, *BROADLEAVES, *BUSHES]),
        "sea": island.sea_map([(x, z, 0.85 * radius) for x, z, radius in rocks]),
        "deep water": mottled({0: "#143a6b", 1: "#1f679f"}, 0.15, 8, 4),
        "rock": mottled({0.15: "#343a47", 0.45: "#62666f", 0.7: "#918d88", 1: "#cfc6b2"}, 0.06),
        "stripes": stripes(),
        "stone": masonry("#968f86", "#c4baa7", "#77736f", 16, 10, 80),
        "limewash": masonry("#e6cf9f", "#f5e4bb", "#dcc394", 16, 8),
        "brick": masonry("#9b4432", "#bd6243", "#c5a387", 8, 8),
        "tiles": masonry("#c4582f", "#e8864a", "#96402a", 8, 8),
        "planks": masonry("#b07f4c", "#d6a96d", "#775134", 64, 8),
        "painted planks": masonry("#24707c", "#318c94", "#1c5563", 64, 8).swapaxes(0, 1),
        "hull": mottled({0.5: "#96683f", 0.55: "#24707c", 0.85: "#318c94", 0.9: "#fffaf0"}, 0),
        "canvas": masonry("#f6ecd6", "#fffaf0", "#e3d6bb", 64, 16),
        "bark": mottled({0: "#4a3427", 1: "#80593a"}, 0.3, 16, 4),
        "needles": mottled({0: "#559455", 0.2: "#2f7350", 0.55: "#1a4c42", 1: "#37794f"}, 0.12, 32, 8),
        "leaves": mottled({0.2: "#24573a", 0.6: "#4c903f", 1: "#a9cb55"}, 0.14),
        "lamplight": mottled({0: "#f5a03a", 0.3: "#ffdc69", 0.5: "#fffbd6", 1: "#ffc247"}, 0.03),
        "red paint": mottled({0: "#a62c2c", 1: "#ec6248"}, 0.08),
        "white": rgb("#fffaf0"), "navy": rgb("#27354d"), "slate": rgb("#66748a"), "brass": rgb("#e9b44c"),
        "tile joint": rgb("#96402a")}


def planted(name: str, parts: list[Node], spots: list[Spot]) -> list[Node]:
    return [Node(name, at=(x, float(island.height(np.array(x), np.array(z))), z), yaw=x * z,
                 scale=(size, size, size), children=parts) for x, z, size in spots]


def sea() -> list[Node]:
    """One closed disc, split so that the surface and the sides have their own textures."""
    disc = lathe([(island.SEA_RADIUS, -1.3), (island.SEA_RADIUS, -0.04)], 96, (8, 1))
    on_top = disc.corners[..., 1].min(axis=1) > -1
    return [Node("surface", mapped_from_above(disc.corners[on_top], island.SEA_RADIUS), "sea"),
            Node("deep", Shape(disc.corners[~on_top], disc.uvs[~on_top]), "deep water")]


def scene(rocks: list[Spot]) -> Node:
    boulders = [lump(seed, 7, 0.17) for seed in range(3)]
    bush = [Node("foliage", props.FOLIAGE, "leaves", (0, 0.4, 0))]
    return Node("lighthouse island", children=[
        *sea(), Node("ground", island.ground(), "ground"),
        Node("tower", at=(TOWER[0], island.LAWN_HEIGHT, TOWER[1]), children=props.tower()),
        Node("cottage", at=(COTTAGE[0], island.LAWN_HEIGHT, COTTAGE[1]), children=props.cottage()),
        Node("jetty", at=(1.5, 0, 7), children=props.jetty()),
        Node("boat", at=(8.9, -0.25, 8.6), yaw=2.0, children=props.boat()),
        *planted("pine", props.pine(), [(x, z, 0.8 * radius) for x, z, radius in PINES]),
        *planted("broadleaf", props.broadleaf(), BROADLEAVES), *planted("bush", bush, BUSHES),
        *[Node("rock", boulders[index % 3], "rock", (x, 0.4 * size ** 2, z), index, (size, 1.2 * size, size))
          for index, (x, z, size) in enumerate(rocks)]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the .glb file to write")
    output = parser.parse_args().output
    rocks = cliff_rocks() + SKERRIES
    output.write_bytes(encode(scene(rocks), materials(rocks)))


if __name__ == "__main__":
    main()
