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


def _fill(out: Array, channel: Channel, read: Callable[[int], None]) -> None:
    """`read` writes the words to an address."""
    words = out if channel.unpack is None else np.empty(out.shape[: out.ndim - len(channel.shape)], np.uint32)
    read(address_of(words))
    if channel.unpack:
        channel.unpack(words, out)


def read_sparse(voxels: Handle, count: int, channel: Channel | None) -> Array:
    """Without a channel, it gives the coordinates."""
    values = np.empty((count, *channel.shape), channel.dtype) if channel else np.empty((count, 3), np.int32)
    with Session() as session:

        def read(first: int, out: Array) -> None:
            function = library.vxl_voxels_read_sparse
            if channel:
                _fill(
                    out,
                    channel,
                    lambda words: session.call(
                        function, voxels, channel.number, first, len(out), None, words
                    ),
                )
            else:
                session.call(function, voxels, COLOUR, first, len(out), address_of(out), None)

        for first in range(0, count, _CELLS_AT_ONCE):
            read(first, values[first : first + _CELLS_AT_ONCE])
    return values


def read_dense(voxels: Handle, size: tuple[int, int, int], channel: Channel | None) -> Array:
    """Without a channel, it gives occupancy."""
    values = np.empty(size + channel.shape, channel.dtype) if channel else np.empty(size, bool)
    planes = 2 ** int(np.log2(max(_CELLS_AT_ONCE / (size[1] * size[2]), 1)))  # so that few nodes are cut
    with Session() as session:

        def read(first: int, out: Array) -> None:
            function, box = library.vxl_voxels_read_dense, (c_uint32 * 6)(first, 0, 0, *out.shape[:3])
            if channel:
                _fill(
                    out,
                    channel,
                    lambda words: session.call(function, voxels, channel.number, box, None, words),
                )
            else:
                session.call(function, voxels, COLOUR, box, address_of(out), None)

        for first in range(0, size[0], planes):
            read(first, values[first : first + planes])
    return values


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
