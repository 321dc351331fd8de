"""A picture of a volume, from ray casts."""

import itertools
import struct
import zlib
from collections.abc import Callable

import numpy as np

from ._arrays import Array
from ._errors import ArgumentError
from ._queries import Hits

_MOST_SIDE = 8192
_RAYS_AT_ONCE = 1 << 18
_SAMPLES = 2  # along each side of a pixel


def _view_axes(azimuth: float, elevation: float) -> Array:
    """The picture's right and up, and the way to the eye."""
    turn, tilt = np.radians([azimuth, elevation])
    right = np.array([np.cos(turn), 0, -np.sin(turn)])
    eye = np.array([np.sin(turn) * np.cos(tilt), np.sin(tilt), np.cos(turn) * np.cos(tilt)])
    return np.array([right, np.cross(eye, right), eye])


def _shade(hits: Hits, light: Array) -> Array:
    """Gives the pixels that these samples make, with a transparent background."""
    brightness = 0.7 + 0.34 * np.maximum(hits.normal @ light, -0.3)
    samples = np.dstack([hits.colors * brightness[..., None], hits.hit])
    sums = sum(
        samples[row::_SAMPLES, column::_SAMPLES] for row in range(_SAMPLES) for column in range(_SAMPLES)
    )
    counts = np.asarray(sums)[..., 3:]
    pixels = np.dstack([np.asarray(sums)[..., :3] / np.maximum(counts, 1), counts * 255 / _SAMPLES**2])
    return np.asarray(pixels.round().clip(0, 255), np.uint8)


def render(
    cast: Callable[[Array, Array], Hits], bounds: Array, side: int, azimuth: float, elevation: float
) -> Array:
    if not 1 <= side <= _MOST_SIDE or not np.isfinite([azimuth, elevation]).all():
        raise ArgumentError(f"side must be from 1 to {_MOST_SIDE}, and the angles must be finite")
    axes = _view_axes(azimuth, elevation)
    middle = bounds.mean(axis=0)
    reach = np.abs((np.array(list(itertools.product(*bounds.T))) - middle) @ axes.T).max(axis=0)
    step = 2 * reach[:2].max() / (side * _SAMPLES)
    width, height = (max(round(2 * half / step / _SAMPLES), 1) * _SAMPLES for half in reach[:2])
    across = ((np.arange(width) + (1 - width) / 2) * step)[:, None] * axes[0]
    down = (
        (((height - 1) / 2 - np.arange(height)) * step)[:, None, None] * axes[1]
        + middle
        + 2 * reach[2] * axes[2]
    )
    light = np.array([-0.35, 0.7, 0.62]) @ axes
    rows = max(_RAYS_AT_ONCE // width // _SAMPLES, 1) * _SAMPLES
    return np.concatenate(
        [
            _shade(cast(down[first : first + rows] + across, -axes[2]), light)
            for first in range(0, height, rows)
        ]
    )


def png_of(rgba: Array) -> bytes:
    height, width, _ = rgba.shape
    rows = np.insert(rgba.reshape(height, -1), 0, 0, axis=1)  # each starts with the number of its filter
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0),
        b"IDAT" + zlib.compress(rows.tobytes()),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
