"""Meshes, point clouds and scenes of trimesh, which the package itself never imports."""

from __future__ import annotations

import sys
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from . import _structs as c
from ._arrays import Array, as_bytes, as_numbers
from ._from_arrays import flipped, part_of, pixels_of, set_attributes, split
from ._model import Material, Part, Texture


class Node(NamedTuple):
    """One use of a geometry. Its uses share its parts."""

    names: list[str]  # its own, and then its ancestors'
    parts: list[Part]
    transform: Array | None


def is_trimesh(source: object) -> bool:
    module = sys.modules.get("trimesh")
    return module is not None and isinstance(source, module.Trimesh | module.PointCloud | module.Scene)


def metres_per_unit_of(source: Any) -> float:
    try:
        return (
            float(sys.modules["trimesh"].units.unit_conversion(source.units, "meters")) if source.units else 0
        )
    except (KeyError, ValueError):
        return 0


def _linear(srgb: Array) -> list[float]:
    return [
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
        for part in (srgb[:3] / 255).tolist()
    ]


class Reader:
    """Converts each material and each image once, however many meshes share it."""

    def __init__(self) -> None:
        self._materials: dict[int, Material] = {}
        self._textures: dict[tuple[int, int, int], Texture] = {}

    def _texture(
        self, image: Any, alpha_mode: int = c.ALPHA_OPAQUE, content: int = c.TEXTURE_COLOURS
    ) -> Texture | None:
        key = id(image), alpha_mode, content
        if image is not None and key not in self._textures:
            self._textures[key] = Texture(pixels_of(image), alpha_mode, content)
        return self._textures.get(key)

    def _pbr_material(self, theirs: Any) -> Material:
        """As in glTF."""
        *colour, alpha = (
            [1] * 4 if theirs.baseColorFactor is None else (theirs.baseColorFactor / 255).tolist()
        )
        has_alpha = theirs.alphaMode in ("MASK", "BLEND")
        cutoff = 0.5 if theirs.alphaCutoff is None else theirs.alphaCutoff
        has_alpha &= theirs.alphaMode == "BLEND" or cutoff > 0
        return Material(
            colour=colour,
            alpha=alpha if has_alpha else 1,
            alpha_cutoff=cutoff if theirs.alphaMode == "MASK" else 0,
            texture=self._texture(theirs.baseColorTexture, c.ALPHA_BLEND if has_alpha else c.ALPHA_OPAQUE),
            metallic=float(np.clip(1 if theirs.metallicFactor is None else theirs.metallicFactor, 0, 1)),
            roughness=float(np.clip(1 if theirs.roughnessFactor is None else theirs.roughnessFactor, 0, 1)),
            metallic_roughness_map=self._texture(
                theirs.metallicRoughnessTexture, content=c.TEXTURE_METALLIC_ROUGHNESS
            ),
            emission=[0, 0, 0] if theirs.emissiveFactor is None else theirs.emissiveFactor.clip(0).tolist(),
            emission_map=self._texture(theirs.emissiveTexture),
        )

    def _simple_material(self, theirs: Any) -> Material:
        """As in an MTL. trimesh keeps the statements that it does not know as lists of words."""
        try:
            alpha = float(theirs.kwargs["d"][0])
        except (KeyError, IndexError, TypeError, ValueError):
            alpha = theirs.diffuse[3] / 255
        return Material(
            colour=_linear(theirs.diffuse),
            alpha=alpha if 0 < alpha < 1 else 1,
            texture=self._texture(theirs.image, c.ALPHA_CUT_OUT),
            roughness=(2 / (max(theirs.glossiness, 0) + 2)) ** 0.25,
        )

    def _material(self, theirs: Any) -> Material:
        if id(theirs) not in self._materials:
            read = self._pbr_material if hasattr(theirs, "baseColorFactor") else self._simple_material
            self._materials[id(theirs)] = replace(
                read(theirs), name=str(theirs.name or f"material {len(self._materials) + 1}")
            )
        return self._materials[id(theirs)]

    def _with_material(self, part: Part, theirs: Any) -> Part:
        material = self._material(theirs)
        if not hasattr(theirs, "baseColorFactor"):
            is_textured = material.texture is not None and part.uvs is not None
            if is_textured or part.colors is not None:  # either replaces the diffuse colour
                material = replace(material, colour=None)
            return replace(part, material=material, colors=None if is_textured else part.colors)
        if part.colors is not None and theirs.alphaMode not in ("MASK", "BLEND"):
            part = replace(part, colors=part.colors[:, :3])
        if part.uvs is None and material.emission_map:
            material = replace(material, emission=[0, 0, 0])
        return replace(part, material=material)

    def _textured_parts(self, part: Part, visual: Any) -> list[Part]:
        colors = visual.vertex_attributes.get("color")
        if colors is not None:  # glTF's, which are linear
            colors = as_numbers(colors, "vertex colours")
            full = 1 if colors.dtype.kind == "f" else 65535 if colors.dtype == np.uint16 else 255
            colors = (colors / full).astype(np.float32)
        has_uvs = visual.uv is not None and len(visual.uv) == len(part.positions)
        set_attributes(part, colors, uvs=flipped(visual.uv[:, :2]) if has_uvs else None)
        materials = getattr(visual.material, "materials", [visual.material])
        if len(materials) <= 1 or visual.face_materials is None:
            return [self._with_material(part, materials[0]) if materials else part]
        return [
            self._with_material(piece, materials[index])
            for index, piece in split(part, np.asarray(visual.face_materials))
        ]

    def parts_of(self, geometry: Any) -> list[Part]:
        """Lines and curves have none."""
        if not is_trimesh(geometry):
            return []
        part = part_of(geometry.vertices, getattr(geometry, "faces", None))
        visual = geometry.visual
        if visual.kind == "texture":
            return self._textured_parts(part, visual)
        if visual.kind == "face":
            set_attributes(part, np.repeat(np.asarray(visual.face_colors)[:, None], 3, axis=1))
        elif visual.kind == "vertex" and len(visual.vertex_colors):
            set_attributes(part, as_bytes(np.asarray(visual.vertex_colors), "vertex colours"))
        if part.colors is not None and not part.colors[:, 3:].any():  # an exporter's slip, as in many a PLY
            part.colors = part.colors[:, :3]
        return [part]

    def nodes_of(self, source: Any) -> list[Node]:
        if not hasattr(source, "graph") or not hasattr(source, "geometry"):
            return [Node([str(source.metadata.get("name", "mesh"))], self.parts_of(source), None)]
        parts = {name: self.parts_of(geometry) for name, geometry in source.geometry.items()}
        parents = source.graph.transforms.parents
        nodes = []
        for name in source.graph.nodes_geometry:
            transform, geometry = source.graph[name]
            names = [name]
            while names[-1] in parents and len(names) <= len(parents):
                names.append(parents[names[-1]])
            nodes.append(Node([*map(str, names)], parts.get(geometry, []), np.array(transform)[:3]))
        return nodes
