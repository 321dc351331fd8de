"""A model that is loaded once, to be voxelized many times."""

from __future__ import annotations

import copy
import os
from ctypes import byref
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _structs as c
from ._errors import ArgumentError
from ._model import Model, build_scene
from ._native import Handle, library
from ._options import MODEL_KEYWORDS, SCENE, VOXELIZE, Keywords, Settings
from ._progress import Progress
from ._running import check_grid, load_scene, run_to_voxels
from ._session import Session
from ._sources import is_path, model_of, refuse_attributes, take_attributes
from ._texts import Path, decode_name, encode_name, encode_path
from ._volume import Volume
from ._whole_field import WholeField, needs_whole_field

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack

    from ._keywords import SceneArguments, SceneOptions, VoxelizeOptions

_PATHS = [option.keyword for option in SCENE.options if option.kind == c.OPTION_PATH]


def volume_of(session: Session, scene: Handle) -> Volume:
    voxels = run_to_voxels(session, scene)
    return Volume(
        voxels, WholeField.of(scene, session.settings) if needs_whole_field(session.settings) else None
    )


def _absolute(paths: Any) -> Any:
    if isinstance(paths, list):
        return [*map(_absolute, paths)]
    return os.fsencode(paths) if os.path.isabs(paths) else os.path.join(os.getcwdb(), os.fsencode(paths))


class Scene:
    """A model that is loaded once, to be voxelized many times.

    It takes the other sources of `voxelize`, and the keywords that describe a model. It has its own copy
    of the data and never changes, so threads may share it. A pickle of a file's scene has only the path and
    the options, and loads the file again.
    """

    @SCENE.document
    def __init__(
        self, source: object, *, progress: Progress | None = None, **options: Unpack[SceneArguments]
    ) -> None:
        """Loads the source. See `voxelize` for `colors`, `normals`, `uvs`, `image` and arrays of `ids`."""
        if isinstance(source, Scene):
            raise TypeError("the source is a Scene already")
        keywords = dict(options)
        attributes = take_attributes(keywords)
        settings = SCENE.read(keywords)
        if is_path(source):
            refuse_attributes(attributes, "a file")
            self._open(settings, progress, path=encode_path(source))
        else:
            self._open(settings, progress, model=copy.deepcopy(model_of(source, attributes, settings)))

    @classmethod
    @SCENE.document
    def from_bytes(
        cls, data: bytes, name: str, *, progress: Progress | None = None, **options: Unpack[SceneOptions]
    ) -> Scene:
        """Loads a model file's bytes. `name`, such as "chair.glb", gives the format.

        Files that the model names are found only in `texture_dir`, or in a .zip that holds them with it.
        """
        scene = cls.__new__(cls)
        scene._open(SCENE.read(options), progress, encode_name(name), bytes(memoryview(data)))
        return scene

    def _open(
        self,
        settings: Settings,
        progress: Progress | None,
        path: bytes = b"",
        data: bytes | None = None,
        model: Model | None = None,
    ) -> None:
        self._info = c.SceneInfo()
        with Session(settings, progress) as session:
            self._scene = (
                build_scene(session, model) if model else load_scene(session, path, data, has_pbr_maps=True)
            )
            session.call(library.vxl_scene_get_info, self._scene, byref(self._info))
        values = {key: _absolute(value) if key in _PATHS else value for key, value in settings.values.items()}
        self._state: dict[str, Any] = {
            "options": values,
            "path": _absolute(path) if path and data is None else path,
            "data": data,
            "model": model,
        }

    def __getstate__(self) -> dict[str, Any]:
        return self._state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._open(SCENE.read(state["options"]), None, state["path"], state["data"], state["model"])

    def __copy__(self) -> Scene:
        return self

    def __deepcopy__(self, memo: object) -> Scene:
        return self

    @property
    def triangle_count(self) -> int:
        """Over all instances."""
        return int(self._info.triangles)

    @property
    def point_count(self) -> int:
        """Of a point cloud, without the points that are not finite."""
        return int(self._info.points)

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The low and high corners, as two rows, before `up`, `mirror` and `rotate`."""
        return np.array([self._info.bounds_min, self._info.bounds_max])

    @property
    def metres_per_unit(self) -> float | None:
        """The model's unit, if it is known."""
        return float(self._info.metres_per_unit) or None

    @property
    def objects(self) -> list[str]:
        """The names of a file's objects, for `skip` and `only`."""
        return [
            decode_name(info.name)
            for info in self._list(library.vxl_scene_get_object, c.ObjectInfo, self._info.objects)
        ]

    @property
    def animations(self) -> dict[str, float]:
        """The length in seconds of each of a file's animations, by name."""
        found = self._list(library.vxl_scene_get_animation, c.AnimationInfo, self._info.animations)
        return {decode_name(info.name): info.seconds for info in found}

    def _list(self, function: Any, struct: type, count: int) -> list[Any]:
        infos = [struct() for _ in range(count)]
        with Session() as session:
            for number, info in enumerate(infos):
                session.call(function, self._scene, number, byref(info))
        return infos

    def _read_job(self, keywords: Keywords, options: dict[str, Any], height: object) -> Settings:
        refuse_attributes(take_attributes(options), "a Scene, which has its own")
        own_up = self._state["options"].get("up")
        if options.get("up") is None:
            options["up"] = own_up
        elif self._info.was_turned:
            raise ArgumentError(
                "the scene was turned upright as its file says; to replace that, give up to Scene()"
            )
        settings = keywords.read(options, height)
        for keyword in MODEL_KEYWORDS:
            if keyword in settings.values:
                raise ArgumentError(f"{keyword} applies while a model is loaded, so give it to Scene()")
        check_grid(settings)
        return settings

    def voxelize(
        self,
        height: int | None = None,
        *,
        progress: Progress | None = None,
        **options: Unpack[VoxelizeOptions],
    ) -> Volume:
        """Is `voxelize(self, height, ...)`, which takes all options but those that describe the model."""
        with Session(self._read_job(VOXELIZE, dict(options), height), progress) as session:
            return volume_of(session, self._scene)

    def save(self, path: Path, *, progress: Progress | None = None) -> None:
        """Bakes the scene as a .vxb or .vxb.gz file, which loads at once. It holds no ids and no points."""
        if self._state["options"].get("up", "y").lower() != "y":
            raise ArgumentError(
                'a baked scene cannot keep up="z"; load the scene without it, and give it to voxelize()'
            )
        with Session(progress=progress) as session:
            session.call(library.vxl_scene_save, self._scene, encode_path(path))

    def __repr__(self) -> str:
        count = f"{self.point_count:,} points" if self.point_count else f"{self.triangle_count:,} triangles"
        return f"<Scene of {count}>"
