"""Prints results as Markdown."""

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path

from frames import HEIGHT, WIDTH, Frames
from loading import Load
from measure import Measurement, NoResult
from ours import STAGES, Run
from peers import MOST_RUNS, OPENVDB, SLOW_SECONDS, Peer


@dataclass(frozen=True)
class Result:
    workload: str
    best: Run | NoResult
    cold: Run | NoResult | None
    peers: dict[str, Measurement | NoResult]


def cpu_model() -> str:
    match = re.search(r"^model name\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return match[1] if match else platform.machine()


def cost(outcome: Run | Measurement | NoResult) -> str:
    if isinstance(outcome, NoResult):
        return str(outcome)
    process = outcome.process if isinstance(outcome, Run) else outcome
    return f"{process.seconds:.3f} s, {process.peak_mib:.0f} MiB"


def stage_cells(run: Run | NoResult) -> list[str]:
    if isinstance(run, NoResult):
        return [str(run)]
    return [*(f"{seconds:.3f}" for seconds in [run.process.seconds, *run.stage_seconds]),
            f"{run.process.peak_mib:.0f}", f"{run.triangles:,}", f"{run.voxels:,}"]


def times_faster(run: Run | NoResult, peer: Measurement | NoResult) -> str:
    if isinstance(run, NoResult) or isinstance(peer, NoResult):
        return ""
    return f"{peer.seconds / run.process.seconds:.1f}"


def print_table(title: str, caption: str, columns: list[str], rows: dict[str, list[str]]) -> None:
    if not rows:
        return
    print(f"\n## {title}\n\n{caption}\n")
    for name, cells in [("Workload", columns), ("---", ["--:"] * len(columns)), *rows.items()]:
        print("|", " | ".join([name, *cells] + [""] * (len(columns) - len(cells))), "|")


def print_report(results: list[Result], peers: list[Peer], runs: int) -> None:
    devices = sorted({result.best.device for result in results if isinstance(result.best, Run)})
    print(f"CPU: {cpu_model()}, {len(os.sched_getaffinity(0))} cores.",
          *(f"Device: {device}." for device in devices))
    columns = ["Whole process", *(stage.capitalize() for stage in STAGES), "Peak MiB", "Triangles", "Voxels"]
    print_table("Stages", f"Seconds, best of {runs} after a warm-up run. Total is the command's own figure.",
                columns, {result.workload: stage_cells(result.best) for result in results})
    print_table("First run", "Seconds, one run with an empty Mesa shader cache.", columns,
                {result.workload: stage_cells(result.cold) for result in results if result.cold})
    if not peers or not results:
        return
    print_table("Peers", f"Whole process and peak memory. A peer's time is the best of {min(runs, MOST_RUNS)}"
                f", or its first if that takes over {SLOW_SECONDS} s.",
                ["voxelizer", "Times faster than OpenVDB", *(peer.name for peer in peers)],
                {result.workload: [cost(result.best), times_faster(result.best, result.peers[OPENVDB.name]),
                                   *(cost(result.peers[peer.name]) for peer in peers)] for result in results})
    print("", *(f"- {peer.name}: {peer.result}." for peer in peers), sep="\n")


def print_loading(loads: list[Load], runs: int) -> None:
    assimp = loads[0]
    rows = {load.route: [f"{load.seconds:.4f}", f"{assimp.seconds / load.seconds:.1f}",
                         f"{load.peak_mib:.0f}", f"{load.peak_mib / assimp.peak_mib:.2f}"] for load in loads}
    print_table("Loading", f"The dense bunny: the call alone, best of {runs}, and its process's peak memory.",
                ["Seconds", "Times faster than Assimp", "Peak MiB", "Share of Assimp's"], rows)


def print_frames(drawn: Frames, runs: int) -> None:
    def cells(seconds: float, smallest: float) -> list[str]:
        return [f"{1000 * seconds:.1f}", f"{seconds / smallest:.2f}", f"{WIDTH * HEIGHT / seconds / 1e6:.1f}"]

    first = drawn.by_size[0]
    print_table("Frames", f"{WIDTH}x{HEIGHT} on {drawn.device}: the mean over an orbit, best of {runs}. "
                "Rays are counted as one for each pixel, background included and shadow rays not.",
                [f"{kind} {column}" for kind in ("Lit", "Flat")
                 for column in ("ms", f"/ {first.size}", "million rays/s")],
                {f"bunny-{frame.size}": cells(frame.lit_seconds, first.lit_seconds)
                 + cells(frame.flat_seconds, first.flat_seconds) for frame in drawn.by_size})
