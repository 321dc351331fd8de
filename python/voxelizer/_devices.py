"""The devices that can voxelize."""

from ctypes import create_string_buffer
from typing import NamedTuple

from . import _structs as c
from ._native import library
from ._session import Session


class Device(NamedTuple):
    """A device to voxelize on. `id` is the value for `device=`."""

    id: str
    name: str
    is_hardware: bool


def devices() -> list[Device]:
    """Lists the GPUs that have OpenGL 4.5, the preferred one first, and then the CPU."""
    text = create_string_buffer(c.PY_DEVICE_LIST_BYTES)
    with Session() as session:
        session.call(library.vxl_py_list_devices, text)
    rows = (line.split(" ", 2) for line in text.value.decode(errors="replace").splitlines())
    return [Device(id, name, is_hardware == "1") for id, is_hardware, name in rows]
