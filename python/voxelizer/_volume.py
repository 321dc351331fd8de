"""The result: a grid's voxels, with their channels and their place."""

from __future__ import annotations

import math
import operator
import os
from collections.abc import Mapping
from ctypes import byref
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from . import _cells, _picture, _queries, _reading
from . import _structs as c
from ._arrays import Array, read_only
from ._channels import CHANNEL_BY_NAME, CHANNELS, DISTANCE, Channel, find_channel
from ._errors import ArgumentError
from ._model import named_ids
from ._native import Handle, library
from ._options import EDIT, LOAD, OPTION_BY_NAME, SAVE, Settings
from ._progress import Progress
from ._session import Session, warn
from ._texts import Path, decode_name, encode_name, encode_path
from ._whole_field import WholeField

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray
    from typing_extensions import Unpack

    from ._keywords import Cells, LoadOptions, Resources, SaveOptions

_DENSE_FORMATS = (b".npy", b".nrrd", b".vti")


def _name_of_format(format: str) -> bytes:
    name = encode_name(format)
    return name if b"." in name else b"." + name


class Volume:
    """The filled cells of a grid, which are its voxels, each with a value in every channel.

    A volume never changes, so threads may share it. `voxelize`, `load`, `Volume.from_dense` and
    `Volume.from_coords` make one. Cell (x, y, z) starts at `origin + (x, y, z) * voxel_size`, and y is up.

    `len(volume)` counts the voxels, and `volume["normal"]` has a channel's value for each. Such sparse arrays
    are made on first use and then kept, so they are read-only. They do not depend on the volume.
    """

    size: tuple[int, int, int]
    """The grid's sides, in cells."""
    channels: tuple[str, ...]
    """The names that `volume[name]` takes. There are always "color" and "alpha"."""

    def __init__(self, voxels: Handle, field: WholeField | None = None) -> None:
        if not isinstance(voxels, Handle):
            raise TypeError(
                "a Volume comes from voxelize(), load(), Volume.from_dense() or Volume.from_coords()"
            )
        self._voxels = voxels
        self._field = field
        self._info = c.VoxelsInfo()
        with Session() as session:
            session.call(library.vxl_voxels_get_info, voxels, byref(self._info))
        self._sparse: dict[str, Array] = {}
        self.size = tuple(self._info.size)
        self.channels = tuple(
            channel.name for channel in CHANNELS if self._info.channels >> channel.number & 1
        )

    @classmethod
    def from_coords(cls, coords: ArrayLike, size: ArrayLike | None = None, **values: Unpack[Cells]) -> Volume:
        """Makes a volume of N x 3 cells, in any order. Of a cell that is repeated, the last counts.

        Args:
            coords: Whole numbers from 0.
            size: The grid's sides. By default it ends at the greatest coordinates.
            **values: `colors`, `alpha`, `ids`, `normals`, `metallic`, `roughness`, `emission`, `coverage` and
                `distance` each have a value for every row, or one for all. `origin`, `voxel_size`,
                `metres_per_unit`, `id_names` and `band` become those attributes.
        """
        return cls(_cells.create_sparse(coords, size, _cells.take_channels(values), values))

    @classmethod
    def from_dense(cls, array: ArrayLike | None = None, **values: Unpack[Cells]) -> Volume:
        """Makes a volume of arrays that are indexed `[x, y, z]`.

        Args:
            array: Booleans, or 0 and 1; other integers, which become ids; or colours, along a fourth axis.
                A cell is empty where it is 0, black or wholly transparent. Without it, the voxels are all
                cells that have a `distance`, or else those whose `coverage` or `ids` are not 0.
            **values: As for `from_coords`, with a value for every cell.
        """
        return cls(_cells.create_dense(array, _cells.take_channels(values), values))

    @classmethod
    @LOAD.document
    def from_bytes(
        cls, data: bytes, format: str, *, progress: Progress | None = None, **options: Unpack[LoadOptions]
    ) -> Volume:
        """Like `load`, for a file's bytes. `format` is its extension, such as ".vox"."""
        voxels, content = Handle(library.vxl_voxels_destroy), bytes(memoryview(data))
        with Session(LOAD.read(options), progress) as session:
            session.call(
                library.vxl_voxels_load_memory,
                content,
                len(content),
                _name_of_format(format),
                session.settings.level,
                byref(voxels),
            )
        return cls(voxels)

    @property
    def is_placed(self) -> bool:
        """False if its file did not say where it lies. Its cells then count as unit cubes from the origin."""
        return bool(self._info.voxel_size)

    @property
    def origin(self) -> NDArray[np.float64]:
        """The first cell's low corner, in the model's space after `up`, `mirror` and `rotate`."""
        return read_only(np.array(self._info.origin))

    @property
    def voxel_size(self) -> float:
        """A cell's side, in the model's units."""
        return float(self._info.voxel_size or 1)

    @property
    def metres_per_unit(self) -> float | None:
        """The model's unit, if it is known."""
        return float(self._info.metres_per_unit) or None

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The grid's low and high corners, as two rows."""
        return np.array([self.origin, self.origin + np.multiply(self.size, self.voxel_size)])

    @property
    def transform(self) -> NDArray[np.float64]:
        """The 4 x 4 matrix that takes a cell's coordinates to its centre."""
        matrix = np.diag([self.voxel_size] * 3 + [1.0])
        matrix[:3, 3] = self.origin + self.voxel_size / 2
        return matrix

    @property
    def band(self) -> float | None:
        """With distances, every cell within this many cells of the surface is a voxel. None if not known."""
        return float(self._info.band) or None

    @property
    def id_names(self) -> dict[int, str]:
        """The name of each id that has one."""
        return dict(self._id_names)

    @cached_property
    def _id_names(self) -> dict[int, str]:
        return {named.id: decode_name(named.name) for named in self._info.names[: self._info.name_count]}

    def _unpack(self, name: str) -> Array:
        return _reading.read_sparse(self._voxels, len(self), CHANNEL_BY_NAME.get(name))

    def _read(self, name: str) -> Array:
        if name not in self._sparse:
            self._sparse[name] = read_only(self._unpack(name))
        return self._sparse[name]

    @property
    def coords(self) -> NDArray[np.int32]:
        """Each voxel's x, y and z, in Morton order. Every sparse array has this order."""
        return self._read("coords")

    @property
    def colors(self) -> NDArray[np.uint8]:
        """Each voxel's sRGB."""
        return self._read("color")

    @property
    def centers(self) -> NDArray[np.float64]:
        """Each voxel's centre, in the model's space."""
        return self.origin + (self.coords + 0.5) * self.voxel_size

    colours, centres = colors, centers

    def __len__(self) -> int:
        return int(self._info.voxels)

    def __getitem__(self, channel: str) -> NDArray[Any]:
        return self._read(find_channel(channel, self.channels).name)

    def __contains__(self, channel: str) -> bool:
        return channel in CHANNEL_BY_NAME and CHANNEL_BY_NAME[channel].name in self.channels

    __iter__ = None  # Python would otherwise try volume[0]

    def _find_unless_occupancy(self, channel: str | None) -> Channel | None:
        return None if channel in (None, "occupancy") else find_channel(channel, self.channels)

    @overload
    def dense(self, channel: None = None) -> NDArray[np.bool_]: ...
    @overload
    def dense(self, channel: str) -> NDArray[Any]: ...
    def dense(self, channel: str | None = None) -> NDArray[Any]:
        """Gives a new array of the grid, indexed `[x, y, z]`: True for each voxel, or a channel's values.

        An empty cell is 0, except in "distance". That has every cell's true distance if the volume comes
        straight from `voxelize` without `band`, and is otherwise clamped to the band.
        """
        found = self._find_unless_occupancy(channel)
        if found and found.number == DISTANCE and len(self) < math.prod(self.size):
            if self._field is None:
                return _reading.read_distances(self._voxels, self.size)
            return _reading.read_dense(self._field.compute(), self.size, found)
        return _reading.read_dense(self._voxels, self.size, found)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ArgumentError("a volume is sparse, so it cannot be viewed as an array")
        return np.asarray(self.dense(), dtype)

    def coords_at(self, points: ArrayLike) -> NDArray[np.int64]:
        """Gives the cell that each point of the model's space lies in, which may be outside the grid.

        A point on the boundary between cells gets one that is a voxel, or else one that is in the grid.
        """
        in_cells = (_queries.as_points(points, "points") - self.origin) / self.voxel_size
        return _queries.cells_of(in_cells, self.size, self.lookup)

    @overload
    def lookup(
        self, coords: ArrayLike, channel: None = None, **options: Unpack[Resources]
    ) -> NDArray[np.bool_]: ...
    @overload
    def lookup(self, coords: ArrayLike, channel: str, **options: Unpack[Resources]) -> NDArray[Any]: ...
    def lookup(
        self, coords: ArrayLike, channel: str | None = None, **options: Unpack[Resources]
    ) -> NDArray[Any]:
        """Tells whether each cell is a voxel, or gives its value in a channel.

        `coords` has any shape that ends in 3. A cell that is empty or outside the grid has 0, or in
        "distance" NaN.
        """
        found = self._find_unless_occupancy(channel)
        with Session(EDIT.read(options)) as session:
            return _queries.look_up(session, self._voxels, coords, found)

    def contains(self, points: ArrayLike, **options: Unpack[Resources]) -> NDArray[np.bool_]:
        """Tells whether each point of the model's space lies in a voxel or on one."""
        return self.lookup(self.coords_at(points), **options)

    def raycast(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: float = math.inf,
        **options: Unpack[Resources],
    ) -> _queries.Hits:
        """Finds the first voxel on each ray, in the model's space.

        Both arrays end in an axis of 3, and are broadcast against each other. A direction may have any
        length but zero.
        """
        with Session(EDIT.read(options)) as session:
            return _queries.cast_rays(
                session, self._voxels, self.origin, self.voxel_size, origins, directions, max_distance
            )

    def render(self, side: int = 384, azimuth: float = 35, elevation: float = 25) -> NDArray[np.uint8]:
        """Gives an RGBA picture, whose longer side has `side` pixels. It needs no OpenGL.

        The view is from +z, turned about y by `azimuth` and raised by `elevation`, in degrees. Every voxel is
        drawn opaque.
        """
        return _picture.render(self.raycast, self.bounds, operator.index(side), azimuth, elevation)

    def _repr_png_(self) -> bytes:
        return _picture.png_of(self.render())

    def _derive(
        self, options: Mapping[str, Any], progress: Progress | None, function: Any, *arguments: object
    ) -> Volume:
        result = Handle(library.vxl_voxels_destroy)
        with Session(EDIT.read(options), progress) as session:
            session.call(function, *arguments, byref(result))
        return Volume(result)

    def _apply(
        self, name: str, value: object, options: Mapping[str, Any], progress: Progress | None
    ) -> Volume:
        settings = Settings([(OPTION_BY_NAME[name], value)])
        operation = c.LevelOptions.from_address(settings.level).operations
        return self._derive(options, progress, library.vxl_voxels_apply, self._voxels, operation, 1)

    def crop(
        self, box: ArrayLike, *, progress: Progress | None = None, **options: Unpack[Resources]
    ) -> Volume:
        """Keeps the cells from x0, y0, z0 up to but not including x1, y1, z1: six numbers, or two rows."""
        return self._apply("crop", box, options, progress)

    def dilate(
        self, cells: int = 1, *, progress: Progress | None = None, **options: Unpack[Resources]
    ) -> Volume:
        """Adds the cells within this many steps of a voxel. The grid grows as far as they need."""
        return self._apply("dilate", cells, options, progress)

    def erode(
        self, cells: int = 1, *, progress: Progress | None = None, **options: Unpack[Resources]
    ) -> Volume:
        """Removes the voxels within this many steps of an empty cell."""
        return self._apply("erode", cells, options, progress)

    def fill(self, *, progress: Progress | None = None, **options: Unpack[Resources]) -> Volume:
        """Fills the cavities that the outside cannot reach."""
        return self._apply("fill", True, options, progress)

    def hollow(self, *, progress: Progress | None = None, **options: Unpack[Resources]) -> Volume:
        """Keeps only the voxels that touch the outside."""
        return self._apply("hollow", True, options, progress)

    def largest(self, *, progress: Progress | None = None, **options: Unpack[Resources]) -> Volume:
        """Keeps only the largest connected part."""
        return self._apply("largest", True, options, progress)

    def coarsen(
        self, level: int, *, progress: Progress | None = None, **options: Unpack[Resources]
    ) -> Volume:
        """Gives the octree's level with at most `2 ** level` cells a side, with averaged values."""
        number = int(LOAD.read({"level": operator.index(level)}).values["level"])
        return self._derive(options, progress, library.vxl_voxels_coarsen, self._voxels, number)

    def _combine(
        self, how: int, other: Volume, options: Mapping[str, Any], progress: Progress | None
    ) -> Volume:
        if not isinstance(other, Volume):
            raise TypeError(f"a Volume combines with another Volume, not with {type(other).__name__}")
        return self._derive(options, progress, library.vxl_voxels_combine, how, self._voxels, other._voxels)

    def union(
        self, other: Volume, *, progress: Progress | None = None, **options: Unpack[Resources]
    ) -> Volume:
        """Is `self | other`: the voxels of either, on a grid that holds both. This volume's values win.

        The two must lie on one lattice, as they do if they were voxelized with the same `voxel_size`.
        """
        return self._combine(c.UNION, other, options, progress)

    def intersect(
        self, other: Volume, *, progress: Progress | None = None, **options: Unpack[Resources]
    ) -> Volume:
        """Is `self & other`: this volume's voxels that the other has too, on this grid."""
        return self._combine(c.INTERSECT, other, options, progress)

    def subtract(
        self, other: Volume, *, progress: Progress | None = None, **options: Unpack[Resources]
    ) -> Volume:
        """Is `self - other`: this volume's voxels that the other lacks, on this grid."""
        return self._combine(c.SUBTRACT, other, options, progress)

    __or__, __and__, __sub__ = union, intersect, subtract

    def _voxels_for(self, name: bytes, settings: Settings, progress: Progress | None) -> Handle:
        """A dense array of distances gets the whole field, which lacks the other channels."""
        if "distance" not in self or not name.lower().endswith(_DENSE_FORMATS):
            return self._voxels
        asked = settings.channel_names()
        if not asked and "coverage" in self:
            raise ArgumentError(
                'the format holds one channel; choose channels="distance" or channels="coverage"'
            )
        if self._field is None or asked not in ("", "distance"):
            return self._voxels
        others = [channel for channel in self.channels if channel not in ("color", "alpha", "distance")]
        if others and not asked:
            warn(
                f"{os.fsdecode(name)}: it holds only the distance, so these are left out: {', '.join(others)}"
            )
        return self._field.compute(progress)

    @SAVE.document
    def save(self, path: Path, *, progress: Progress | None = None, **options: Unpack[SaveOptions]) -> None:
        """Writes a file, whole or not at all. Its extension picks the format.

        The formats are .svo, .svoz, .vox, .binvox, .schem, .npy, .npz, .vdb, .nrrd, .vti, .ply and .glb. A
        channel that the format cannot hold gets a warning.
        """
        name, settings = encode_path(path), SAVE.read(options)
        voxels = self._voxels_for(name, settings, progress)
        with Session(settings, progress) as session:
            session.call(library.vxl_voxels_save, voxels, name, settings.save)

    @SAVE.document
    def to_bytes(
        self, format: str, *, progress: Progress | None = None, **options: Unpack[SaveOptions]
    ) -> bytes:
        """Gives the bytes that `save` would write. `format` is an extension, such as ".vox"."""
        name, settings = _name_of_format(format), SAVE.read(options)
        voxels = self._voxels_for(name, settings, progress)
        with Session(settings, progress) as session:
            return _reading.saved_bytes(
                session, library.vxl_voxels_save_memory, voxels, name, settings.save
            ).tobytes()

    def __getstate__(self) -> dict[str, Any]:
        # A .svoz names every id that a voxel has, and no other, so the names go beside it.
        return {
            "svoz": self.to_bytes(".svoz"),
            "id_names": self.id_names,
            "field": self._field and tuple(self._field),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        volume, names = Volume.from_bytes(state["svoz"], ".svoz"), state["id_names"]
        if volume.id_names != names:
            volume = volume._derive(
                {}, None, library.vxl_voxels_rename_ids, volume._voxels, named_ids(names), len(names)
            )
        Volume.__init__(self, volume._voxels, state["field"] and WholeField(*state["field"]))

    def __copy__(self) -> Volume:
        return self

    def __deepcopy__(self, memo: object) -> Volume:
        return self

    def __eq__(self, other: object) -> bool:
        """Equal volumes have the same grid, placement, voxels and values."""
        if not isinstance(other, Volume):
            return NotImplemented
        facts = operator.attrgetter("size", "channels", "voxel_size", "metres_per_unit", "_info.voxels")
        arrays = ((self._unpack(name), other._unpack(name)) for name in ("coords", *self.channels))
        return (
            facts(self) == facts(other)
            and np.array_equal(self.origin, other.origin)
            and all(np.array_equal(*pair) for pair in arrays)
        )

    def __hash__(self) -> int:
        return hash((self.size, len(self)))

    def __repr__(self) -> str:
        size, channels = "x".join(map(str, self.size)), ", ".join(self.channels)
        return f"<Volume of {len(self):,} voxels in {size} cells of {self.voxel_size:.6g}, with {channels}>"


@LOAD.document
def load(path: Path, *, progress: Progress | None = None, **options: Unpack[LoadOptions]) -> Volume:
    """Reads a .svo, .svoz, .vox, .binvox, .npy, .npz or .nrrd file.

    Operations run in the order of their keywords, and before `level`.
    """
    voxels, name = Handle(library.vxl_voxels_destroy), encode_path(path)
    with Session(LOAD.read(options), progress) as session:
        session.call(library.vxl_voxels_load, name, session.settings.level, byref(voxels), reads=name)
    return Volume(voxels)
