"""The C library, and the handles that it gives out. ctypes releases the GIL around every call."""

import atexit
import os
import sys
from collections.abc import Callable
from ctypes import (
    CDLL,
    POINTER,
    addressof,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from functools import partial
from operator import attrgetter
from typing import Any, NoReturn

from . import _structs as c

_P, _U32, _U64 = c_void_p, c_uint32, c_uint64

# Each function's result, and then its parameters.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "vxl_context_destroy": (None, _P),
    "vxl_free": (None, _P),
    "vxl_message": (c_char_p, _P),
    "vxl_run": (c_int, _P, _P, _P),
    "vxl_run_batch": (c_int, _P, _P, _P, _P),
    "vxl_run_to_voxels": (c_int, _P, _P, _P),
    "vxl_scene_add_mesh": (c_int, _P, _P, _P),
    "vxl_scene_add_points": (c_int, _P, _P, _P),
    "vxl_scene_add_texture": (c_int, _P, _P, _P, _P),
    "vxl_scene_create": (c_int, _P, _P),
    "vxl_scene_destroy": (None, _P),
    "vxl_scene_get_animation": (c_int, _P, _P, _U32, _P),
    "vxl_scene_get_info": (c_int, _P, _P, _P),
    "vxl_scene_get_object": (c_int, _P, _P, _U64, _P),
    "vxl_scene_load": (c_int, _P, _P, _P, _P),
    "vxl_scene_load_memory": (c_int, _P, _P, _U64, _P, _P, _P),
    "vxl_scene_save": (c_int, _P, _P, _P),
    "vxl_scene_save_memory": (c_int, _P, _P, c_bool, _P, _P),
    "vxl_scene_set_properties": (c_int, _P, _P, _P),
    "vxl_version": (c_char_p,),
    "vxl_voxels_apply": (c_int, _P, _P, _P, _U64, _P),
    "vxl_voxels_coarsen": (c_int, _P, _P, _U32, _P),
    "vxl_voxels_combine": (c_int, _P, c_int, _P, _P, _P),
    "vxl_voxels_create": (c_int, _P, _P, _P),
    "vxl_voxels_destroy": (None, _P),
    "vxl_voxels_get_info": (c_int, _P, _P, _P),
    "vxl_voxels_load": (c_int, _P, _P, _P, _P),
    "vxl_voxels_load_memory": (c_int, _P, _P, _U64, _P, _P, _P),
    "vxl_voxels_read_dense": (c_int, _P, _P, _U32, _P, _P, _P),
    "vxl_voxels_read_sparse": (c_int, _P, _P, _U32, _U64, _U64, _P, _P),
    "vxl_voxels_rename_ids": (c_int, _P, _P, _P, _U64, _P),
    "vxl_voxels_save": (c_int, _P, _P, _P, _P),
    "vxl_voxels_save_memory": (c_int, _P, _P, _P, _P, _P, _P),
    "vxl_py_after_fork": (None,),
    "vxl_py_before_fork": (None,),
    "vxl_py_cast_rays": (None, _P, _P, _P, _U64, _P, _P, c_double, _P),
    "vxl_py_create_context": (c_int, _P, _P, _P, _P),
    "vxl_py_finish_settings": (None, _P),
    "vxl_py_list_devices": (c_int, _P, _P),
    "vxl_py_look_up": (None, _P, _P, _P, _U64, _P, _U32, _P),
    "vxl_py_options": (POINTER(c.Option),),
    "vxl_py_parse_value": (c_double, _P, _P),
    "vxl_py_set_item": (c_bool, _P, _P, _U32, c_double, _P),
    "vxl_py_set_option": (c_bool, _P, _P, c_double, _P),
    "vxl_py_settings_layout": (POINTER(c_size_t),),
}


def _load() -> CDLL:
    # An editable install has two folders.
    paths = [
        os.path.join(folder, "_lib", "libvoxelizer_python.so") for folder in sys.modules[__package__].__path__
    ]
    loaded = CDLL(max(paths, key=os.path.isfile))
    for name, (result, *parameters) in _PROTOTYPES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, parameters
    return loaded


library = _load()

os.register_at_fork(
    before=library.vxl_py_before_fork,
    after_in_parent=library.vxl_py_after_fork,
    after_in_child=library.vxl_py_after_fork,
)


class Handle(c_void_p):
    """Owns a pointer. It exists before the call that sets it, so that an interruption cannot leak that."""

    _release: Callable[[], object] = tuple  # does nothing, until __init__ has run

    # This runs no Python code. A Ctrl-C that came during a finaliser's code would be swallowed.
    __del__ = property(attrgetter("_release"))

    def __init__(self, destroy: Callable[[c_void_p], None]) -> None:
        super().__init__()
        self._release = partial(destroy, c_void_p.from_address(addressof(self)))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a pointer cannot be copied")


# As the interpreter ends, a daemon thread may still be using a handle.
atexit.register(delattr, Handle, "__del__")
