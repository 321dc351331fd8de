"""A folder of small models in one batch, and a tileset of a billion voxels beside a single file."""

import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import models
from measure import Measurement, measure_process
from ours import Voxelizer
from workloads import MODEL_FILE, Workload, prepare

NAME = "batches"
MODEL_COUNT = 1000
HEIGHT = 64
VOXEL_SIZE = 0.000118  # the bunny's finest level then has just over a billion voxels
BATCH, ONE_FILE = "batch", "one .svoz"


@dataclass(frozen=True)
class Large:
    process: Measurement
    finest_voxels: int
    all_voxels: int
    file_bytes: int


@dataclass(frozen=True)
class Batches:
    folder: dict[str, Measurement]  # by the way that it is run
    large: dict[str, dict[str, Large]]  # by model, and by ONE_FILE or "tileset"


def best_of(commands: dict[str, list[str]], job: dict[str, object], work: Path,
            runs: int) -> dict[str, Measurement]:
    """They take turns, each in a new folder that has the job file."""
    found: dict[str, list[Measurement]] = {name: [] for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            with tempfile.TemporaryDirectory(prefix="run-", dir=work) as folder:
                (Path(folder) / "job.json").write_text(json.dumps({"destination": "out", **job}))
                found[name].append(measure_process(command, Path(folder), {}))
    return {name: min(own, key=lambda run: run.seconds) for name, own in found.items()}


def time_folder(voxelizer: Voxelizer, runs: int) -> dict[str, Measurement]:
    with tempfile.TemporaryDirectory(prefix="models-", dir=voxelizer.work) as folder:
        for number in range(MODEL_COUNT):
            models.lumpy_ball(Path(folder) / f"{number}.obj", number)
        each = f'ls "$1" | xargs -P "$2" -I {{}} "$0" "$1/{{}}" {HEIGHT} {{}}.binvox -q --device cpu'
        shell = ["sh", "-c", each, str(voxelizer.program), folder]
        cores = len(os.sched_getaffinity(0))
        return best_of({BATCH: [str(voxelizer.program), "batch", "job.json", "--device", "cpu"],
                        "a process for each": [*shell, "1"],
                        f"the same, {cores} at a time": [*shell, str(cores)]},
                       {"source": folder, "format": "binvox", "height": HEIGHT}, voxelizer.work, runs)


def time_large(voxelizer: Voxelizer, model: Path, runs: int) -> dict[str, Large]:
    program, options = str(voxelizer.program), ["--device", "cpu", "--json"]
    best = best_of({ONE_FILE: [program, str(model), "out.svoz", f"--voxel-size={VOXEL_SIZE}", *options],
                    "tileset": [program, "batch", "job.json", *options]},
                   {"source": str(model), "format": "tiles", "voxelSize": VOXEL_SIZE}, voxelizer.work, runs)
    single, tiled = (json.loads(run.stdout) for run in best.values())
    return {ONE_FILE: Large(best[ONE_FILE], single["voxels"], single["voxels"], single["bytes"]),
            "tileset": Large(best["tileset"], tiled["sources"][0]["levels"][0]["voxels"], tiled["voxels"],
                             tiled["bytes"])}


def time_batches(voxelizer: Voxelizer, runs: int) -> Batches:
    files = {generate.__name__.replace("_", " "): prepare(Workload(NAME, generate, 0), voxelizer.work)
             for generate in (models.bunny, models.textured_bunny, models.dense_bunny)}
    return Batches(time_folder(voxelizer, runs), {
        name: time_large(voxelizer, folder / MODEL_FILE, min(runs, 2))
        for name, folder in files.items()
    })
