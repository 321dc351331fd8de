"""Runs one job of the library, on a model's path or on a native scene."""

from __future__ import annotations

import math
from ctypes import byref
from typing import Any

from . import _structs as c
from ._context import Progress, Session
from ._errors import ArgumentError
from ._native import Handle, library
from ._options import VOXELIZE, Settings
from ._reading import saved_bytes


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


def run_to_voxels(call: Session, source: bytes | Handle) -> Handle:
    voxels = Handle(library.vxl_voxels_destroy)
    call(
        library.vxl_run_to_voxels,
        byref(job_of(call.settings, source)),
        byref(voxels),
        reads=source if isinstance(source, bytes) else None,
    )
    return voxels


def load_scene(call: Session, path: bytes, data: bytes | None = None) -> Handle:
    """With `data`, the path only names it."""
    scene = Handle(library.vxl_scene_destroy)
    if data is None:
        call(library.vxl_scene_load, path, call.settings.load, byref(scene), reads=path)
    else:
        call(library.vxl_scene_load_memory, data, len(data), path, call.settings.load, byref(scene))
    return scene


def needs_whole_field(settings: Settings) -> bool:
    """Whether a dense array is to have more distances than the volume: its band is only the default."""
    channels = ",".join(settings.values.get("channels", ()))
    return "distance" in channels.lower() and "band" not in settings.values


class WholeField:
    """Repeats a job for the distance of every cell. Its warnings were given the first time."""

    def __init__(self, scene: Handle | bytes, values: dict[str, Any]) -> None:
        self._scene = scene  # baked, once it has been pickled
        self._values = values

    @classmethod
    def of(cls, scene: Handle, settings: Settings) -> WholeField:
        of_model = {option.keyword for option in VOXELIZE.options if option.part == "load"}
        return cls(scene, {key: value for key, value in settings.values.items() if key not in of_model})

    def compute(self, progress: Progress | None = None) -> Handle:
        # The fields are computed on the CPU in any case, and the colours are of no use here.
        values = self._values | {"band": math.inf, "channels": "distance", "colour": "mean", "device": "cpu"}
        height = values.pop("height", None)
        with Session(VOXELIZE.read(values, height), progress, is_quiet=True) as call:
            scene = self._scene
            return run_to_voxels(
                call, load_scene(call, b".vxb", scene) if isinstance(scene, bytes) else scene
            )

    def state(self) -> tuple[bytes, dict[str, Any]]:
        """The arguments that make it again, in any process."""
        if isinstance(self._scene, bytes):
            return self._scene, self._values
        with Session(is_quiet=True) as call:
            return saved_bytes(call, library.vxl_scene_save_memory, self._scene).tobytes(), self._values
