"""What each output format costs, beside OpenVDB's run, and how small a .svoz is."""

from dataclasses import dataclass
from pathlib import Path

import models
from measure import Measurement, NoResult
from ours import Run, Voxelizer
from peers import OPENVDB
from scaling import Case, best_in_turns
from workloads import MODEL_FILE, Workload, prepare

NAME = "formats"
SIZE = 1024
LARGE_SIZE = 16384
EXTENSIONS = [".svo", ".svoz", ".vox", ".binvox", ".npz", ".vdb", ".ply", ".npy", ".nrrd", ".schem", ".glb"]


@dataclass(frozen=True)
class Formats:
    by_extension: dict[str, Run]
    peer: Measurement | NoResult
    compressed: dict[str, Run]  # by workload


def time_formats(voxelizer: Voxelizer, own_models: list[Path], with_peer: bool, runs: int) -> Formats:
    workload = Workload(NAME, models.bunny, SIZE)
    inputs = prepare(workload, voxelizer.work)
    bunny = inputs / MODEL_FILE
    by_extension = best_in_turns(voxelizer, {own: Case(bunny, SIZE, extension=own) for own in EXTENSIONS},
                                 runs)
    peer: Measurement | NoResult = NoResult("not run")
    if with_peer:
        peer = OPENVDB.best_run(workload, inputs, runs)
    textured = prepare(Workload(NAME, models.textured_bunny, SIZE), voxelizer.work) / MODEL_FILE
    cases = {"bunny": Case(bunny, SIZE, extension=".svoz"),
             "bunny --solid": Case(bunny, SIZE, ("--solid",), ".svoz"),
             f"bunny at {LARGE_SIZE}": Case(bunny, LARGE_SIZE, extension=".svoz"),
             "textured bunny": Case(textured, SIZE, extension=".svoz")}
    cases |= {model.name: Case(model.resolve(), SIZE, extension=".svoz") for model in own_models}
    return Formats(by_extension, peer, best_in_turns(voxelizer, cases, runs))
