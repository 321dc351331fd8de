"""Turns 3D models into exact, coloured voxels and signed distances.

    volume = voxelizer.voxelize("model.glb", 64, cube=True, solid=True)
    volume.coords, volume.colors, volume.dense(), volume.save("model.vox")

The source may also be a trimesh, `(vertices, faces)` or points. See `voxelize`, `Scene` and `Volume`.
"""

from ._batch import batch
from ._devices import Device, devices
from ._errors import (
    ArgumentError,
    BatchError,
    DataError,
    DeviceError,
    EmptyError,
    Error,
    FileError,
    LimitError,
    MissingChannelError,
    MissingFileError,
    OutOfMemoryError,
    VoxelizerWarning,
)
from ._jobs import Report, voxelize, voxelize_to_file
from ._native import library as _library
from ._progress import Progress, ProgressBar
from ._queries import Hits
from ._scene import Scene
from ._volume import Volume, load

__version__: str = _library.vxl_version().decode()

__all__ = [
    "ArgumentError",
    "BatchError",
    "DataError",
    "Device",
    "DeviceError",
    "EmptyError",
    "Error",
    "FileError",
    "Hits",
    "LimitError",
    "MissingChannelError",
    "MissingFileError",
    "OutOfMemoryError",
    "Progress",
    "ProgressBar",
    "Report",
    "Scene",
    "Volume",
    "VoxelizerWarning",
    "batch",
    "devices",
    "load",
    "voxelize",
    "voxelize_to_file",
]

# Tracebacks and pickles then have the public names, which later releases keep.
for _name in set(__all__) - {"Progress"}:
    globals()[_name].__module__ = __name__
