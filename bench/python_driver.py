"""The process in which arrays.py times the Python package and its peers: python_driver.py JOB_AS_JSON"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import trimesh
import voxelizer
from igl_driver import signed_distances

SIZE = 128
CUBE_SIZE = 32
CUBE_CALLS = 1000
SLOW_SECONDS = 1


def best(work: Callable[[], Any], runs: int, calls: int = 1) -> tuple[float, int]:
    """The seconds of a call, and the cells that its result has filled or inside."""
    times: list[float] = []
    while len(times) < runs and not (times and times[0] > SLOW_SECONDS):
        start = time.perf_counter()
        for _ in range(calls):
            grid = work()
        times.append((time.perf_counter() - start) / calls)
    return min(times), int((grid if grid.dtype == bool else grid < 0).sum())


def our_solid(vertices: Any, faces: Any) -> Any:
    return voxelizer.voxelize((vertices, faces), SIZE, fit="longest", solid=True).dense()


def trimesh_solid(vertices: Any, faces: Any) -> Any:
    mesh = trimesh.Trimesh(vertices, faces, process=False)
    return mesh.voxelized(mesh.extents.max() / SIZE).fill().matrix


def our_distances(vertices: Any, faces: Any) -> Any:
    return voxelizer.voxelize((vertices, faces), SIZE, cube=True, channels="distance").dense("distance")


def igl_distances(vertices: Any, faces: Any) -> Any:
    return signed_distances(vertices, faces, SIZE)


def main(meshes: dict[str, str], with_peers: bool, runs: int) -> None:
    cube = trimesh.creation.box()
    arrays = np.array(cube.vertices), np.array(cube.faces)
    small = best(lambda: voxelizer.voxelize(arrays, CUBE_SIZE).dense(), runs, CUBE_CALLS)
    rows: list[list[object]] = [[f"cube of 12 triangles at {CUBE_SIZE}", *small]]
    works = [("solid", our_solid, "trimesh", trimesh_solid),
             ("every distance", our_distances, "libigl", igl_distances)]
    for name, path in meshes.items():
        mesh = trimesh.load(path, force="mesh")
        mesh.merge_vertices(merge_tex=True, merge_norm=True)
        arrays = np.array(mesh.vertices), np.array(mesh.faces)
        for work, ours, peer, theirs in works:
            rows.append([f"{name}, {work} at {SIZE}", *best(partial(ours, *arrays), runs),
                         *([peer, *best(partial(theirs, *arrays), runs)] if with_peers else [])])
    print(json.dumps(rows))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
