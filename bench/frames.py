"""Times the viewer's frames on the bunny at several sizes, with frames.c."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import models
from measure import TIMEOUT_SECONDS, NoResult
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


def output_of(command: list[str]) -> str:
    try:
        return subprocess.run(command, check=True, capture_output=True, errors="replace",
                              timeout=TIMEOUT_SECONDS).stdout
    except subprocess.CalledProcessError as error:
        raise NoResult(f"failed (exit {error.returncode})", error.stderr) from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise NoResult("failed", str(error)) from None


def time_frames(voxelizer: Voxelizer, runs: int) -> Frames:
    model = prepare(Workload(NAME, models.bunny, SIZES[0]), voxelizer.work) / MODEL_FILE
    with tempfile.TemporaryDirectory(dir=voxelizer.work) as folder:
        octrees = [str(Path(folder) / f"{size}.svo") for size in SIZES]
        for size, octree in zip(SIZES, octrees):
            output_of([str(voxelizer.program), str(model), str(size), octree, "--fit", "longest"])
        timer = voxelizer.program.with_name("bench_frames")
        device, *lines = output_of([str(timer), str(WIDTH), str(HEIGHT), str(runs), *octrees]).splitlines()
    return Frames(device, [Frame(size, *map(float, line.split())) for size, line in zip(SIZES, lines)])
