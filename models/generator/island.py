"""The ground and the sea: their shapes, and the maps painted on them from above. Sea level is y = 0."""
import numpy as np

from shapes import Array, Shape, lathe, mapped_from_above
from textures import blend, masonry, noise, ramp, rgb

SEA_RADIUS = 16.0
LAWN_HEIGHT = 3.0
BEACH_BEARING = 0.42
CENTRE_X, CENTRE_Z = -1.2, -1.6
MAP_SIZE = 384
MAP_Z, MAP_X = ((np.indices((MAP_SIZE, MAP_SIZE)) + 0.5) / MAP_SIZE * 2 - 1) * SEA_RADIUS
Spot = tuple[float, float, float]  # x, z, radius


def shore_radius(bearing: Array) -> Array:
    return np.asarray(11 + 0.8 * np.cos(2 * bearing + 1.7) + 0.5 * np.sin(3 * bearing + 1)
                      + 0.3 * np.sin(7 * bearing))


def offshore(x: Array, z: Array) -> Array:
    """Distance beyond the waterline, negative on land."""
    x, z = x - CENTRE_X, z - CENTRE_Z
    return np.asarray(np.hypot(x, z) - shore_radius(np.arctan2(x, z)))


def beach_share(x: Array, z: Array) -> Array:
    return np.asarray(np.exp(-((np.arctan2(x - CENTRE_X, z - CENTRE_Z) - BEACH_BEARING) / 0.55) ** 4))


def height(x: Array, z: Array) -> Array:
    cliff = np.interp(-offshore(x, z), [-0.5, 0, 1.3, 2.4], [-0.6, 0, 2.6, LAWN_HEIGHT])
    beach = np.interp(-offshore(x, z), [-0.5, 0, 2.2, 5.5, 7], [-0.3, 0, 0.6, 2.6, LAWN_HEIGHT])
    return np.asarray(cliff + (beach - cliff) * beach_share(x, z))


def ground() -> Shape:
    disc = lathe([(radius, -radius) for radius in np.linspace(1.04, 0.3, 19)], 64).corners
    reach = shore_radius(np.arctan2(disc[..., 0], disc[..., 2]))
    x, z = CENTRE_X + disc[..., 0] * reach, CENTRE_Z + disc[..., 2] * reach
    underside = disc[..., 1] < -1.03
    return mapped_from_above(np.stack([x, np.where(underside, -0.6, height(x, z)), z], axis=-1), SEA_RADIUS)


def distance_to(spots: list[Spot]) -> Array:
    return np.asarray(np.min([np.hypot(MAP_X - x, MAP_Z - z) - radius for x, z, radius in spots], axis=0))


def ground_map(paths: list[list[Spot]], shaded: list[Spot]) -> Array:
    broad, fine = noise(3, MAP_SIZE, 14, 14), noise(4, MAP_SIZE, 96, 96)
    level, beach = height(MAP_X, MAP_Z), beach_share(MAP_X, MAP_Z)
    grass = ramp(0.7 * broad + 0.4 * fine, {-1: "#5c9a45", 0: "#7db44e", 1: "#a5c95d"})
    for seed, petal in enumerate(["#fff6dc", "#ffd75a"]):
        grass = blend(grass, rgb(petal), (noise(seed, MAP_SIZE, 150, 150) > 0.88) & (broad > 0.1))
    grass = blend(grass, rgb("#37703f"), 0.7 * (1 - distance_to(shaded) / 0.9).clip(0, 1))
    rock = ramp(level + 0.5 * fine, {0: "#41464f", 1.2: "#66666b", 2.6: "#8a7a66"})
    sand = ramp(level + 0.08 * fine, {0: "#c9b583", 0.3: "#eedba6", 1.2: "#e4c88c"})
    land = blend(blend(rock, sand, 4 * beach - 1.5), grass, 8 * (level + 0.2 * fine - 2.3 + 1.4 * beach))
    steps = [(x, z, radius) for path in paths for start, end in zip(path, path[1:])
             for x, z, radius in np.linspace(start, end, 12)]
    cobbles = masonry("#d2bd94", "#eadbb8", "#c0aa84", 8, 6, MAP_SIZE)
    land = blend(land, cobbles, -8 * (distance_to(steps) + 0.08 * fine))
    return blend(land, rgb("#41464f"), offshore(MAP_X, MAP_Z) > 0.8)


def sea_map(obstacles: list[Spot]) -> Array:
    gap = np.minimum(offshore(MAP_X, MAP_Z), distance_to(obstacles)) + 0.2 * noise(5, MAP_SIZE, 36, 36)
    ripple = noise(6, MAP_SIZE, 26, 90)
    depth = 0.5 * (gap + offshore(MAP_X, MAP_Z)) + 0.3 * ripple
    water = ramp(depth, {0: "#7fdccb", 1.3: "#3fb9c2", 3: "#2790b5", 6: "#1f679f"})
    water = blend(water, rgb("#a5e2ea"), 0.55 * (ripple > 0.85))
    surf = (abs(gap - 0.95) < 0.09) & (noise(7, MAP_SIZE, 22, 22) > -0.1)
    return blend(water, rgb("#f4fcf8"), (gap < 0.3) + 0.7 * surf)
