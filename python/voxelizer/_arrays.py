"""Checks the caller's arrays, and describes them to C, with no copy if their type and strides allow."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _structs as c
from ._errors import ArgumentError

Array: TypeAlias = NDArray[Any]

_C_TYPES = {
    np.dtype(np.float32): c.TYPE_FLOAT,
    np.dtype(np.float64): c.TYPE_DOUBLE,
    np.dtype(np.uint8): c.TYPE_UINT8,
    np.dtype(np.uint32): c.TYPE_UINT32,
}
MOST_UINT32 = 2**32 - 1
_ROUNDING = 1e-3  # by which a float from 0 to 1 may overshoot


def as_numbers(value: object, name: str) -> Array:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ArgumentError(f"{name} must be an array: {error}") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be an array of numbers, not of {array.dtype} ({type(value).__name__})")
    return array


def as_rows(value: object, name: str) -> Array:
    """Takes an array of N x 3, or an empty list."""
    array = as_numbers(value, name)
    if array.shape == (0,):
        return array.reshape(0, 3)
    if array.ndim != 2 or array.shape[1] != 3:
        raise ArgumentError(f"{name} must have the shape (N, 3), not {array.shape}")
    return array


def as_floats(array: Array) -> Array:
    return array if array.dtype.kind == "f" and array.dtype in _C_TYPES else array.astype(np.float64)


def require_range(array: Array, name: str, least: float, most: float, advice: str = "") -> None:
    if array.size:
        low, high = array.min().item(), array.max().item()
        if not (low >= least and high <= most):
            wrong = high if low >= least else low
            raise ArgumentError(
                f"{name} must be from {least:.10g} to {most:.10g}, but one is {wrong}{advice}"
            )


def require_whole(array: Array, name: str) -> None:
    if array.dtype.kind == "f" and (array != np.floor(array)).any():
        raise ArgumentError(f"{name} must be whole numbers")


def as_indices(array: Array, name: str, most: int = MOST_UINT32, least: int = 0) -> Array:
    """Gives uint32, from whole numbers of any type."""
    require_range(array, name, least, most)
    require_whole(array, name)
    return array.view(np.uint32) if array.dtype == np.int32 else array.astype(np.uint32, copy=False)


def as_bytes(array: Array, name: str) -> Array:
    """Gives uint8, from integers up to 255, from floats up to 1, or from uint16 that uses its whole range."""
    if array.dtype == np.uint8:
        return array
    if array.dtype.kind in "fb":
        if array.size and not (array.min() >= -_ROUNDING and array.max() <= 1 + _ROUNDING):
            require_range(array, f"as floats, {name}", 0, 1, "; divide them by 255, or give integers")
        return np.asarray(array.astype(np.float32) * 255 + 0.5).astype(np.uint8)
    if array.dtype.kind == "u" and array.itemsize == 2 and array.size and array.max() > 255:
        return np.asarray((array.astype(np.uint32) + 128) // 257).astype(np.uint8)
    require_range(array, name, 0, 255)
    return array.astype(np.uint8)


def read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array


def address_of(array: Array) -> int:
    return int(array.__array_interface__["data"][0])


class Strided:
    """Makes vxl_arrays, and keeps what they point to for as long as it lives."""

    def __init__(self) -> None:
        self._pointed_to: list[Array] = []

    def __call__(self, array: Array | None) -> c.Array:
        if array is None:
            return c.Array()
        row_bytes = array.itemsize * (array.shape[1] if array.ndim > 1 else 1)
        has_packed_rows = array.ndim == 1 or array.strides[1] == array.itemsize
        if not (has_packed_rows and row_bytes <= array.strides[0] <= MOST_UINT32):
            array = array.copy(order="C")
        self._pointed_to.append(array)
        return c.Array(address_of(array), _C_TYPES[array.dtype], array.strides[0])
