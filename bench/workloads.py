"""What is timed, and the cache of generated models."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import models

MODEL_FILE = "model.obj"
ARRAYS_FILE = "arrays.npz"


@dataclass(frozen=True)
class Workload:
    name: str
    generate: Callable[[Path], models.Mesh]
    size: int  # cells along the longest side
    time_cold_start: bool = False


WORKLOADS = [
    Workload("bunny-256", models.bunny, 256, time_cold_start=True),
    Workload("bunny-1024", models.bunny, 1024, time_cold_start=True),
    Workload("bunny-2048", models.bunny, 2048),
    Workload("dense-bunny-1024", models.dense_bunny, 1024),
    # A mesh of one colour skips the colour passes, so the plain bunny does not time them.
    Workload("textured-bunny-1024", models.textured_bunny, 1024),
    Workload("hall-1024", models.hall, 1024),
]


def prepare(workload: Workload, work: Path) -> Path:
    """Returns a folder that holds MODEL_FILE, its materials, and the same triangles as ARRAYS_FILE."""
    folder = work / "models" / workload.generate.__name__
    # The stamp is written last, so neither an interrupted run nor an edited generator leaves a stale model.
    stamp = folder / "stamp"
    version = hashlib.sha256(Path(models.__file__).read_bytes() + Path(__file__).read_bytes()).hexdigest()
    if not stamp.exists() or stamp.read_text() != version:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        mesh = workload.generate(folder / MODEL_FILE)
        np.savez(folder / ARRAYS_FILE, points=mesh.points.astype(np.float32),
                 triangles=mesh.triangles.astype(np.uint32))
        stamp.write_text(version)
    return folder
