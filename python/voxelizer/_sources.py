"""From any source in memory to a model, with the options that a file would be loaded with."""

from __future__ import annotations

import os
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, TypeGuard

import numpy as np

from . import _structs as c
from ._errors import ArgumentError, EmptyError
from ._from_arrays import apply_keywords, part_of, read_ids, split
from ._from_trimesh import Node, Reader, is_trimesh, metres_per_unit_of
from ._model import Model, Part
from ._options import Settings
from ._session import warn
from ._texts import Path

_ONLY_FOR_FILES = ("animation", "time", "texture_dir", "allow_dir", "add")


def is_path(source: object) -> TypeGuard[Path]:
    return isinstance(source, str | bytes | os.PathLike)


def take_attributes(keywords: dict[str, Any]) -> dict[str, Any]:
    """Removes the keywords that are arrays and not options, and returns those that are given."""
    if isinstance(keywords.get("colors"), str):
        raise TypeError(
            f"colors is an array; the option for how cells are coloured is color={keywords['colors']!r}"
        )
    names = ["colors", "normals", "uvs", "image"] + ([] if isinstance(keywords.get("ids"), str) else ["ids"])
    return {name: value for name in names if (value := keywords.pop(name, None)) is not None}


def refuse_attributes(attributes: dict[str, Any], source: str) -> None:
    for name in attributes:
        raise ArgumentError(f"an array of {name} goes with arrays or one trimesh mesh, and not with {source}")


def _is_mesh(source: Any) -> bool:
    """Tells (vertices, faces) from a list of two points."""
    if not isinstance(source, tuple | list) or len(source) != 2:
        return False
    first = source[0]
    if isinstance(first, tuple | list):
        return not first or np.ndim(first[0]) > 0
    return np.ndim(first) > 1


def _nodes_of(source: Any) -> list[Node]:
    if is_trimesh(source):
        return Reader().nodes_of(source)
    if _is_mesh(source):
        return [Node(["mesh"], [part_of(*source)], None)]
    try:
        return [Node(["points"], [part_of(source, None)], None)]
    except TypeError:
        raise TypeError(
            "the source must be a path, a Scene, a trimesh, (vertices, faces) or an array of points, "
            f"not {type(source).__name__}"
        ) from None


def _select(nodes: list[Node], keyword: str, globs: list[str]) -> list[Node]:
    names = {name for node in nodes for name in node.names}
    matched: set[str] = set()
    for glob in globs:
        matches = {name for name in names if name == glob or fnmatchcase(name, glob)}
        if not matches:
            warn(f"{keyword} '{glob}' matches no node's whole name")
        matched |= matches
    kept = [node for node in nodes if matched.isdisjoint(node.names) == (keyword == "skip")]
    if not kept:
        raise EmptyError(f"{keyword} leaves none of the source's parts")
    return kept


def _place(nodes: list[Node], ids: str | None) -> Model:
    """Numbers the parts. The uses of a mesh that have one id become its instances."""
    numbers: dict[object, int] = {}
    model = Model([])
    uses: dict[tuple[int, int], tuple[Part, list[Any]]] = {}
    for index, node in enumerate(nodes):
        for part in node.parts:
            number = 0
            if ids:
                material = part.material
                key, name = {
                    "object": (index, node.names[0]),
                    "file": (None, "model"),
                    "material": ((material.name, str(material.colour), material.texture), material.name),
                }[ids]
                number = numbers.setdefault(key, len(numbers) + 1)
                model.id_names[number] = name
            uses.setdefault((id(part), number), (part, []))[1].append(node.transform)
    for (_, number), (part, transforms) in uses.items():
        part = replace(part, id=number) if number else part
        if transforms[0] is None:
            model.parts.append(part)
        elif part.faces is None:
            model.parts += (
                replace(part, positions=part.positions @ move[:, :3].T + move[:, 3]) for move in transforms
            )
        else:
            centring = np.eye(4) if part.transforms is None else np.vstack([part.transforms[0], [0, 0, 0, 1]])
            model.parts.append(replace(part, transforms=np.array(transforms) @ centring))
    return model


def _with_attributes(nodes: list[Node], attributes: dict[str, Any]) -> list[Node]:
    if len(nodes) != 1 or len(nodes[0].parts) != 1:
        refuse_attributes(attributes, "several meshes or materials")
    (part,) = nodes[0].parts
    given = dict(attributes)
    ids = read_ids(given.pop("ids"), part) if "ids" in given else None
    apply_keywords(part, **given)
    return (
        nodes
        if ids is None
        else [nodes[0]._replace(parts=[replace(piece, id=id) for id, piece in split(part, ids)])]
    )


def model_of(source: object, attributes: dict[str, Any], settings: Settings) -> Model:
    """The model may share its arrays with the source."""
    values = settings.values
    for keyword in _ONLY_FOR_FILES:
        if keyword in values:
            raise ArgumentError(f"{keyword} is for a model's file, and this source is not one")
    nodes = _nodes_of(source)
    if attributes:
        nodes = _with_attributes(nodes, attributes)
    for keyword in ("skip", "only"):
        if values.get(keyword):
            nodes = _select(nodes, keyword, values[keyword])
    model = _place(nodes, values["ids"].lower() if "ids" in values else None)
    if not any(len(part.positions) for part in model.parts):
        raise EmptyError("the source has no triangle and no point")
    if len({part.faces is None for part in model.parts if len(part.positions)}) > 1:
        raise ArgumentError(
            "meshes and points cannot share a grid; choose each with only or skip, voxelize both "
            "with one voxel_size, and join them with |"
        )
    model.is_opaque = "opaque" in values
    model.metres_per_unit = c.LoadOptions.from_address(settings.load).metres_per_unit
    if not model.metres_per_unit and is_trimesh(source):
        model.metres_per_unit = metres_per_unit_of(source)
    return model
