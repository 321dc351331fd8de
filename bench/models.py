"""Generates the benchmark's models. Each generator writes one OBJ, with its materials beside it."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

BUNNY = Path("/usr/share/glmark2/models/bunny.obj")
Floats = NDArray[np.float64]


@dataclass
class Mesh:
    points: Floats
    triangles: NDArray[np.int64]
    uvs: Floats = field(default_factory=lambda: np.empty((0, 2)))  # one for each point, or none


def join(meshes: list[Mesh]) -> Mesh:
    first_points = np.cumsum([0] + [len(mesh.points) for mesh in meshes])
    return Mesh(np.vstack([mesh.points for mesh in meshes]),
                np.vstack([mesh.triangles + first for mesh, first in zip(meshes, first_points)]),
                np.vstack([mesh.uvs for mesh in meshes]))


def split_in_four(mesh: Mesh) -> Mesh:
    """Neighbouring triangles share the new point on their common edge."""
    ends = np.sort(mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    edges, edge_of_side = np.unique(ends, axis=0, return_inverse=True)
    corners_and_midpoints = np.hstack([mesh.triangles, len(mesh.points) + edge_of_side.reshape(-1, 3)])
    return Mesh(np.vstack([mesh.points, mesh.points[edges].mean(axis=1)]),
                corners_and_midpoints[:, [0, 3, 5, 3, 1, 4, 5, 4, 2, 3, 4, 5]].reshape(-1, 3))


def split_in_nine(mesh: Mesh) -> Mesh:
    """Likewise, with two new points on each edge and one in the middle."""
    sides = mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    edges, edge_of_side = np.unique(np.sort(sides, axis=1), axis=0, return_inverse=True)
    thirds = (mesh.points[edges] * 2 + mesh.points[edges[:, ::-1]]).reshape(-1, 3) / 3
    nearer = 2 * edge_of_side.ravel() + (sides[:, 0] > sides[:, 1])
    middles = len(thirds) + np.arange(len(mesh.triangles))
    new_points = np.hstack([nearer.reshape(-1, 3), (nearer ^ 1).reshape(-1, 3), middles[:, None]])
    pieces = [0, 3, 8, 3, 9, 8, 3, 6, 9, 6, 4, 9, 6, 1, 4, 8, 9, 5, 9, 7, 5, 9, 4, 7, 5, 7, 2]
    return Mesh(np.vstack([mesh.points, thirds, mesh.points[mesh.triangles].mean(axis=1)]),
                np.hstack([mesh.triangles, len(mesh.points) + new_points])[:, pieces].reshape(-1, 3))


def quad(corner: ArrayLike, side_u: ArrayLike, side_v: ArrayLike) -> Mesh:
    """Faces along side_u x side_v. Its texture repeats every four units."""
    sides = np.array([side_u, side_v], dtype=np.float64)
    steps = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    return Mesh(np.asarray(corner) + steps @ sides, np.array([[0, 1, 2], [0, 2, 3]]),
                steps * np.linalg.norm(sides, axis=1) / 4)


def beam(start: Floats, end: Floats, thickness: float) -> Mesh:
    along = end - start
    across = np.cross(along, (0, 1, 0))
    up = np.cross(along, across)
    across, up = (side * thickness / np.linalg.norm(side) for side in (across, up))
    ring = [start, start + across, start + across + up, start + up, start]
    return join([quad(corner, following - corner, along) for corner, following in zip(ring, ring[1:])])


def box(corner: ArrayLike, sides: ArrayLike) -> Mesh:
    x, y, z = np.diag(sides)
    low = np.asarray(corner)
    return join([face for u, v, w in [(x, y, z), (y, z, x), (z, x, y)]
                 for face in (quad(low, v, u), quad(low + w, u, v))])


def unit_ball() -> Mesh:
    ball = Mesh(np.vstack([np.eye(3), -np.eye(3)]), np.array(
        [[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]]))
    ball = split_in_four(split_in_four(split_in_four(ball)))
    points = ball.points / np.linalg.norm(ball.points, axis=1, keepdims=True)
    return Mesh(points, ball.triangles, points[:, :2] / 2 + 0.5)


def read_bunny() -> Mesh:
    rows = [line.split() for line in BUNNY.read_text().splitlines()]
    return Mesh(np.array([row[1:] for row in rows if row[:1] == ["v"]], dtype=np.float64),
                np.array([row[1:] for row in rows if row[:1] == ["f"]], dtype=np.int64) - 1)


def write_texture(path: Path, seed: int, side: int = 1024) -> None:
    """Tiles with grain, so that neighbouring voxels differ and the PNG is not trivial to decode."""
    random = np.random.default_rng(seed)
    tiles = random.integers(32, 224, (16, 16, 3)).repeat(side // 16, axis=0).repeat(side // 16, axis=1)
    Image.fromarray((tiles + random.integers(-8, 9, (side, side, 1))).astype(np.uint8)).save(path)


def write_plain_obj(path: Path, mesh: Mesh) -> Mesh:
    with path.open("w") as obj:
        np.savetxt(obj, mesh.points, fmt="v %.6f %.6f %.6f")
        np.savetxt(obj, mesh.triangles + 1, fmt="f %d %d %d")
    return mesh


def write_textured_obj(path: Path, mesh_of_material: dict[str, Mesh],
                       plain_colours: dict[str, str] | None = None) -> Mesh:
    """Each material gets a texture, unless `plain_colours` has its red, green and blue."""
    whole = join(list(mesh_of_material.values()))
    with path.open("w") as obj, path.with_suffix(".mtl").open("w") as mtl:
        obj.write(f"mtllib {path.stem}.mtl\n")
        np.savetxt(obj, whole.points, fmt="v %.6f %.6f %.6f")
        np.savetxt(obj, whole.uvs, fmt="vt %.6f %.6f")
        first_point = 1
        for seed, (material, mesh) in enumerate(mesh_of_material.items()):
            if plain_colours and material in plain_colours:
                mtl.write(f"newmtl {material}\nKd {plain_colours[material]}\n")
            else:
                write_texture(path.with_name(f"{material}.png"), seed)
                mtl.write(f"newmtl {material}\nKd 1 1 1\nmap_Kd {material}.png\n")
            obj.write(f"usemtl {material}\n")
            np.savetxt(obj, (mesh.triangles + first_point).repeat(2, axis=1), fmt="f %d/%d %d/%d %d/%d")
            first_point += len(mesh.points)
    return whole


def bunny(path: Path) -> Mesh:
    shutil.copyfile(BUNNY, path)
    return read_bunny()


def bunny_with_holes(path: Path) -> Mesh:
    mesh = read_bunny()
    is_kept = np.random.default_rng(1).random(len(mesh.triangles)) >= 0.02
    return write_plain_obj(path, Mesh(mesh.points, mesh.triangles[is_kept]))


def bunny_without_base(path: Path) -> Mesh:
    mesh = read_bunny()
    heights = mesh.points[:, 1]
    is_kept = heights[mesh.triangles].min(axis=1) > heights.min() + np.ptp(heights) / 10
    return write_plain_obj(path, Mesh(mesh.points, mesh.triangles[is_kept]))


def lattice_mesh(points: Floats) -> Mesh:
    """From rows and columns of points."""
    numbers = np.arange(points.size // 3).reshape(points.shape[:2])
    quads = np.stack([numbers[:-1, :-1], numbers[:-1, 1:], numbers[1:, 1:], numbers[1:, :-1]], axis=-1)
    return Mesh(points.reshape(-1, 3), quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def terrain(path: Path) -> Mesh:
    """One open sheet of 180,000 triangles, stood on its edge so that its height sets a useful grid."""
    x, y = np.indices((301, 301)) / 300
    waves = np.random.default_rng(1).normal(0, 9, (2, 12))
    z = 0.02 * np.sin(np.stack([x, y], axis=-1) @ waves + np.arange(12)).sum(axis=-1)
    return write_plain_obj(path, lattice_mesh(np.stack([x, y, z], axis=-1)))


def bent_leaves(path: Path) -> Mesh:
    """2,000 open sheets of 16 triangles, which cross one another."""
    random = np.random.default_rng(1)
    along, across = np.meshgrid(np.linspace(-1, 1, 5), np.linspace(-1, 1, 3), indexing="ij")
    leaf = np.stack([along, across / 2, (along ** 2 + abs(across) / 2) / 3], axis=-1) / 20
    turns = [np.linalg.qr(random.normal(size=(3, 3)))[0] for _ in range(2000)]
    return write_plain_obj(path, join([lattice_mesh(leaf @ turn + random.random(3)) for turn in turns]))


def cracked_torus(path: Path) -> Mesh:
    """Each of its 80,000 triangles is shrunk by 2%, so no two share a point."""
    ring, tube = np.meshgrid(np.linspace(0, 2 * np.pi, 401), np.linspace(0, 2 * np.pi, 101), indexing="ij")
    radius = 1 + 0.4 * np.cos(tube)
    mesh = lattice_mesh(np.stack([radius * np.cos(ring), radius * np.sin(ring), 0.4 * np.sin(tube)], axis=-1))
    corners = mesh.points[mesh.triangles]
    points = (0.98 * corners + 0.02 * corners.mean(axis=1, keepdims=True)).reshape(-1, 3)
    return write_plain_obj(path, Mesh(points, np.arange(len(points)).reshape(-1, 3)))


def dense_bunny(path: Path) -> Mesh:
    return write_plain_obj(path, split_in_four(split_in_four(read_bunny())))


def densest_bunny(path: Path) -> Mesh:
    return write_plain_obj(path, split_in_nine(split_in_four(split_in_four(read_bunny()))))


def textured_bunny(path: Path) -> Mesh:
    mesh = read_bunny()
    front_view = mesh.points[:, :2]
    mesh.uvs = (front_view - front_view.min(axis=0)) / np.ptp(front_view, axis=0)
    return write_textured_obj(path, {"fur": mesh})


def bunny_with_material_maps(path: Path) -> Mesh:
    """The textured bunny, with one more texture each for metallic, roughness and emission."""
    mesh = textured_bunny(path)
    with path.with_suffix(".mtl").open("a") as mtl:
        for seed, (key, factor) in enumerate([("Pm", "1"), ("Pr", "1"), ("Ke", "0.2 0.2 0.2")], 1):
            write_texture(path.with_name(f"{key}.png"), seed)
            mtl.write(f"{key} {factor}\nmap_{key} {key}.png\n")
    return mesh


def double_sided_building(path: Path) -> Mesh:
    """Furnished rooms with thin walls and panels on them. As in a SketchUp export, every face is there again,
    wound the other way and in a plain colour, so every cell holds hidden surface."""
    random = np.random.default_rng(1)
    floors, walls, panels, furniture = [], [], [], []
    for corner in np.indices((6, 4, 4)).reshape(3, -1).T * (4.0, 3.0, 5.0):
        floors.append(box(corner, (4, 0.2, 5)))
        for axis, sides in [(0, (0.1, 2.8, 5)), (2, (4, 2.8, 0.1))]:
            across = np.eye(3)[axis]
            start = corner + (0, 0.2, 0)
            walls += [box(start + across * offset, sides) for offset in (0, (4, 0, 5)[axis] - 0.1)]
            panels.append(box(start + 1 - 1.01 * across, 1.2 - 1.19 * across))
        furniture += [box(corner + (x, 0.2, z), random.uniform(0.1, 0.9, 3))
                      for x, z in random.uniform(0.2, (3, 4), (12, 2))]
    fronts = {"floors": join(floors), "walls": join(walls), "panels": join(panels),
              "furniture": join(furniture)}
    whole = join(list(fronts.values()))
    backs = Mesh(whole.points, whole.triangles[:, ::-1], whole.uvs)
    return write_textured_obj(path, fronts | {"back": backs},
                              {"panels": "0 0.5 0.5", "furniture": "0.6 0.3 0.1", "back": "0.6 0.7 0.7"})


def hall(path: Path) -> Mesh:
    """At 1024 a cell is 0.039 wide: the floor's triangles span the grid and a ball's are under a cell."""
    random = np.random.default_rng(1)
    x, y, z = np.diag([40.0, 12.0, 24.0])
    origin = np.zeros(3)
    walls = [quad(origin, x, y), quad(x, z, y), quad(x + z, -x, y), quad(z, -z, y)]
    beams = [beam(random.uniform((1, 6, 0.2), (39, 11, 0.2)), random.uniform((1, 6, 23.8), (39, 11, 23.8)),
                  thickness=random.uniform(0.02, 0.15)) for _ in range(64)]
    ball = unit_ball()
    balls = [Mesh(ball.points * random.uniform(0.05, 0.1) + centre, ball.triangles, ball.uvs)
             for centre in random.uniform((1, 0.1, 1), (39, 5, 23), (200, 3))]
    return write_textured_obj(path, {"floor": quad(origin, z, x), "walls": join(walls),
                                     "beams": join(beams), "balls": join(balls)})


def lumpy_ball(path: Path, seed: int) -> Mesh:
    """Of 4,608 triangles, and another for each seed."""
    ball = split_in_nine(unit_ball())
    points = ball.points / np.linalg.norm(ball.points, axis=1, keepdims=True)
    waves = np.random.default_rng(seed).normal(0, 3, (3, 6))
    return write_plain_obj(path, Mesh(points * (1 + 0.06 * np.sin(points @ waves).sum(axis=1, keepdims=True)),
                                      ball.triangles))
