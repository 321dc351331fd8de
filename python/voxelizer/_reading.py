"""A native volume's values as sparse and dense arrays, and as a file's bytes."""

from collections.abc import Callable
from ctypes import byref, c_uint32, c_uint64

import numpy as np

from ._arrays import Array, address_of
from ._channels import COLOUR, Channel
from ._native import Handle, library
from ._options import SAVE
from ._session import Session

_CELLS_AT_ONCE = 1 << 22  # bounds the words that wait to be unpacked, and the wait for Ctrl-C


def _read_in_parts(
    values: Array,
    step: int,
    channel: Channel | None,
    function: Callable[..., int],
    voxels: Handle,
    range_of: Callable[[int, Array], tuple[object, ...]],
) -> Array:
    """Fills `step` rows at a time. `range_of` gives the function's arguments for a first row and its part."""
    with Session() as session:
        for first in range(0, len(values), step):
            part = words = values[first : first + step]
            if channel and channel.unpack:
                words = np.empty(part.shape[: part.ndim - len(channel.shape)], np.uint32)
            outputs = (None, address_of(words)) if channel else (address_of(part), None)
            session.call(
                function, voxels, channel.number if channel else COLOUR, *range_of(first, part), *outputs
            )
            if channel and channel.unpack:
                channel.unpack(words, part)
    return values


def read_sparse(voxels: Handle, count: int, channel: Channel | None) -> Array:
    """Without a channel, it gives the coordinates."""
    values = np.empty((count, *channel.shape), channel.dtype) if channel else np.empty((count, 3), np.int32)

    def range_of(first: int, part: Array) -> tuple[object, ...]:
        return first, len(part)

    return _read_in_parts(values, _CELLS_AT_ONCE, channel, library.vxl_voxels_read_sparse, voxels, range_of)


def read_dense(voxels: Handle, size: tuple[int, int, int], channel: Channel | None) -> Array:
    """Without a channel, it gives occupancy."""
    values = np.empty(size + channel.shape, channel.dtype) if channel else np.empty(size, bool)
    planes = 2 ** int(np.log2(max(_CELLS_AT_ONCE / (size[1] * size[2]), 1)))  # so that few nodes are cut

    def box_of(first: int, part: Array) -> tuple[object, ...]:
        return ((c_uint32 * 6)(first, 0, 0, *part.shape[:3]),)

    return _read_in_parts(values, planes, channel, library.vxl_voxels_read_dense, voxels, box_of)


class _Saved:
    """Bytes that the library allocated, which NumPy can view."""

    def __init__(self, data: Handle, length: int) -> None:
        self.data = data
        self.__array_interface__ = {
            "version": 3,
            "typestr": "|u1",
            "shape": (length,),
            "data": (data.value, False),
        }


def saved_bytes(session: Session, function: Callable[..., int], *arguments: object) -> Array:
    """Runs a function that saves to memory."""
    data, length = Handle(library.vxl_free), c_uint64()
    session.call(function, *arguments, byref(data), byref(length))
    return np.asarray(_Saved(data, length.value))


def read_distances(voxels: Handle, size: tuple[int, int, int]) -> Array:
    """The writer of .npy files knows on which side the cells beyond the band lie."""
    with Session(SAVE.read({"channels": "distance"})) as session:
        data = saved_bytes(session, library.vxl_voxels_save_memory, voxels, b".npy", session.settings.save)
    return data[-4 * size[0] * size[1] * size[2] :].view(np.float32).reshape(size)
