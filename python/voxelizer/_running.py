"""Runs one job of the library, on a model's path or on a native scene."""

from __future__ import annotations

from ctypes import byref

from . import _structs as c
from ._errors import ArgumentError
from ._native import Handle, library
from ._options import Settings
from ._session import Session


def check_grid(settings: Settings) -> None:
    values = settings.values
    if ("height" in values) == ("voxel_size" in values):
        raise ArgumentError("give either height or voxel_size")
    if "voxel_size" in values and ("cube" in values or "fit" in values):
        raise ArgumentError("voxel_size cannot be combined with fit or cube")
    if "cube" in values and values.get("fit", "").lower() == "height":
        raise ArgumentError('a cube is always fitted to the longest side; leave out fit="height"')


def job_of(settings: Settings, source: bytes | Handle) -> c.Job:
    if isinstance(source, bytes):
        return c.Job(model=source, load=settings.load, grid=settings.grid, shape=settings.shape)
    return c.Job(scene=source.value, grid=settings.grid, shape=settings.shape)


def run_to_voxels(session: Session, source: bytes | Handle) -> Handle:
    voxels = Handle(library.vxl_voxels_destroy)
    session.call(
        library.vxl_run_to_voxels,
        byref(job_of(session.settings, source)),
        byref(voxels),
        reads=source if isinstance(source, bytes) else None,
    )
    return voxels


def load_scene(
    session: Session, path: bytes, data: bytes | None = None, has_pbr_maps: bool = False
) -> Handle:
    """With `data`, the path only names it."""
    if has_pbr_maps:
        c.LoadOptions.from_address(session.settings.load).flags |= c.LOAD_PBR_MAPS
    scene = Handle(library.vxl_scene_destroy)
    if data is None:
        session.call(library.vxl_scene_load, path, session.settings.load, byref(scene), reads=path)
    else:
        session.call(
            library.vxl_scene_load_memory, data, len(data), path, session.settings.load, byref(scene)
        )
    return scene
