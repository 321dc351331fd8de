"""The keywords' types, for type checkers. A test compares their names with the table of options."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from ._texts import Path

_Length: TypeAlias = float | str
_ColourMode: TypeAlias = Literal["seen", "mean", "dominant"]


class _Threads(TypedDict, total=False):
    threads: int | None


class _Memory(TypedDict, total=False):
    memory: int | str | None


class _Device(TypedDict, total=False):
    device: str | None


class _Model(TypedDict, total=False):
    up: Literal["y", "z"] | None
    units: Literal["mm", "cm", "m", "in", "ft"] | None
    opaque: bool | None
    animation: str | int | None
    time: float | None
    texture_dir: Path | None
    allow_dir: Path | Iterable[Path] | None
    add: Path | Iterable[Path] | None
    skip: str | Iterable[str] | None
    only: str | Iterable[str] | None
    ids: Literal["object", "material", "file"] | ArrayLike | None


class _Attributes(TypedDict, total=False):
    colors: ArrayLike | None
    normals: ArrayLike | None
    uvs: ArrayLike | None
    image: object


class _Channels(TypedDict, total=False):
    channels: str | Iterable[str] | None
    with_: str | Iterable[str] | None


class _Shape(TypedDict, total=False):
    voxel_size: _Length | None
    fit: Literal["height", "longest"] | None
    cube: bool | None
    bounds: Sequence[_Length] | ArrayLike | None
    mirror: str | Iterable[str] | None
    rotate: ArrayLike | None
    pad: int | None
    thin: bool | None
    solid: bool | Literal["centres", "centers", "enclosed"] | None
    colour: _ColourMode | None
    color: _ColourMode | None
    band: float | None


class _Output(TypedDict, total=False):
    dag: bool | None
    palette: Path | None
    blocks: Path | None
    dither: bool | None
    force: bool | None


class _Operations(TypedDict, total=False):
    crop: ArrayLike | None
    dilate: int | None
    erode: int | None
    fill: bool | None
    hollow: bool | None
    largest: bool | None
    level: int | None


class Resources(_Threads, _Memory):
    """Of the methods of a Volume."""


class BatchOptions(Resources, _Device):
    """Of batch()."""


class SceneOptions(_Threads, _Model):
    """Of Scene.from_bytes()."""


class SceneArguments(SceneOptions, _Attributes):
    """Of Scene()."""


class VoxelizeOptions(SceneArguments, _Memory, _Device, _Shape, _Channels):
    """Of voxelize()."""


class VoxelizeToFileOptions(VoxelizeOptions, _Output):
    """Of voxelize_to_file()."""


class SaveOptions(Resources, _Output, _Channels):
    """Of Volume.save()."""


class LoadOptions(Resources, _Operations):
    """Of load()."""


class Cells(TypedDict, total=False):
    """Of Volume.from_coords() and Volume.from_dense()."""

    colors: ArrayLike | None
    alpha: ArrayLike | None
    ids: ArrayLike | None
    normals: ArrayLike | None
    metallic: ArrayLike | None
    roughness: ArrayLike | None
    emission: ArrayLike | None
    coverage: ArrayLike | None
    distance: ArrayLike | None
    origin: ArrayLike | None
    voxel_size: float | None
    metres_per_unit: float | None
    id_names: Mapping[int, str] | Iterable[str] | None
    band: float | None
