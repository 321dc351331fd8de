"""Other voxelizers, and how to give them the same work."""

import importlib.util
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from measure import Measurement, NoResult, measure_job
from workloads import ARRAYS_FILE, MODEL_FILE, Workload

MOST_RUNS = 3
SLOW_SECONDS = 10  # noise hardly matters in a longer run, so it is not repeated


@dataclass(frozen=True)
class Peer:
    name: str
    result: str
    commands: list[list[str]]  # "{size}" stands for the cells along the longest side
    output_pattern: str
    python_modules: tuple[str, ...] = ()  # one of them must be installed

    def is_installed(self) -> bool:
        has_module = not self.python_modules or any(map(importlib.util.find_spec, self.python_modules))
        return has_module and all(shutil.which(command[0]) for command in self.commands)

    def best_run(self, workload: Workload, inputs: Path, runs: int) -> Measurement:
        if not self.is_installed():
            raise NoResult("not installed")
        commands = [[word.replace("{size}", str(workload.size)) for word in command]
                    for command in self.commands]
        timed: list[Measurement] = []
        while len(timed) < min(runs, MOST_RUNS) and not (timed and timed[0].seconds > SLOW_SECONDS):
            timed.append(measure_job(commands, inputs, self.output_pattern))
        return min(timed, key=lambda run: run.seconds)


def driver(name: str) -> str:
    return str(Path(__file__).resolve().with_name(f"{name}_driver.py"))


def conda_python(work: Path) -> Path:
    """Debian has no libigl or trimesh for Python, so this installs conda-forge's if micromamba is there."""
    folder = work / "conda"
    if not folder.exists() and shutil.which("micromamba"):
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", folder, "-c", "conda-forge", "igl", "numpy",
                        "pip", "scipy", "trimesh"], stdout=subprocess.DEVNULL, check=False)
    return folder / "bin/python"


def openvdb_with(half_width: int) -> Peer:
    return Peer("OpenVDB", f"distance band of half width {half_width}, no colour, from arrays through Python",
                [[sys.executable, driver("openvdb"), ARRAYS_FILE, "{size}", str(half_width), "out.vdb"]],
                "out.vdb", python_modules=("pyopenvdb", "openvdb"))


OPENVDB = openvdb_with(1)
PEERS = [
    OPENVDB,
    Peer("cuda_voxelizer", "dense bits, no colour, on the CPU",
         [["cuda_voxelizer", "-f", MODEL_FILE, "-s", "{size}", "-cpu", "-o", "morton"]], "*.bin"),
    Peer("ooc_svo_builder", "coloured octree, textures ignored",
         [["tri_convert", "-f", MODEL_FILE],
          ["svo_builder", "-f", f"{Path(MODEL_FILE).stem}.tri", "-s", "{size}"]], "*.octreenodes"),
    Peer("obj2voxel", "coloured list", [["obj2voxel", MODEL_FILE, "out.vl32", "-r", "{size}"]], "out.vl32"),
]
