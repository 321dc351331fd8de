"""Voxelizing any source, to a volume or straight to a file."""

from __future__ import annotations

from ctypes import byref
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _structs as c
from ._model import build_scene
from ._native import Handle, library
from ._options import VOXELIZE, VOXELIZE_TO_FILE, Keywords, Settings
from ._progress import Progress
from ._running import check_grid, job_of, load_scene, run_to_voxels
from ._scene import Scene, volume_of
from ._session import Session
from ._sources import is_path, model_of, refuse_attributes, take_attributes
from ._texts import Path, encode_path
from ._volume import Volume
from ._whole_field import needs_whole_field

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import VoxelizeOptions, VoxelizeToFileOptions


def _read_job(
    keywords: Keywords, source: object, options: dict[str, Any], height: object
) -> tuple[Settings, dict[str, Any]]:
    if isinstance(source, Scene):
        return source._read_job(keywords, options, height), {}
    attributes = take_attributes(options)
    settings = keywords.read(options, height)
    check_grid(settings)
    return settings, attributes


def _open(session: Session, source: object, attributes: dict[str, Any]) -> bytes | Handle:
    """A file stays a path, since a job that loads it reads only what it needs."""
    if isinstance(source, Scene):
        return source._scene
    if not is_path(source):
        return build_scene(session, model_of(source, attributes, session.settings))
    refuse_attributes(attributes, "a file")
    return encode_path(source)


@VOXELIZE.document
def voxelize(
    source: object,
    height: int | None = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[VoxelizeOptions],
) -> Volume:
    """Turns a model into a volume.

    Args:
        source: A model's path; a trimesh `Trimesh`, `PointCloud` or `Scene`; `(vertices, faces)`; an N x 3
            array of points; or a `Scene`.
        height: The cells along the model's height, which is y. Give this or `voxel_size`.
        progress: A `tqdm`, or a function that gets the stage's name and a fraction of that stage. What it
            raises stops the call.
        **options: Those below, and with arrays or one trimesh mesh also these. Each has a value for every
            vertex, every face or every corner of a face, or one for all.
            `colors`: sRGB or sRGBA, as integers up to 255 or floats up to 1.
            `normals`: vectors of any length.
            `uvs` and `image`: u, v with (0, 0) at the bottom left, and the pixels or a Pillow image.
            `ids`: whole numbers, of which 0 is none. Corners have none of their own.
    """
    settings, attributes = _read_job(VOXELIZE, source, dict(options), height)
    with Session(settings, progress) as session:
        opened = _open(session, source, attributes)
        if isinstance(opened, Handle):
            return volume_of(session, opened)
        if needs_whole_field(settings):
            has_pbr_maps = settings.asks_for("metallic") or settings.asks_for("roughness")
            return volume_of(session, load_scene(session, opened, has_pbr_maps=has_pbr_maps))
        return Volume(run_to_voxels(session, opened))


class Report(NamedTuple):
    """What `voxelize_to_file` wrote."""

    size: tuple[int, int, int]
    origin: tuple[float, float, float]
    voxel_size: float
    voxels: int
    bytes: int
    device: str


@VOXELIZE_TO_FILE.document
def voxelize_to_file(
    source: object,
    path: Path,
    height: int | None = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[VoxelizeToFileOptions],
) -> Report:
    """Does what the command does: writes the file as it is made, so the result need not fit in memory.

    It takes the arguments of `voxelize` and of `Volume.save`. A result without any voxel is an `EmptyError`.
    """
    settings, attributes = _read_job(VOXELIZE_TO_FILE, source, dict(options), height)
    output, report = encode_path(path), c.Report()
    with Session(settings, progress) as session:
        opened = _open(session, source, attributes)
        job = job_of(settings, opened)
        job.output, job.save = output, settings.save
        session.call(library.vxl_run, byref(job), byref(report), reads=job.model)
        device = report.device.decode(errors="replace")
    return Report(
        tuple(report.size), tuple(report.origin), report.voxel_size, report.voxels, report.bytes, device
    )
