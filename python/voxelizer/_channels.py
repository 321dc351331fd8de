"""The channels, and their values as arrays. The library has a 32-bit word for each value."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array, as_bytes, as_floats, as_indices
from ._errors import MissingChannelError

COLOUR, DISTANCE = 0, 7


def _bytes_of(words: Array, dtype: type = np.uint8) -> Array:
    return words[..., None].view(dtype)


def _unpack_rgb(words: Array, out: Array) -> None:
    for part in range(3):  # NumPy is slow where the last axis is short
        out[..., part] = _bytes_of(words)[..., part]


def _unpack_alpha(words: Array, out: Array) -> None:
    alpha = _bytes_of(words)[..., 3]
    out[...] = 2 * alpha + alpha // 64
    out[(alpha == 0) & (words != 0)] = 255  # as other tools' .svo files have it


def _unpack_normal(words: Array, out: Array) -> None:
    x, y, z = (_bytes_of(words, np.int8)[..., axis].astype(np.float32) for axis in range(3))
    length = np.sqrt(np.maximum(x * x + y * y + z * z, 1))
    for axis, part in enumerate((x, y, z)):
        out[..., axis] = part / length


def _unpack_byte(words: Array, out: Array) -> None:
    out[...] = words


def pack_alpha(alpha: Array) -> Array:
    """From bytes to a colour's top byte, which is from 1 to 127."""
    return np.asarray(np.maximum(alpha // 2, 1))


def _pack_rgb(values: Array, name: str) -> Array:
    parts = as_bytes(values, name)
    words = np.zeros(len(parts), np.uint32)
    for part in range(parts.shape[1]):
        _bytes_of(words)[:, part] = parts[:, part] if part < 3 else pack_alpha(parts[:, part])
    return words


def _pack_floats(values: Array, _: str) -> Array:
    return as_floats(values)


class Channel(NamedTuple):
    name: str
    array_name: str  # in a .npz, and as a keyword of from_coords()
    number: int  # its vxl_channel
    dtype: type[np.generic]
    shape: tuple[int, ...]  # of one value
    unpack: Callable[[Array, Array], None] | None  # None if the words are the values
    pack: Callable[[Array, str], Array]  # gives what vxl_voxels_create() takes

    def values_of(self, words: Array) -> Array:
        if self.unpack is None:
            return words.view(self.dtype)
        values = np.empty(words.shape + self.shape, self.dtype)
        self.unpack(words, values)
        return values


CHANNELS = [
    Channel("color", "colors", COLOUR, np.uint8, (3,), _unpack_rgb, _pack_rgb),
    Channel("alpha", "alpha", COLOUR, np.uint8, (), _unpack_alpha, as_bytes),
    Channel("id", "ids", 1, np.uint32, (), None, as_indices),
    Channel("normal", "normals", 2, np.float32, (3,), _unpack_normal, _pack_floats),
    Channel("metallic", "metallic", 3, np.uint8, (), _unpack_byte, as_bytes),
    Channel("roughness", "roughness", 4, np.uint8, (), _unpack_byte, as_bytes),
    Channel("emission", "emission", 5, np.uint8, (3,), _unpack_rgb, _pack_rgb),
    Channel("coverage", "coverage", 6, np.float32, (), None, _pack_floats),
    Channel("distance", "distance", DISTANCE, np.float32, (), None, _pack_floats),
]
CHANNEL_BY_NAME = {name: channel for channel in CHANNELS for name in (channel.name, channel.array_name)}
CHANNEL_BY_NAME["colour"] = CHANNEL_BY_NAME["colours"] = CHANNEL_BY_NAME["color"]


def find_channel(name: Any, present: tuple[str, ...]) -> Channel:
    if not isinstance(name, str):
        raise TypeError(f"a channel is named by a str, such as 'color', and not by {type(name).__name__}")
    channel = CHANNEL_BY_NAME.get(name)
    if channel and channel.name in present:
        return channel
    option = (
        'ids="object"' if channel and channel.name == "id" else f"channels=[{channel and channel.name!r}]"
    )
    advice = f"; voxelize with {option}" if channel else ""
    raise MissingChannelError(f"the volume has no {name!r}, only {', '.join(present)}{advice}")
