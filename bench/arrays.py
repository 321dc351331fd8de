"""The Python package from arrays to arrays, beside trimesh and libigl in the same process."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import models
from measure import NoResult
from peers import conda_python, driver
from workloads import MODEL_FILE, Workload, prepare

NAME = "python"


@dataclass(frozen=True)
class Timing:
    name: str
    seconds: float
    cells: int
    peer: str = ""
    peer_seconds: float = 0
    peer_cells: int = 0


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise NoResult(f"failed (exit {done.returncode})", done.stderr[-1000:])
    return done.stdout


def time_arrays(work: Path, own_models: list[Path], with_peers: bool, runs: int) -> list[Timing]:
    python = conda_python(work)
    if not python.exists():
        return []
    wheel = output_of(Path(__file__).resolve().parents[1] / "scripts/wheel").strip()
    output_of(python, "-m", "pip", "install", "--no-index", "--no-deps", "--force-reinstall", wheel)
    meshes = {"bunny": str(prepare(Workload(NAME, models.bunny, 0), work) / MODEL_FILE)}
    meshes |= {model.name: str(model) for model in own_models}
    job = json.dumps({"meshes": meshes, "with_peers": with_peers, "runs": runs})
    return [Timing(*row) for row in json.loads(output_of(python, driver("python"), job))]
