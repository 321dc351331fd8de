"""Times voxelizer beside its peers, and then each of its features."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import arrays
import batches
import colours
import fields
import formats
import frames
import loading
import points
import scaling
import shapes
from measure import GNU_TIME, NoResult
from models import BUNNY
from ours import Voxelizer
from peers import PEERS, Peer
from plot import plot_scaling
from report import (Result, print_arrays, print_batches, print_colours, print_fields, print_formats,
                    print_frames, print_loading, print_points, print_report, print_scaling, print_shapes)
from workloads import MODEL_FILE, WORKLOADS, Workload, prepare

BUILD = Path(__file__).resolve().parent.parent / "build"
Outcome = TypeVar("Outcome")


def parse_arguments() -> argparse.Namespace:
    names = [*(workload.name for workload in WORKLOADS), scaling.NAME, shapes.NAME, colours.NAME,
             fields.NAME, formats.NAME, batches.NAME, loading.NAME, points.NAME, frames.NAME, arrays.NAME]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--voxelizer", type=Path, default=BUILD / "bin/voxelizer", metavar="PROGRAM",
                        help="the command to time (default: build/bin/voxelizer)")
    parser.add_argument("--device", action="append",
                        help="where the workloads run; may be repeated (default: cpu and gpu)")
    parser.add_argument("--model", action="append", type=Path, default=[], metavar="FILE",
                        help=f"one more model for {scaling.NAME}, {shapes.NAME}, {colours.NAME}, "
                        f"{fields.NAME}, {formats.NAME} and {arrays.NAME}; may be repeated")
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
    own, runs = arguments.model, arguments.runs

    def report_scaling() -> None:
        scaled = scaling.time_scaling(voxelizer, own, runs)
        plot_scaling(scaled, voxelizer.work / "scaling.png")
        print_scaling(scaled, runs, voxelizer.work / "scaling.png")

    sections: dict[str, Callable[[], None]] = {
        scaling.NAME: report_scaling,
        shapes.NAME: lambda: print_shapes(shapes.time_shapes(voxelizer, own, runs), runs),
        colours.NAME: lambda: print_colours(colours.time_colours(voxelizer, own, runs), runs),
        fields.NAME: lambda: print_fields(fields.time_fields(voxelizer, own, bool(peers), runs), runs),
        formats.NAME: lambda: print_formats(formats.time_formats(voxelizer, own, bool(peers), runs), runs),
        batches.NAME: lambda: print_batches(batches.time_batches(voxelizer, runs), runs),
        loading.NAME: lambda: print_loading(loading.time_loading(voxelizer, runs), runs),
        points.NAME: lambda: print_points(points.time_points(voxelizer, bool(peers), runs), runs),
        frames.NAME: lambda: print_frames(frames.time_frames(voxelizer, runs), runs),
        arrays.NAME: lambda: print_arrays(arrays.time_arrays(voxelizer.work, own, bool(peers), runs), runs)}
    for name, report in sections.items():
        if (not arguments.only or name in arguments.only) and isinstance(attempt(name, report), NoResult):
            return 1
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
