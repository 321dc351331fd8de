"""Meshes and point clouds from the caller's arrays."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from . import _structs as c
from ._arrays import Array, as_bytes, as_floats, as_indices, as_numbers, as_rows
from ._errors import ArgumentError, LimitError
from ._model import Material, Part, Texture

_MOST_CLOUDS = 65536


def pixels_of(image: Any) -> Array:
    """Takes an array or one of Pillow's images."""
    if isinstance(getattr(image, "mode", None), str) and not image.mode.startswith(("I", "F")):
        has_alpha = (image.mode[-1] in "Aa" and image.mode != "LAB") or "transparency" in image.info
        image = image.convert("RGBA" if has_alpha else "RGB")
    pixels = as_numbers(image, "image")
    if pixels.ndim not in (2, 3) or 0 in pixels.shape or pixels.shape[2:] > (4,):
        raise ArgumentError(
            f"image must have the shape (height, width) or (height, width, 1 to 4), not {pixels.shape}"
        )
    return as_bytes(np.atleast_3d(pixels), "the pixels of image")


def part_of(vertices: object, faces: object) -> Part:
    """`faces` is None for points."""
    positions = as_floats(as_rows(vertices, "points" if faces is None else "vertices"))
    if faces is None:
        return Part(positions, None)
    return Part(positions, as_indices(as_rows(faces, "faces"), "the indices in faces", len(positions) - 1))


def _unweld(part: Part, faces: Array) -> None:
    """Gives each corner a vertex of its own."""
    corners = faces.reshape(-1)
    for name in ("positions", "colors", "normals", "uvs"):
        values = getattr(part, name)
        setattr(part, name, None if values is None else values[corners])
    part.faces = np.arange(len(corners), dtype=np.uint32).reshape(-1, 3)


def _by_corner(values: Array, name: str, widths: tuple[int, ...], part: Part) -> tuple[Array, bool]:
    """Gives a row for each vertex, or else one for each corner and True."""
    vertices = len(part.positions)
    faces = -1 if part.faces is None else len(part.faces)
    rows = values.shape[:-1] if values.shape and values.shape[-1] in widths else None
    if rows in ((vertices,), ()):
        return np.broadcast_to(values, (vertices, values.shape[-1])), False
    if rows == (faces,):
        return np.repeat(values, 3, axis=0), True
    if rows == (faces, 3):
        return values.reshape(-1, values.shape[-1]), True
    owners = (
        f"{vertices} points" if faces < 0 else f"{vertices} vertices, of {faces} faces, or of their corners"
    )
    raise ArgumentError(
        f"{name} must have {' or '.join(map(str, widths))} numbers for each of {owners}; "
        f"its shape is {values.shape}"
    )


def set_attributes(
    part: Part, colors: Array | None = None, normals: Array | None = None, uvs: Array | None = None
) -> None:
    """The arrays must have their final types. Each has rows for vertices, faces or corners, or only one."""
    given = [("colors", colors, (3, 4)), ("normals", normals, (3,)), ("uvs", uvs, (2,))]
    laid_out = [
        (name, *_by_corner(values, name, widths, part))
        for name, values, widths in given
        if values is not None
    ]
    for name, values, is_by_corner in laid_out:
        setattr(part, name, None if is_by_corner else values)
    if part.faces is not None and any(is_by_corner for *_, is_by_corner in laid_out):
        _unweld(part, part.faces)
    for name, values, is_by_corner in laid_out:
        if is_by_corner:
            setattr(part, name, values)


def flipped(uvs: object) -> Array:
    """Python's tools have v pointing up, and the library has it pointing down."""
    turned = as_numbers(uvs, "uvs").astype(np.float64)
    if turned.ndim:
        turned[..., 1:] = 1 - turned[..., 1:]
    return turned


def apply_keywords(
    part: Part, colors: object = None, normals: object = None, uvs: object = None, image: object = None
) -> None:
    """Colours or an image take the place of all that the part looked like."""
    if part.faces is None and (uvs is not None or image is not None):
        raise ArgumentError("uvs and image are for a mesh; give points their colors")
    if colors is not None or image is not None:
        texture = None if image is None else Texture(pixels_of(image), c.ALPHA_BLEND)
        part.material, part.colors = Material(texture=texture), None
    set_attributes(
        part,
        None if colors is None else as_bytes(as_numbers(colors, "colors"), "colors"),
        None if normals is None else as_floats(as_numbers(normals, "normals")),
        None if uvs is None else flipped(uvs),
    )
    if image is not None and part.uvs is None:
        raise ArgumentError("image needs uvs")
    if uvs is not None and part.material.texture is None:
        raise ArgumentError("uvs need an image")


def read_ids(ids: object, part: Part) -> Array:
    """Gives an id for each face or point. A face has that of most of its vertices, or else their least."""
    values = as_indices(as_numbers(ids, "ids"), "ids")
    count = len(part.positions if part.faces is None else part.faces)
    if values.shape in ((), (count,)):
        return np.broadcast_to(values, count)
    if part.faces is not None and values.shape == (len(part.positions),):
        least, middle, most = np.sort(values[part.faces], axis=1).T
        return np.asarray(np.where(middle == most, most, least))
    owners = (
        f"{count} points" if part.faces is None else f"{count} faces, or of {len(part.positions)} vertices"
    )
    raise ArgumentError(f"ids must have a number for each of {owners}; its shape is {values.shape}")


def _centred(part: Part, faces: Array) -> Part:
    """Rounds the positions as the library would. It would round each piece of a mesh in its own way."""
    used = part.positions[faces.reshape(-1)]
    used = used[np.isfinite(used).all(axis=1)]
    if used.dtype == np.float32 or not len(used):
        return part
    low, high = used.min(axis=0), used.max(axis=0)
    move = np.eye(4)
    move[:3, 3] = np.where(np.maximum(low, -high) > high - low, low / 2 + high / 2, 0)
    with np.errstate(over="ignore"):
        positions = (part.positions - move[:3, 3]).astype(np.float32)
    return replace(
        part,
        positions=positions,
        transforms=move[None, :3] if part.transforms is None else part.transforms @ move,
    )


def split(part: Part, labels: Array) -> Iterator[tuple[int, Part]]:
    """Gives each label with the faces or points that have it."""
    order = np.argsort(labels, kind="stable")
    found, starts = np.unique(labels[order], return_index=True)
    if len(found) <= 1:
        yield (int(found[0]) if len(found) else 0), part
        return
    if part.faces is not None:
        part = _centred(part, part.faces)
    elif len(found) > _MOST_CLOUDS:
        raise LimitError(f"points may have {_MOST_CLOUDS:,} different ids, and these have {len(found):,}")
    for label, members in zip(found.tolist(), np.split(order, starts[1:]), strict=True):
        used, faces = members, None
        if part.faces is not None:
            used, corners = np.unique(part.faces[members], return_inverse=True)
            faces = corners.astype(np.uint32).reshape(-1, 3)
        colors, normals, uvs = (
            None if values is None else values[used] for values in (part.colors, part.normals, part.uvs)
        )
        yield (
            label,
            replace(
                part, positions=part.positions[used], faces=faces, colors=colors, normals=normals, uvs=uvs
            ),
        )
