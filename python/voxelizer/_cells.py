"""A native volume from the caller's coordinates or dense arrays."""

from collections.abc import Mapping
from ctypes import byref
from typing import Any

import numpy as np

from . import _structs as c
from ._arrays import Array, Strided, as_indices, as_numbers, as_rows
from ._channels import CHANNEL_BY_NAME, CHANNELS, Channel, pack_alpha
from ._errors import ArgumentError, LimitError
from ._model import named_ids
from ._native import Handle, library
from ._session import Session

_GREY = 200
_NARROW_BAND = 1.02  # in cells; such a band may hold no cell of the inside, which would then pass for outside
_PROPERTIES = ("origin", "voxel_size", "metres_per_unit", "id_names", "band")
Arrays = dict[Channel, Array]


def take_channels(keywords: Mapping[str, Any]) -> Arrays:
    for name in keywords:
        if name not in CHANNEL_BY_NAME and name not in _PROPERTIES:
            known = ", ".join([*(channel.array_name for channel in CHANNELS), *_PROPERTIES])
            raise TypeError(f"unexpected keyword argument {name!r}; there are {known}")
    given = {name: value for name, value in keywords.items() if name in CHANNEL_BY_NAME and value is not None}
    arrays = {CHANNEL_BY_NAME[name]: as_numbers(value, name) for name, value in given.items()}
    if len(arrays) < len(given):
        raise TypeError(f"one channel has two spellings among {', '.join(given)}")
    return arrays


def _spread(channel: Channel, values: Array, cells: tuple[int, ...]) -> Array:
    """Checks that there is a value for each cell, or one for all."""
    has_alpha = channel.name == "color" and values.shape[-1:] == (4,)
    shape = (4,) if has_alpha else channel.shape
    if values.shape not in (shape, cells + shape):
        raise ArgumentError(f"{channel.array_name} must have the shape {cells + shape}, not {values.shape}")
    return np.broadcast_to(values, cells + shape)


def _triple(value: object, name: str) -> Array:
    array = as_numbers(value, name)
    if array.shape not in ((), (3,)) or not np.isfinite(array).all():
        raise ArgumentError(f"{name} must be three finite numbers, not {value!r}")
    return np.broadcast_to(array, 3)


def _positive(keywords: Mapping[str, Any], name: str, default: float) -> float:
    if keywords.get(name) is None:
        return default
    number = as_numbers(keywords[name], name)
    if number.shape or not 0 < number <= (np.inf if name == "band" else np.finfo(float).max):
        raise ArgumentError(f"{name} must be one positive number, not {keywords[name]!r}")
    return float(number)


def _describe(desc: c.VoxelsDesc, arrays: Arrays, keywords: Mapping[str, Any]) -> None:
    has_origin = keywords.get("origin") is not None
    has_distance = CHANNEL_BY_NAME["distance"] in arrays
    desc.origin = tuple(_triple(keywords["origin"], "origin").tolist()) if has_origin else (0, 0, 0)
    desc.metres_per_unit = _positive(keywords, "metres_per_unit", 0)
    # Distances are in a unit of their own, so nothing is assumed for them.
    desc.voxel_size = _positive(keywords, "voxel_size", 0 if has_distance else 1)
    if not desc.voxel_size and (has_origin or desc.metres_per_unit):
        raise ArgumentError("with a distance, origin and metres_per_unit need voxel_size")
    desc.band = _positive(keywords, "band", 0)
    if desc.band and not has_distance:
        raise ArgumentError("band needs distance")
    names = keywords.get("id_names")
    if isinstance(names, str):
        raise TypeError("id_names must be a dict from id to name, or a list of the names of 1, 2 and so on")
    names = dict(names if isinstance(names, Mapping) else enumerate(() if names is None else names, 1))
    if names and CHANNEL_BY_NAME["id"] not in arrays:
        raise ArgumentError("id_names needs ids")
    as_indices(as_numbers(list(names), "id_names"), "the keys of id_names", least=1)
    desc.names, desc.name_count = named_ids({int(id): name for id, name in names.items()}), len(names)


def _sides_of(size: object) -> Array:
    sides = _triple(size, "size")
    if sides.max() > c.MAX_SIDE:
        raise LimitError(f"a side of the grid is at most 65,536, not {sides.max()}")
    return as_indices(sides, "size", least=1)


def _coords_of(filled: Array) -> Array:
    """Goes plane by plane, which takes half the memory and lets Ctrl-C through."""
    coords = np.empty((np.count_nonzero(filled), 3), np.uint32)
    first = 0
    for x, plane in enumerate(filled):
        y, z = np.nonzero(plane)
        rows = coords[first : first + len(y)]
        rows[:, 0], rows[:, 1], rows[:, 2] = x, y, z
        first += len(y)
    return coords


def create_sparse(coords: object, size: object, arrays: Arrays, keywords: Mapping[str, Any]) -> Handle:
    given_sides = None if size is None else _sides_of(size)
    cells = as_indices(as_rows(coords, "coords"), "coords", c.MAX_SIDE - 1)
    sides = cells.max(axis=0, initial=0) + 1 if given_sides is None else given_sides
    packed = {
        channel.name: channel.pack(_spread(channel, values, (len(cells),)), channel.array_name)
        for channel, values in arrays.items()
    }
    if "alpha" in packed:
        colours = packed.get("color", np.uint32(_GREY * 0x010101)) & np.uint32(0xFFFFFF)
        packed["color"] = colours | pack_alpha(packed.pop("alpha")).astype(np.uint32) << 24
    strided = Strided()
    channels = (c.Array * (CHANNELS[-1].number + 1))()
    for name, values in packed.items():
        channels[CHANNEL_BY_NAME[name].number] = strided(values)
    desc = c.VoxelsDesc(
        size=tuple(sides.tolist()),
        cell_count=len(cells),
        cells=strided(cells),
        channels=channels,
        channel_count=len(channels),
    )
    _describe(desc, arrays, keywords)
    voxels = Handle(library.vxl_voxels_destroy)
    with Session() as session:
        session.call(library.vxl_voxels_create, byref(desc), byref(voxels))
    return voxels


def _occupancy_of(array: Array, arrays: Arrays) -> Array:
    """Adds to `arrays` what the array holds beyond occupancy."""
    if array.ndim == 4 and array.shape[3] in (3, 4):
        arrays.setdefault(CHANNEL_BY_NAME["color"], array)
        return np.asarray(array[..., 3] != 0 if array.shape[3] == 4 else array.any(axis=3))
    if array.ndim != 3:
        raise ArgumentError(
            f"the array must have the shape (X, Y, Z), or (X, Y, Z, 3 or 4) for colours, not {array.shape}"
        )
    filled = array if array.dtype.kind == "b" else np.asarray(array != 0)
    if filled is not array and (array != filled).any():
        if array.dtype.kind == "f" or array.min() < 0:
            raise ArgumentError(
                "the array is neither occupancy nor labels; give a threshold such as array > 0.5, or "
                "name its meaning, as in from_dense(distance=array) or from_dense(coverage=array)"
            )
        arrays.setdefault(CHANNEL_BY_NAME["id"], array)
    return filled


def _cells_within(distance: Array, band: float, voxel_size: float) -> Array:
    """The voxels of a dense distance, by the rules of the library's reader of dense files."""
    far = band * voxel_size
    if far == np.inf or band <= _NARROW_BAND:
        return np.ones(distance.shape, bool)
    within = np.asarray(~(np.abs(distance) >= np.float32(far)))
    if within.size and not within.any():  # one voxel says that all is inside
        within.flat[0] = distance.flat[0] < 0
    return within


def create_dense(array: object, arrays: Arrays, keywords: Mapping[str, Any]) -> Handle:
    distance = arrays.get(CHANNEL_BY_NAME["distance"])
    if array is None and distance is not None:
        array = _cells_within(
            distance, _positive(keywords, "band", np.inf), _positive(keywords, "voxel_size", np.inf)
        )
    elif array is None:
        masks = [
            arrays[CHANNEL_BY_NAME[name]] != 0
            for name in ("coverage", "id")
            if CHANNEL_BY_NAME[name] in arrays
        ]
        if not masks:
            raise TypeError("from_dense() needs an array, or one of distance, coverage and ids")
        array = masks[0]
    filled = _occupancy_of(as_numbers(array, "the array"), arrays)
    if 0 in filled.shape:
        raise ArgumentError(f"the array has no cells: its shape is {filled.shape}")
    sparse = {channel: _spread(channel, values, filled.shape)[filled] for channel, values in arrays.items()}
    return create_sparse(_coords_of(filled), filled.shape, sparse, keywords)
