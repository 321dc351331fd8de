"""Times loading the dense bunny through Assimp, our reader and a baked scene, with load.c."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import models
from measure import NoResult, measure_process
from ours import Voxelizer
from workloads import MODEL_FILE, Workload, prepare

NAME = "loading"


@dataclass(frozen=True)
class Load:
    route: str
    seconds: float
    peak_mib: float


def time_loading(voxelizer: Voxelizer, runs: int) -> list[Load]:
    """Assimp's comes first. The routes take turns, so that a slow spell of the machine meets them all."""
    model = str(prepare(Workload(NAME, models.dense_bunny, 0), voxelizer.work) / MODEL_FILE)
    routes = {"OBJ through Assimp": ["assimp", model], "OBJ": ["voxelizer", model],
              ".vxb": ["voxelizer", "model.vxb"], ".vxb.gz": ["voxelizer", "model.vxb.gz"]}
    loads, triangle_counts = [], set()
    with tempfile.TemporaryDirectory(dir=voxelizer.work) as folder:
        for baked in ("model.vxb", "model.vxb.gz"):
            measure_process([str(voxelizer.program), "bake", model, baked], Path(folder), {})
        for route in list(routes) * (1 + runs):
            command = [str(voxelizer.program.with_name("bench_load")), *routes[route]]
            process = measure_process(command, Path(folder), {})
            seconds, triangles = process.stdout.split()
            loads.append(Load(route, float(seconds), process.peak_mib))
            triangle_counts.add(triangles)
    if len(triangle_counts) != 1:
        raise NoResult("failed (the routes disagree on the triangles)")
    timed = loads[len(routes):]
    return [min((load for load in timed if load.route == route), key=lambda load: load.seconds)
            for route in routes]
