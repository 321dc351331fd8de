"""Times the viewer's frames on the bunny at several sizes, with frames.c."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import models
from measure import measure_process
from ours import Voxelizer
from workloads import MODEL_FILE, Workload, prepare

NAME = "frames"
WIDTH, HEIGHT = 1280, 720
SIZES = [128, 512, 2048]


@dataclass(frozen=True)
class Frame:
    size: int
    flat_seconds: float
    lit_seconds: float


@dataclass(frozen=True)
class Frames:
    device: str
    by_size: list[Frame]


def time_frames(voxelizer: Voxelizer, runs: int) -> Frames:
    model = prepare(Workload(NAME, models.bunny, SIZES[0]), voxelizer.work) / MODEL_FILE
    with tempfile.TemporaryDirectory(dir=voxelizer.work) as folder:
        octrees = [f"{size}.svo" for size in SIZES]
        for size, octree in zip(SIZES, octrees):
            command = [str(voxelizer.program), str(model), str(size), octree, "--fit", "longest"]
            measure_process(command, Path(folder), {})
        command = [str(voxelizer.program.with_name("bench_frames")), str(WIDTH), str(HEIGHT), str(runs)]
        device, *lines = measure_process(command + octrees, Path(folder), {}).stdout.splitlines()
    return Frames(device, [Frame(size, *map(float, line.split())) for size, line in zip(SIZES, lines)])
