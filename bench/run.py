"""Times voxelizer and its peers, how it scales, solids, formats, batches, loading and the viewer."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import batches
import formats
import frames
import loading
import scaling
import shapes
from measure import GNU_TIME, NoResult
from models import BUNNY
from ours import Voxelizer
from peers import PEERS, Peer
from plot import plot_scaling
from report import (Result, print_batches, print_formats, print_frames, print_loading, print_report,
                    print_scaling, print_shapes)
from workloads import MODEL_FILE, WORKLOADS, Workload, prepare

BUILD = Path(__file__).resolve().parent.parent / "build"
Outcome = TypeVar("Outcome")


def parse_arguments() -> argparse.Namespace:
    names = [*(workload.name for workload in WORKLOADS), scaling.NAME, shapes.NAME, formats.NAME,
             batches.NAME, loading.NAME, frames.NAME]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--voxelizer", type=Path, default=BUILD / "bin/voxelizer", metavar="PROGRAM",
                        help="the command to time (default: build/bin/voxelizer)")
    parser.add_argument("--device", action="append",
                        help="where the workloads run; may be repeated (default: cpu and gpu)")
    parser.add_argument("--model", action="append", type=Path, default=[], metavar="FILE",
                        help=f"one more model for {scaling.NAME}, {shapes.NAME} and {formats.NAME}; "
                        "may be repeated")
    parser.add_argument("--runs", type=int, default=5, metavar="N", help="timed runs (default: 5)")
    parser.add_argument("--only", action="append", choices=names, metavar="NAME",
                        help=f"a workload to run; may be repeated: {', '.join(names)}")
    parser.add_argument("--no-peers", action="store_true", help="time voxelizer alone")
    parser.add_argument("--work", type=Path, default=BUILD / "bench", metavar="DIR",
                        help="where models are cached and outputs written (default: build/bench)")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def attempt(label: str, job: Callable[[], Outcome]) -> Outcome | NoResult:
    print(f"  {label}", file=sys.stderr)
    try:
        return job()
    except NoResult as failure:
        print(f"    {failure}\n{failure.detail}".rstrip(), file=sys.stderr)
        return failure


def time_workload(workload: Workload, voxelizer: Voxelizer, devices: list[str], peers: list[Peer],
                  runs: int) -> Result:
    print(workload.name, file=sys.stderr)
    inputs = prepare(workload, voxelizer.work)
    model = inputs / MODEL_FILE
    best = {device: attempt(f"voxelizer on {device}",
                            lambda: voxelizer.best_run(model, workload.size, device, runs))
            for device in devices}
    # After the warm runs, so that the shader cache is the only cold one.
    cold = {device: attempt("with an empty shader cache",
                            lambda: voxelizer.run_model(model, workload.size, device, cold=True))
            for device in devices if workload.time_cold_start and device.startswith("gpu")}
    return Result(workload.name, best, cold,
                  {peer.name: attempt(peer.name, lambda: peer.best_run(workload, inputs, runs))
                   for peer in peers})


def main() -> int:
    arguments = parse_arguments()
    for path, remedy in [(arguments.voxelizer, "build it, or pass --voxelizer"),
                         (BUNNY, "install glmark2-data"), (GNU_TIME, "install GNU time")]:
        if not os.path.isfile(path):
            sys.exit(f"{path} is missing: {remedy}")
    voxelizer = Voxelizer(arguments.voxelizer.resolve(), arguments.work.resolve())
    devices = arguments.device or ["cpu", "gpu"]
    peers = [] if arguments.no_peers else PEERS
    results = [time_workload(workload, voxelizer, devices, peers, arguments.runs)
               for workload in WORKLOADS if not arguments.only or workload.name in arguments.only]
    print_report(results, devices, peers, arguments.runs)
    failed = any(isinstance(run, NoResult)
                 for result in results for run in (*result.best.values(), *result.cold.values()))
    if not arguments.only or scaling.NAME in arguments.only:
        scaled = attempt("scaling", lambda: scaling.time_scaling(voxelizer, arguments.model, arguments.runs))
        if isinstance(scaled, NoResult):
            return 1
        plot_scaling(scaled, voxelizer.work / "scaling.png")
        print_scaling(scaled, arguments.runs, voxelizer.work / "scaling.png")
    if not arguments.only or shapes.NAME in arguments.only:
        shaped = attempt("shapes", lambda: shapes.time_shapes(voxelizer, arguments.model, arguments.runs))
        if isinstance(shaped, NoResult):
            return 1
        print_shapes(shaped, arguments.runs)
    if not arguments.only or formats.NAME in arguments.only:
        written = attempt("formats", lambda: formats.time_formats(voxelizer, arguments.model, bool(peers),
                                                                  arguments.runs))
        if isinstance(written, NoResult):
            return 1
        print_formats(written, arguments.runs)
    if not arguments.only or batches.NAME in arguments.only:
        batched = attempt("batches", lambda: batches.time_batches(voxelizer, arguments.runs))
        if isinstance(batched, NoResult):
            return 1
        print_batches(batched, arguments.runs)
    if not arguments.only or loading.NAME in arguments.only:
        loads = attempt("loading", lambda: loading.time_loading(voxelizer, arguments.runs))
        if isinstance(loads, NoResult):
            return 1
        print_loading(loads, arguments.runs)
    if not arguments.only or frames.NAME in arguments.only:
        drawn = attempt("the viewer's frames", lambda: frames.time_frames(voxelizer, arguments.runs))
        if isinstance(drawn, NoResult):
            return 1
        print_frames(drawn, arguments.runs)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
