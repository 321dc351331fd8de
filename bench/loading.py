"""Times loading a model through Assimp and by our own routes, with load.c."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import fbx
import gltf
import models
from measure import NoResult, measure_process
from ours import Voxelizer
from workloads import MODEL_FILE, Workload, prepare

NAME = "loading"
# For each format: its extension, and what writes one large mesh and 10,000 small ones.
FORMATS: dict[str, tuple[str, Callable[[Path], object], Callable[[Path], object]]] = {
    "FBX": (".fbx", fbx.write_large_mesh, fbx.write_small_meshes),
    "GLB": (".glb", gltf.write_large_mesh, gltf.write_small_meshes),
}


@dataclass(frozen=True)
class Load:
    route: str
    seconds: float
    peak_mib: float


def time_routes(voxelizer: Voxelizer, routes: dict[str, list[str]], folder: Path, runs: int) -> list[Load]:
    """The routes take turns, so that a slow spell of the machine meets them all."""
    loads, triangle_counts = [], set()
    for route in list(routes) * (1 + runs):
        command = [str(voxelizer.program.with_name("bench_load")), *routes[route]]
        process = measure_process(command, folder, {})
        seconds, triangles = process.stdout.split()
        loads.append(Load(route, float(seconds), process.peak_mib))
        triangle_counts.add(triangles)
    if len(triangle_counts) != 1:
        raise NoResult("failed (the routes disagree on the triangles)")
    timed = loads[len(routes):]
    return [min((load for load in timed if load.route == route), key=lambda load: load.seconds)
            for route in routes]


def both_routes(label: str, model: str) -> dict[str, list[str]]:
    return {f"{label} through Assimp": ["assimp", model], label: ["voxelizer", model]}


def time_loading(voxelizer: Voxelizer, runs: int) -> list[list[Load]]:
    """A list for each model, in which Assimp's comes first."""
    if not voxelizer.program.with_name("bench_load").exists():
        raise NoResult("failed (bench_load is built only with VOXELIZER_WITH_ASSIMP)")
    bunny = str(prepare(Workload(NAME, models.dense_bunny, 0), voxelizer.work) / MODEL_FILE)
    baked = {extension: ["voxelizer", f"model{extension}"] for extension in (".vxb", ".vxb.gz")}
    with tempfile.TemporaryDirectory(dir=voxelizer.work) as name:
        folder = Path(name)
        for _, file in baked.values():
            measure_process([str(voxelizer.program), "bake", bunny, file], folder, {})
        loads = [time_routes(voxelizer, {**both_routes("OBJ", bunny), **baked}, folder, runs)]
        for label, (extension, *writers) in FORMATS.items():
            for content, write in zip(("one large mesh", "10,000 small meshes"), writers):
                model = folder / f"model{extension}"
                write(model)
                routes = both_routes(f"{label} of {content}", str(model))
                loads.append(time_routes(voxelizer, routes, folder, runs))
    return loads
