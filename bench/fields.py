"""What signed distance and coverage cost, beside OpenVDB and libigl."""

from dataclasses import dataclass
from pathlib import Path

import models
from measure import Measurement, NoResult
from ours import Run, Voxelizer
from peers import Peer, conda_python, driver, openvdb_with
from scaling import Case, best_in_turns
from workloads import ARRAYS_FILE, MODEL_FILE, Workload, prepare

NAME = "fields"
BAND_SIZE = 512
DENSE_SIZE = 128
HALF_WIDTH = 3


@dataclass(frozen=True)
class Fields:
    ours: dict[str, Run]
    peers: dict[str, tuple[str, Measurement | NoResult]]  # by the name of our run


def libigl(work: Path) -> Peer:
    return Peer("libigl", "dense distance, signed by fast winding numbers",
                [[str(conda_python(work)), driver("igl"), ARRAYS_FILE, "{size}", "out.npy"]], "out.npy")


def time_peer(peer: Peer, inputs: Path, size: int, runs: int) -> tuple[str, Measurement | NoResult]:
    try:
        return peer.name, peer.best_run(Workload(NAME, models.bunny, size), inputs, runs)
    except NoResult as failure:
        return peer.name, failure


def cases_for(name: str, model: Path) -> dict[str, Case]:
    distance = ("--with", "distance")
    return {f"{name}, level set at {BAND_SIZE}": Case(model, BAND_SIZE, distance, ".vdb"),
            f"{name}, dense distance at {DENSE_SIZE}": Case(model, DENSE_SIZE, (*distance, "--cube"), ".npy"),
            f"{name}, coverage at {BAND_SIZE}": Case(model, BAND_SIZE, ("--with", "coverage"), ".svoz")}


def time_fields(voxelizer: Voxelizer, own_models: list[Path], with_peers: bool, runs: int) -> Fields:
    inputs = prepare(Workload(NAME, models.bunny, BAND_SIZE), voxelizer.work)
    cases = cases_for("bunny", inputs / MODEL_FILE)
    band, dense, _coverage = cases
    dense_bunny = prepare(Workload(NAME, models.dense_bunny, BAND_SIZE), voxelizer.work)
    others = {"dense bunny": dense_bunny / MODEL_FILE}
    for name, model in (others | {model.name: model.resolve() for model in own_models}).items():
        cases |= cases_for(name, model)
    ours = best_in_turns(voxelizer, cases, runs)
    if not with_peers:
        return Fields(ours, {})
    return Fields(ours, {band: time_peer(openvdb_with(HALF_WIDTH), inputs, BAND_SIZE, runs),
                         dense: time_peer(libigl(voxelizer.work), inputs, DENSE_SIZE, runs)})
