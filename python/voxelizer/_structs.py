"""The structs and constants of the C headers. A test compares each with the C compiler's own.

A class such as `MeshDesc` stands for `vxl_mesh_desc`, and a constant for the same name after `VXL_`.
"""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_float,
    c_int32,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
    sizeof,
)
from typing import Any

TYPE_FLOAT, TYPE_DOUBLE, TYPE_UINT8, TYPE_UINT32 = 1, 2, 3, 5
ALPHA_OPAQUE, ALPHA_CUT_OUT, ALPHA_BLEND = 0, 1, 2
TEXTURE_COLOURS, TEXTURE_METALLIC_ROUGHNESS = 0, 1
UNION, INTERSECT, SUBTRACT = 0, 1, 2
LOG_NOTE, LOG_FAILURE, PY_PROGRESS = 0, 2, -1
PY_DEVICE_LIST_BYTES = 1 << 16
LOAD_PBR_MAPS = 16
SCENE_PART_IDS = 1
BATCH_FINISH, BATCH_ISOLATED = 1, 2
MAX_SIDE, MAX_SHARDS = 65536, 1 << 20

OPTION_FLAG, OPTION_WHOLE, OPTION_NUMBER, OPTION_BYTES, OPTION_LENGTH, OPTION_LENGTHS = range(6)
OPTION_TRIPLE, OPTION_BOX, OPTION_CHOICE, OPTION_CHOICES, OPTION_UNIT = range(6, 11)
OPTION_TEXT, OPTION_PATH = 13, 14
IN_VOXELIZE, IN_CONVERT, IN_BATCH, IN_COMBINE = 1 << 0, 1 << 3, 1 << 5, 1 << 7
MAY_REPEAT, MAY_STAND_ALONE, MAY_BE_WHOLE = 1 << 14, 1 << 15, 1 << 16

Notify = CFUNCTYPE(None, c_int32)


def _each(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class _Sized(Structure):
    """A struct that starts with its own size."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(sizeof(self), **fields)


class Array(Structure):
    _fields_ = [("data", c_void_p), *_each(c_uint32, "type stride")]


class NamedId(Structure):
    _fields_ = [*_each(c_uint32, "id reserved"), ("name", c_char_p)]


class Spelling(Structure):
    _fields_ = _each(c_char_p, "name text")


class LoadOptions(Structure):
    _fields_ = [
        *_each(c_uint32, "struct_size flags"),
        *_each(c_void_p, "texture_dir animation"),
        ("time", c_double),
        ("allow_dirs", c_void_p),
        ("metres_per_unit", c_double),
        *_each(c_void_p, "add skip only"),
        *_each(c_uint32, "ids reserved"),
    ]


class TextureDesc(_Sized):
    _fields_ = [
        *_each(c_uint32, "struct_size channels width height"),
        ("pixels", c_void_p),
        ("row_stride", c_uint64),
        *_each(c_uint32, "alpha_mode reserved"),
        ("name", c_char_p),
        *_each(c_uint32, "content reserved_2"),
    ]


class MeshMap(Structure):
    _fields_ = [*_each(c_uint32, "texture wrap_u wrap_v reserved"), ("uvs", Array)]


class MeshDesc(_Sized):
    _fields_ = [
        *_each(c_uint32, "struct_size vertex_count triangle_count texture"),
        *_each(Array, "positions indices uvs colours"),
        ("colour", POINTER(c_float)),
        ("transforms", c_void_p),
        ("instance_count", c_uint64),
        *_each(c_uint32, "wrap_u wrap_v"),
        *_each(c_float, "transparency alpha_cutoff"),
        *_each(Array, "alphas mask_uvs"),
        *_each(c_uint32, "mask mask_wrap_u mask_wrap_v id"),
        ("normals", Array),
        *_each(POINTER(c_float), "metallic roughness emission"),
        *_each(MeshMap, "metallic_map roughness_map emission_map"),
    ]


class PointsDesc(_Sized):
    _fields_ = [
        *_each(c_uint32, "struct_size id"),
        ("count", c_uint64),
        *_each(Array, "positions colours normals"),
    ]


class SceneDesc(_Sized):
    _fields_ = [
        *_each(c_uint32, "struct_size flags"),
        ("metres_per_unit", c_double),
        ("names", POINTER(NamedId)),
        ("name_count", c_uint64),
    ]


class SceneInfo(_Sized):
    _fields_ = [
        *_each(c_uint32, "struct_size textures"),
        *_each(c_uint64, "meshes instances triangles"),
        *_each(c_double * 3, "bounds_min bounds_max"),
        ("objects", c_uint64),
        *_each(c_uint32, "materials animations"),
        *_each(c_uint64, "source_vertices vertices"),
        ("metres_per_unit", c_double),
        ("points", c_uint64),
        *_each(c_uint32, "was_turned reserved"),
    ]


class ObjectInfo(_Sized):
    _fields_ = [
        *_each(c_uint32, "struct_size reserved"),
        ("name", c_char_p),
        *_each(c_uint64, "parent triangles"),
    ]


class AnimationInfo(_Sized):
    _fields_ = [*_each(c_uint32, "struct_size reserved"), ("name", c_char_p), ("seconds", c_double)]


class VoxelsInfo(_Sized):
    _fields_ = [
        ("struct_size", c_uint32),
        ("size", c_uint32 * 3),
        ("origin", c_double * 3),
        *_each(c_double, "voxel_size metres_per_unit"),
        ("voxels", c_uint64),
        *_each(c_uint32, "channels name_count"),
        ("names", POINTER(NamedId)),
        ("band", c_double),
    ]


class VoxelsDesc(_Sized):
    _fields_ = [
        ("struct_size", c_uint32),
        ("size", c_uint32 * 3),
        ("origin", c_double * 3),
        *_each(c_double, "voxel_size metres_per_unit"),
        ("cell_count", c_uint64),
        *_each(Array, "cells filled"),
        ("channels", POINTER(Array)),
        *_each(c_uint32, "channel_count name_count"),
        ("names", POINTER(NamedId)),
        ("band", c_double),
    ]


class Hit(Structure):
    _fields_ = [
        ("distance", c_double),
        ("cell", c_uint32 * 3),
        ("normal", c_int32 * 3),
        *_each(c_uint32, "colour reserved"),
    ]


class LevelOptions(Structure):
    _fields_ = [
        *_each(c_uint32, "struct_size level"),
        ("max_bytes", c_uint64),
        ("operations", c_void_p),
        ("operation_count", c_uint64),
    ]


class Job(_Sized):
    _fields_ = [
        *_each(c_uint32, "struct_size reserved"),
        ("model", c_char_p),
        *_each(c_void_p, "scene grid"),
        ("output", c_char_p),
        *_each(c_void_p, "load shape save"),
    ]


class Report(_Sized):
    _fields_ = [
        ("struct_size", c_uint32),
        ("size", c_uint32 * 3),
        ("origin", c_double * 3),
        ("voxel_size", c_double),
        *_each(c_uint64, "voxels triangles bytes"),
        ("device", c_char_p),
        *_each(c_double, "load_seconds voxelize_seconds build_seconds write_seconds total_seconds"),
        ("metres_per_unit", c_double),
        *_each(c_uint64, "vertices points"),
    ]


class BatchOptions(_Sized):
    _fields_ = [*_each(c_uint32, "struct_size flags shard shard_count"), ("text", c_char_p)]


class BatchReport(_Sized):
    _fields_ = [
        *_each(c_uint32, "struct_size tile_content"),
        *_each(c_uint64, "written skipped failed missing voxels bytes"),
        ("total_seconds", c_double),
        ("statistics", c_char_p),
    ]


class Option(Structure):
    _fields_ = [
        *_each(c_char_p, "name flag value"),
        ("kind", c_uint32),
        ("section", c_char_p),
        ("traits", c_uint32),
        ("api_name", c_char_p),
        ("field", c_size_t),
        ("bit", c_uint32),
        *_each(c_double, "least most"),
        *_each(c_char_p, "format wanted help alias"),
    ]


class PyListener(Structure):
    _fields_ = [
        ("notify", Notify),
        ("text", c_char_p),
        ("fraction", c_double),
        ("stage", c_uint32),
        *_each(c_bool, "was_handled is_cancelled wants_progress"),
        ("unseen_stages", c_uint32),
        ("last_seconds", c_double),
    ]
