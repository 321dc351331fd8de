"""A model that is held in Python's arrays, and the making of a native scene from it.

A Scene's pickle stores these classes, so their names and fields stay, and a new field needs a default.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from ctypes import Array as CArray
from ctypes import byref, c_float, c_uint32
from dataclasses import dataclass, field

import numpy as np

from . import _structs as c
from ._arrays import MOST_UINT32, Array, Strided, address_of
from ._errors import LimitError
from ._native import Handle, library
from ._session import Session
from ._texts import encode_name


@dataclass(eq=False)
class Texture:
    pixels: Array  # bytes, by row from the top, column and channel
    alpha_mode: int = c.ALPHA_OPAQUE
    content: int = c.TEXTURE_COLOURS


@dataclass(eq=False)
class Material:
    """Its fields mean what those of vxl_mesh_desc do. Colours are linear."""

    name: str = "no material"
    colour: Sequence[float] | None = None
    alpha: float = 1
    alpha_cutoff: float = 0
    texture: Texture | None = None
    metallic: float | None = None
    roughness: float | None = None
    metallic_roughness_map: Texture | None = None
    emission: Sequence[float] | None = None
    emission_map: Texture | None = None


@dataclass
class Part:
    """A mesh or a point cloud, with one material and one id. Its arrays have types that C takes."""

    positions: Array
    faces: Array | None  # None for points
    material: Material = field(default_factory=Material)
    colors: Array | None = None  # three or four for each vertex: sRGB bytes, or linear floats
    normals: Array | None = None
    uvs: Array | None = None  # v points down
    transforms: Array | None = None  # a mesh's instances, each 3 x 4
    id: int = 0


@dataclass
class Model:
    parts: list[Part]
    id_names: dict[int, str] = field(default_factory=dict)
    metres_per_unit: float = 0
    is_opaque: bool = False


def named_ids(names: Mapping[int, str]) -> CArray[c.NamedId]:
    return (c.NamedId * len(names))(*(c.NamedId(id, 0, encode_name(names[id])) for id in sorted(names)))


def _floats(values: Sequence[float] | float | None) -> CArray[c_float] | None:
    return None if values is None else (c_float * 3)(*np.atleast_1d(values))


class _Builder:
    def __init__(self, session: Session, is_opaque: bool) -> None:
        self.session = session
        self.is_opaque = is_opaque
        self.numbers: dict[Texture, int] = {}
        self.scene = Handle(library.vxl_scene_destroy)
        session.call(library.vxl_scene_create, byref(self.scene))

    def number_of(self, texture: Texture | None) -> int:
        if texture is None:
            return 0
        if texture not in self.numbers:
            pixels = np.ascontiguousarray(texture.pixels)
            height, width, channels = pixels.shape
            desc = c.TextureDesc(
                channels=channels,
                width=min(width, MOST_UINT32),
                height=min(height, MOST_UINT32),
                pixels=address_of(pixels),
                content=texture.content,
                alpha_mode=c.ALPHA_OPAQUE if self.is_opaque else texture.alpha_mode,
            )
            number = c_uint32()
            self.session.call(library.vxl_scene_add_texture, self.scene, byref(desc), byref(number))
            self.numbers[texture] = number.value
        return self.numbers[texture]

    def add_points(self, part: Part) -> None:
        strided = Strided()
        desc = c.PointsDesc(
            id=part.id,
            count=len(part.positions),
            positions=strided(part.positions),
            colours=strided(part.colors),
            normals=strided(part.normals),
        )
        self.session.call(library.vxl_scene_add_points, self.scene, byref(desc))

    def add_mesh(self, part: Part, faces: Array) -> None:
        if max(len(part.positions), len(faces)) > MOST_UINT32:
            raise LimitError("a mesh has more than 4,294,967,295 vertices or faces")
        strided = Strided()
        material = part.material
        desc = c.MeshDesc(
            id=part.id,
            vertex_count=len(part.positions),
            triangle_count=len(faces),
            positions=strided(part.positions),
            indices=strided(faces),
            colours=strided(part.colors),
            normals=strided(part.normals),
            colour=_floats(material.colour),
            emission=_floats(material.emission),
            metallic=_floats(material.metallic),
            roughness=_floats(material.roughness),
        )
        if part.uvs is not None:
            desc.uvs = strided(part.uvs)
            desc.texture = self.number_of(material.texture)
            desc.metallic_map.texture = desc.roughness_map.texture = self.number_of(
                material.metallic_roughness_map
            )
            desc.emission_map.texture = self.number_of(material.emission_map)
        if not self.is_opaque:
            desc.transparency, desc.alpha_cutoff = 1 - material.alpha, material.alpha_cutoff
            if part.colors is not None and part.colors.shape[1] == 4:
                desc.alphas = strided(part.colors[:, 3])
        if part.transforms is not None:
            transforms = np.ascontiguousarray(part.transforms, np.float64)
            desc.transforms, desc.instance_count = address_of(transforms), len(transforms)
        self.session.call(library.vxl_scene_add_mesh, self.scene, byref(desc))


def build_scene(session: Session, model: Model) -> Handle:
    builder = _Builder(session, model.is_opaque)
    for part in model.parts:
        if part.faces is None:
            builder.add_points(part)
        else:
            builder.add_mesh(part, part.faces)
    has_all_ids = all(part.id for part in model.parts)
    if has_all_ids or model.id_names or model.metres_per_unit:
        desc = c.SceneDesc(
            flags=c.SCENE_PART_IDS if has_all_ids else 0,
            metres_per_unit=model.metres_per_unit,
            names=named_ids(model.id_names),
            name_count=len(model.id_names),
        )
        session.call(library.vxl_scene_set_properties, builder.scene, byref(desc))
    return builder.scene
