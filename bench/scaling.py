"""How the CPU back end's time and memory follow voxels, triangles, colour and threads."""

import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import models
from ours import Run, Voxelizer
from workloads import MODEL_FILE, Workload, prepare

NAME = "scaling"
SIZES = [256, 512, 1024, 2048, 4096, 8192]
COMPARED_SIZE = 2048
DENSE_SIZE = 1024
SCENE_RUNS_FACTOR = 3  # the scenes are quick, and their ratios close
WRITE_BYTES = 256 << 10  # as voxelizer writes


@dataclass(frozen=True)
class Case:
    model: Path
    size: int
    options: tuple[str, ...] = ()
    extension: str = ".svo"


@dataclass(frozen=True)
class Scaling:
    by_size: dict[int, Run]  # the bunny
    floor_seconds: dict[int, float]
    by_scene: dict[str, Run]  # at COMPARED_SIZE, the bunny's first
    by_density: dict[str, Run]


def time_floor(file_bytes: int, work: Path) -> float:
    """What it takes only to write so many bytes, in the fastest way that we know."""
    run = bytes(range(256)) * (WRITE_BYTES // 256)
    with tempfile.TemporaryFile(dir=work) as file:
        start = time.perf_counter()
        os.posix_fallocate(file.fileno(), 0, file_bytes)
        for offset in range(0, file_bytes, len(run)):
            os.pwrite(file.fileno(), run[:file_bytes - offset], offset)
        return time.perf_counter() - start


def best_in_turns(voxelizer: Voxelizer, cases: dict[str, Case], runs: int) -> dict[str, Run]:
    """After a warm-up. The cases take turns, so that a slow spell of the machine meets them all."""
    rounds = [{name: voxelizer.run_model(case.model, case.size, "cpu", case.options, extension=case.extension)
               for name, case in cases.items()} for _ in range(1 + runs)]
    return {name: min((found[name] for found in rounds[1:]), key=lambda run: run.seconds_after_load)
            for name in cases}


def time_scaling(voxelizer: Voxelizer, own_models: list[Path], runs: int) -> Scaling:
    bunny, textured, hall, dense, densest = (
        prepare(Workload(NAME, generate, 0), voxelizer.work) / MODEL_FILE
        for generate in (models.bunny, models.textured_bunny, models.hall, models.dense_bunny,
                         models.densest_bunny))
    scenes = {"bunny": Case(bunny, COMPARED_SIZE),
              "bunny, one thread": Case(bunny, COMPARED_SIZE, ("--threads", "1")),
              "bunny, baseline instructions": Case(bunny, COMPARED_SIZE, ("--device", "cpu:baseline")),
              "textured bunny": Case(textured, COMPARED_SIZE), "hall": Case(hall, COMPARED_SIZE),
              **{model.name: Case(model.resolve(), COMPARED_SIZE) for model in own_models}}
    densities = {"dense bunny": Case(dense, DENSE_SIZE), "densest bunny": Case(densest, DENSE_SIZE)}
    by_size, floors = {}, {}
    for size in SIZES:
        # In a row: a virtual machine pays several times over for page cache that it has not used lately.
        by_size[size] = best_in_turns(voxelizer, {"": Case(bunny, size)}, runs)[""]
        floors[size] = min(time_floor(by_size[size].file_bytes, voxelizer.work) for _ in range(runs))
    return Scaling(by_size, floors, best_in_turns(voxelizer, scenes, SCENE_RUNS_FACTOR * runs),
                   best_in_turns(voxelizer, densities, runs))
