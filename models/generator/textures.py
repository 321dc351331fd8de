"""Tiling textures as arrays of sRGB values. Row 0 is the bottom."""
import numpy as np
from PIL import Image, ImageColor

from shapes import Array


def rgb(colour: str) -> Array:
    return np.array(ImageColor.getrgb(colour), dtype=float)


def ramp(values: Array, stops: dict[float, str]) -> Array:
    channels = np.array([rgb(colour) for colour in stops.values()]).T
    return np.stack([np.interp(values, list(stops), channel) for channel in channels], axis=-1)


def blend(under: Array, over: Array, amount: Array) -> Array:
    return np.asarray(under + (over - under) * amount.clip(0, 1)[..., None])


def noise(seed: int, size: int, columns: int, rows: int) -> Array:
    """Smooth values in about -1..1; enlarging the middle of a 3 x 3 tiling hides the seams."""
    cells = np.tile(np.random.RandomState(seed).uniform(-1, 1, (rows, columns)), (3, 3))
    middle = (columns, rows, 2 * columns, 2 * rows)
    return np.asarray(Image.fromarray(cells.astype("f4")).resize((size, size), Image.BICUBIC, middle))


def masonry(dark: str, light: str, joint: str, width: int, height: int, size: int = 64) -> Array:
    """Staggered blocks of the given size in texels: stone, brick, tiles or planks."""
    y, x = np.indices((size, size))
    x = (x + y // height % 2 * width // 2) % size
    tone = np.random.RandomState(width + height).rand(size, size)[y // height, x // width]
    blocks = ramp(tone + 0.2 * noise(1, size, 16, 16), {0: dark, 1: light})
    return blend(blocks, rgb(joint), np.maximum(1.0 * (y % height < 2), 0.6 * (x % width < 1)))


def stripes() -> Array:
    red = masonry("#c93a32", "#de4d3d", "#c23832", 8, 6, 240)
    white = masonry("#f1e7d4", "#fffaf0", "#e9dec9", 8, 6, 240)
    return blend(white, red, np.indices((240, 240))[0] // 48 % 2 == 0)


def mottled(stops: dict[float, str], grain: float, columns: int = 16, rows: int = 16) -> Array:
    """A gradient from bottom to top, broken up by noise."""
    return ramp(np.indices((64, 64))[0] / 63 + grain * noise(2, 64, columns, rows), stops)
