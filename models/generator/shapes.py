"""Closed, outward-facing triangle meshes. Y is up."""
from dataclasses import dataclass
from typing import Any, Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Outline = Sequence[tuple[float, float]]


@dataclass(eq=False)
class Shape:
    corners: Array  # triangle, corner, xyz
    uvs: Array  # triangle, corner, uv; v points up
    crease_degrees: float = 35


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def area_normals(corners: Array) -> Array:
    return np.asarray(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))


def corner_normals(shape: Shape) -> Array:
    """Average the faces that meet at each corner, except across creases."""
    weighted = area_normals(shape.corners).repeat(3, axis=0)
    _, vertex_of = np.unique(shape.corners.reshape(-1, 3).round(5), axis=0, return_inverse=True)
    normals = np.empty_like(weighted)
    for vertex in range(vertex_of.max() + 1):
        meeting = np.flatnonzero(vertex_of == vertex)
        facing = unit(weighted[meeting])
        normals[meeting] = (facing @ facing.T > np.cos(np.radians(shape.crease_degrees))) @ weighted[meeting]
    return unit(normals).reshape(-1, 3, 3)


def skin(grid: Array) -> Shape:
    """Join rings of (x, y, z, u, v) points, dropping the triangles that collapse at a pole."""
    low, low_next, high_next, high = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    triangles = np.stack([low, low_next, high_next, low, high_next, high], axis=2).reshape(-1, 3, 5)
    triangles = triangles[np.linalg.norm(area_normals(triangles[..., :3]), axis=1) > 1e-9]
    return Shape(triangles[..., :3], triangles[..., 3:])


def lathe(profile: Outline, sides: int = 32, repeat: tuple[float, float] = (1, 1)) -> Shape:
    """Spin (radius, y) points, listed from the bottom, about Y and cap both ends."""
    radius, y = np.array([(0, profile[0][1]), *profile, (0, profile[-1][1])]).T[..., None]
    turn = np.linspace(0, 1, sides + 1)
    # The inset keeps the caps from wrapping round to the texture's opposite edge.
    rise = 0.01 + 0.98 * (y - y.min()) / np.ptp(y)
    x, z = radius * np.sin(2 * np.pi * turn), radius * np.cos(2 * np.pi * turn)
    return skin(np.stack(np.broadcast_arrays(x, y, z, turn * repeat[0], rise * repeat[1]), axis=-1))


def prism(outline: Outline, depth: float, tile: float = 3.2) -> Shape:
    """Extrude an anticlockwise (x, y) outline along Z. Its mean point must see every edge."""
    loop = np.array([*outline, outline[0]])
    hub = np.broadcast_to(np.mean(outline, axis=0), loop.shape)
    rings = [(hub, -depth / 2), (loop, -depth / 2), (loop, depth / 2), (hub, depth / 2)]
    corners = skin(np.array([[(x, y, z, 0, 0) for x, y in ring] for ring, z in rings])).corners
    # Map each face in its own plane so that courses of brick and tile stay level.
    normals = unit(area_normals(corners))
    across = unit(np.where(abs(normals[:, 1:2]) > 0.999, (1, 0, 0), np.cross((0, 1, 0), normals)))
    return Shape(corners, corners @ np.stack([across, np.cross(normals, across)], axis=-1) / tile, 10)


def box(width: float, height: float, depth: float) -> Shape:
    return prism([(-width / 2, 0), (width / 2, 0), (width / 2, height), (-width / 2, height)], depth)


def arch(width: float, height: float, depth: float) -> Shape:
    radius = width / 2
    curve = [(radius * np.cos(a), height - radius + radius * np.sin(a)) for a in np.linspace(0, np.pi, 7)]
    return prism([(-radius, 0), (radius, 0), *curve], depth)


def hoop(radius: float, width: float, height: float) -> Shape:
    section = [(radius + width / 2, 0), (radius + width / 2, height), (radius - width / 2, height),
               (radius - width / 2, 0), (radius + width / 2, 0)]
    return skin(np.array([[(r * np.sin(a), y, r * np.cos(a), a, y) for a in np.linspace(0, 2 * np.pi, 33)]
                          for r, y in section]))


def lump(seed: int, sides: int, roughness: float) -> Shape:
    """A dented unit ball. Each facet gets its own patch of texture, so it shows without lighting."""
    random = np.random.RandomState(seed)
    ball = lathe([(np.sin(a), -np.cos(a)) for a in np.linspace(0, np.pi, sides // 2 + 3)[1:-1]], sides)
    corners = ball.corners + roughness * np.sin(ball.corners @ random.normal(0, 3, (3, 3)) + seed)
    upward = unit(area_normals(corners))[:, 1:2]
    shade = 0.5 + 0.24 * corners[..., 1] + 0.17 * upward + random.uniform(-0.07, 0.07, upward.shape)
    return Shape(corners, np.stack([ball.uvs[..., 0], shade.clip(0.02, 0.98)], axis=-1), 5)


def hull() -> Shape:
    """An open boat along Z: a bowl, stretched and pinched at both ends."""
    bowl = lathe([(0.4, 0), (0.8, 0.3), (1, 1), (0.82, 1), (0.65, 0.5)], 20)
    x, y, z = np.moveaxis(bowl.corners, -1, 0)
    return Shape(np.stack([1.1 * x * (1 - 0.4 * z * z), y * (1 + 0.3 * z * z), 2.3 * z], axis=-1), bowl.uvs)


def mapped_from_above(corners: Array, radius: float) -> Shape:
    return Shape(corners, 0.5 + corners[..., [0, 2]] / (2 * radius), 60)
