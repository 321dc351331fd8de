"""Ray casts and look-ups, for arrays of queries."""

import itertools
from collections.abc import Callable
from ctypes import byref
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _structs as c
from ._arrays import MOST_UINT32, Array, address_of, as_numbers, require_whole
from ._channels import CHANNEL_BY_NAME, COLOUR, DISTANCE, Channel
from ._errors import ArgumentError
from ._native import Handle, library
from ._session import Session

_ON_BOUNDARY = 1e-4  # in cells; it covers the rounding of a mesh's positions to floats


class Hits(NamedTuple):
    """What rays met. Each array has the rays' own leading axes."""

    hit: NDArray[np.bool_]
    """Whether the ray met a voxel."""
    distance: NDArray[np.float64]
    """From the ray's origin, in the model's units; infinite for a miss."""
    position: NDArray[np.float64]
    """Where the ray enters the voxel, in the model's space; NaN for a miss."""
    coords: NDArray[np.int32]
    """The voxel's cell; -1 for a miss."""
    normal: NDArray[np.int32]
    """Of the face entered; 0 for a miss, and for a ray that starts in the voxel."""
    colors: NDArray[np.uint8]
    """The voxel's sRGB; 0 for a miss."""


def as_points(value: object, name: str) -> Array:
    array = as_numbers(value, name)
    if array.shape == (0,):
        return array.reshape(0, 3)
    if array.shape[-1:] != (3,):
        raise ArgumentError(f"the last axis of {name} must have x, y and z, but the shape is {array.shape}")
    return array


def _run(session: Session, function: Callable[..., None], *arguments: object) -> None:
    function(session.settings.address, byref(session.listener), *arguments)
    session.check_interruption()


def cast_rays(
    session: Session,
    voxels: Handle,
    corner: Array,
    voxel_size: float,
    origins: object,
    directions: object,
    max_distance: float,
) -> Hits:
    starts, steps = (
        as_points(value, name).astype(float)
        for value, name in [(origins, "origins"), (directions, "directions")]
    )
    if np.ndim(max_distance) or not max_distance >= 0:
        raise ArgumentError(f"max_distance must be one number from 0, not {max_distance}")
    with np.errstate(all="ignore"):
        steps /= np.maximum(
            np.maximum(np.abs(steps[..., :1]), np.abs(steps[..., 1:2])), np.abs(steps[..., 2:])
        )
        steps /= np.sqrt(np.einsum("...i,...i", steps, steps))[..., None]
        in_cells = (starts - corner) / voxel_size
    if not (np.isfinite(in_cells).all() and np.isfinite(steps).all()):
        raise ArgumentError("origins and directions must be finite, and no direction may be zero")
    try:
        in_cells, steps = (np.ascontiguousarray(array) for array in np.broadcast_arrays(in_cells, steps))
    except ValueError:
        raise ArgumentError(
            f"origins of the shape {starts.shape} do not go with directions of {steps.shape}"
        ) from None
    found = np.empty(steps.shape[:-1], np.dtype(c.Hit))
    _run(
        session,
        library.vxl_py_cast_rays,
        voxels,
        found.size,
        address_of(in_cells),
        address_of(steps),
        float(max_distance) / voxel_size,
        address_of(found),
    )
    hit = found["colour"] != 0
    distance = np.where(hit, found["distance"] * voxel_size, np.inf)
    position = starts + np.where(hit, distance, np.nan)[..., None] * steps
    coords = np.where(hit[..., None], found["cell"].astype(np.int32), np.int32(-1))
    return Hits(
        hit,
        distance,
        position,
        coords,
        found["normal"].copy(),
        CHANNEL_BY_NAME["color"].values_of(found["colour"].copy()),
    )


def look_up(session: Session, voxels: Handle, coords: object, channel: Channel | None) -> Array:
    """Without a channel, it gives occupancy."""
    given = as_points(coords, "coords")
    require_whole(given, "coords (use coords_at() for points in the model's space)")
    is_within = (given >= 0) & (given < c.MAX_SIDE)
    with np.errstate(invalid="ignore"):
        cells = np.ascontiguousarray(np.where(is_within, given.astype(np.uint32), np.uint32(MOST_UINT32)))

    def words_of(number: int) -> Array:
        words = np.empty(cells.shape[:-1], np.uint32)
        _run(
            session, library.vxl_py_look_up, voxels, words.size, address_of(cells), number, address_of(words)
        )
        return words

    if channel is None:
        return np.asarray(words_of(COLOUR) != 0)
    values = channel.values_of(words_of(channel.number))
    if channel.number == DISTANCE:
        values[words_of(COLOUR) == 0] = np.nan
    return values


def cells_of(points: Array, size: tuple[int, int, int], is_voxel: Callable[[Array], Array]) -> Array:
    """The points are in cells."""
    rows = np.nan_to_num(points.reshape(-1, 3), nan=-2).clip(-(2.0**62), 2.0**62)
    cells = np.floor(rows).astype(np.int64)
    is_near = np.abs(rows - np.rint(rows)) <= _ON_BOUNDARY
    unsure = np.flatnonzero(is_near[:, 0] | is_near[:, 1] | is_near[:, 2])
    if not len(unsure):
        return cells.reshape(points.shape)
    near, best = rows[unsure], cells[unsure]

    def rank(tried: Array) -> Array:
        return np.asarray(2 * is_voxel(tried) + ((tried >= 0) & (tried < size)).all(axis=1))

    ranks = rank(best)
    for step in itertools.product((_ON_BOUNDARY, -_ON_BOUNDARY), repeat=3):
        open_rows = np.flatnonzero(ranks < 3)
        tried = np.floor(near[open_rows] + step).astype(np.int64)
        tried_ranks = rank(tried)
        is_better = tried_ranks > ranks[open_rows]
        best[open_rows[is_better]], ranks[open_rows[is_better]] = tried[is_better], tried_ranks[is_better]
    cells[unsure] = best
    return cells.reshape(points.shape)
