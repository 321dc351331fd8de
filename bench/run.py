"""Times voxelizer and its peers on the same work, loading, and the viewer's frames. Prints Markdown."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import frames
import loading
from measure import GNU_TIME, NoResult
from models import BUNNY
from ours import Voxelizer
from peers import PEERS, Peer
from report import Result, print_frames, print_loading, print_report
from workloads import WORKLOADS, Workload, prepare

BUILD = Path(__file__).resolve().parent.parent / "build"
Outcome = TypeVar("Outcome")


def parse_arguments() -> argparse.Namespace:
    names = [workload.name for workload in WORKLOADS] + [loading.NAME, frames.NAME]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--voxelizer", type=Path, default=BUILD / "bin/voxelizer", metavar="PROGRAM",
                        help="the command to time (default: build/bin/voxelizer)")
    parser.add_argument("--device", default="gpu", help="passed to voxelizer (default: gpu)")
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


def time_workload(workload: Workload, voxelizer: Voxelizer, peers: list[Peer], runs: int) -> Result:
    print(workload.name, file=sys.stderr)
    inputs = prepare(workload, voxelizer.work)
    best = attempt("voxelizer", lambda: voxelizer.best_run(workload, inputs, runs))
    # After the warm runs, so that the shader cache is the only cold one.
    cold = (attempt("voxelizer, empty shader cache", lambda: voxelizer.cold_run(workload, inputs))
            if workload.time_cold_start else None)
    return Result(workload.name, best, cold,
                  {peer.name: attempt(peer.name, lambda: peer.best_run(workload, inputs, runs))
                   for peer in peers})


def main() -> int:
    arguments = parse_arguments()
    for path, remedy in [(arguments.voxelizer, "build it, or pass --voxelizer"),
                         (BUNNY, "install glmark2-data"), (GNU_TIME, "install GNU time")]:
        if not os.path.isfile(path):
            sys.exit(f"{path} is missing: {remedy}")
    voxelizer = Voxelizer(arguments.voxelizer.resolve(), arguments.device, arguments.work.resolve())
    peers = [] if arguments.no_peers else PEERS
    results = [time_workload(workload, voxelizer, peers, arguments.runs)
               for workload in WORKLOADS if not arguments.only or workload.name in arguments.only]
    print_report(results, peers, arguments.runs)
    failed = any(isinstance(run, NoResult) for result in results for run in (result.best, result.cold))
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
