"""The package's exceptions and its warning."""

from typing import Any


class Error(Exception):
    """The base of the package's exceptions. An argument of the wrong type raises `TypeError` instead."""


class ArgumentError(Error, ValueError):
    """An argument has a wrong value or shape, or does not go with another."""


class MissingChannelError(ArgumentError, KeyError):
    """The volume does not have the channel that was asked for."""

    __str__ = Exception.__str__


class FileError(Error, OSError):
    """A file cannot be opened, read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """The file to read does not exist."""


class DataError(Error, ValueError):
    """A file or a job is invalid, or two volumes do not lie on one lattice."""


class EmptyError(Error, ValueError):
    """The source has no triangle or point, or a file would have no voxel."""


class LimitError(Error, ValueError):
    """Something is too large for the grid or the format."""


class OutOfMemoryError(Error, MemoryError):
    """Memory ran out."""


class DeviceError(Error, RuntimeError):
    """There is no such device, or it failed."""


class BatchError(Error):
    """A batch ran to its end, but some sources failed. `statistics` is what it would have returned."""

    statistics: dict[str, Any]


class VoxelizerWarning(UserWarning):
    """A result may not be what was meant, as when a texture is missing or a mesh is not closed."""


# By vxl_status.
ERRORS: dict[int, type[Error]] = {
    1: ArgumentError,
    2: FileError,
    3: DataError,
    4: EmptyError,
    5: LimitError,
    6: OutOfMemoryError,
    7: DeviceError,
    9: BatchError,
}
