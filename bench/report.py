"""Prints results as Markdown."""

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path

import batches
import colours
import fields
import formats
from arrays import Timing
from frames import HEIGHT, WIDTH, Frames
from loading import Load
from measure import Measurement, NoResult
from ours import STAGES, Run
from peers import MOST_RUNS, OPENVDB, SLOW_SECONDS, Peer
from points import COUNT, Cloud
from scaling import COMPARED_SIZE, DENSE_SIZE, SCENE_RUNS_FACTOR, Scaling
from shapes import OPTIONS, PLAIN, SIZE, Shapes


@dataclass(frozen=True)
class Result:
    workload: str
    best: dict[str, Run | NoResult]  # by device
    cold: dict[str, Run | NoResult]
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
    return [*(f"{seconds:.3f}" for seconds in [run.process.seconds, *run.stage_seconds.values()]),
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


def peer_cells(result: Result) -> list[str]:
    ours = [cell for run in result.best.values()
            for cell in (cost(run), times_faster(run, result.peers[OPENVDB.name]))]
    return ours + [cost(peer) for peer in result.peers.values()]


def print_report(results: list[Result], devices: list[str], peers: list[Peer], runs: int) -> None:
    names = sorted({run.device for result in results for run in result.best.values() if isinstance(run, Run)})
    print(f"CPU: {cpu_model()}, {len(os.sched_getaffinity(0))} cores.",
          *(f"Device: {name}." for name in names))
    columns = ["Whole process", *(stage.capitalize() for stage in STAGES), "Peak MiB", "Triangles", "Voxels"]
    for device in devices:
        print_table(f"Stages on {device}",
                    f"Seconds, best of {runs} after a warm-up run. Total is the command's own figure.",
                    columns, {result.workload: stage_cells(result.best[device]) for result in results})
        print_table(f"First run on {device}", "Seconds, one run with an empty Mesa shader cache.", columns,
                    {result.workload: stage_cells(result.cold[device])
                     for result in results if device in result.cold})
    if not peers or not results:
        return
    print_table("Peers", f"Whole process and peak memory. A peer's time is the best of {min(runs, MOST_RUNS)}"
                f", or its first if that takes over {SLOW_SECONDS} s.",
                [*(column for device in devices for column in (device, "Times faster than OpenVDB")),
                 *(peer.name for peer in peers)],
                {result.workload: peer_cells(result) for result in results})
    print("", *(f"- {peer.name}: {peer.result}." for peer in peers), sep="\n")


def per_voxel(run: Run, yardstick: Run) -> list[str]:
    own, other = (1e9 * each.seconds_after_load / each.voxels for each in (run, yardstick))
    return [f"{run.voxels:,}", f"{own:.1f}", f"{own / other:.2f}", f"{run.process.peak_mib:.0f}"]


def per_triangle(run: Run, yardstick: Run) -> list[str]:
    def cells(seconds: float, other_seconds: float) -> list[str]:
        own = 1e9 * seconds / run.triangles
        return [f"{own:.0f}", f"{own / (1e9 * other_seconds / yardstick.triangles):.2f}"]

    return [f"{run.triangles:,}", *cells(run.process.seconds, yardstick.process.seconds),
            *cells(run.seconds_after_load, yardstick.seconds_after_load), f"{run.process.peak_mib:.0f}"]


def print_scaling(scaling: Scaling, runs: int, plot: Path) -> None:
    bunny = scaling.by_size[COMPARED_SIZE]
    columns = ["Voxels", "ns a voxel", f"Against the bunny at {COMPARED_SIZE}", "Peak MiB"]
    print_table("Size", f"On the CPU, best of {runs}. Nanoseconds leave loading aside. The floor is the time "
                f"only to write as many bytes. See {plot}.",
                [*columns, "File MB", "Whole process, s", "Floor, s"],
                {f"bunny-{size}": [*per_voxel(run, bunny), f"{run.file_bytes / 1e6:.1f}",
                                   f"{run.process.seconds:.3f}", f"{scaling.floor_seconds[size]:.4f}"]
                 for size, run in scaling.by_size.items()})
    print_table(f"Scenes at {COMPARED_SIZE}", f"Likewise, best of {SCENE_RUNS_FACTOR * runs}.", columns,
                {name: per_voxel(run, scaling.by_scene["bunny"]) for name, run in scaling.by_scene.items()})
    first = next(iter(scaling.by_density.values()))
    print_table(f"Triangles at {DENSE_SIZE}", f"On the CPU, best of {runs}.",
                ["Triangles", "ns each, whole process", "Against the first", "ns each, loading aside",
                 "Against the first", "Peak MiB"],
                {name: per_triangle(run, first) for name, run in scaling.by_density.items()})


def against(run: Run, plain: Run, digits: int = 1) -> str:
    """The ratio of the whole processes' times, and in brackets that with loading aside."""
    return (f"{run.process.seconds / plain.process.seconds:.{digits}f} "
            f"({run.seconds_after_load / plain.seconds_after_load:.{digits}f})")


def print_colours(coloured: colours.Colours, runs: int) -> None:
    pairs = [(colours.SEEN, colours.MEAN), (colours.DOMINANT, colours.MEAN),
             (colours.ALL_CHANNELS, colours.NO_CHANNELS)]
    print_table("Colour modes and channels", f"On the CPU, best of {runs}, taking turns. Ratios of the whole "
                "process's time, and in brackets with loading aside. The modes write an .svo, and the last "
                "column's two jobs an .svoz.", ["Mean, s", *(f"{one} / {other}" for one, other in pairs)],
                {name: [f"{own[colours.MEAN].process.seconds:.3f}",
                        *(against(own[one], own[other], 2) for one, other in pairs)]
                 for name, own in coloured.items()})


def print_shapes(shapes: Shapes, runs: int) -> None:
    print_table(f"Shapes at {SIZE}", f"On the CPU, best of {runs}, taking turns. The whole process's time "
                "against the plain surface's, and in brackets the same with loading aside.",
                ["Surface, s", *OPTIONS],
                {name: [f"{own[PLAIN].process.seconds:.3f}",
                        *(against(own[o], own[PLAIN]) if o in own else "empty" for o in OPTIONS)]
                 for name, own in shapes.items()})
    print_table("Their files", "Megabytes, and the process's peak memory in MiB.", ["Surface", *OPTIONS],
                {name: [f"{own[o].file_bytes / 1e6:.2f}, {own[o].process.peak_mib:.0f}"
                        if o in own else "empty" for o in [PLAIN, *OPTIONS]]
                 for name, own in shapes.items()})


def print_fields(timed: fields.Fields, runs: int) -> None:
    print_table("Distance and coverage", f"On the CPU, best of {runs}, taking turns.",
                ["Whole process", "Voxels", "File MB", "Peer", "Times faster"],
                {name: [cost(run), f"{run.voxels:,}", f"{run.file_bytes / 1e6:.1f}",
                        *([f"{peer[0]}: {cost(peer[1])}", times_faster(run, peer[1])]
                          if (peer := timed.peers.get(name)) else [])]
                 for name, run in timed.ours.items()})


def print_formats(written: formats.Formats, runs: int) -> None:
    print_table(f"Formats at {formats.SIZE}", f"The bunny on the CPU, best of {runs}, taking turns. "
                f"{OPENVDB.name}: {cost(written.peer)}.",
                ["Whole process", "Times faster than OpenVDB", "File MB"],
                {name: [cost(run), times_faster(run, written.peer), f"{run.file_bytes / 1e6:.2f}"]
                 for name, run in written.by_extension.items()})
    print_table(".svoz", f"Likewise, at {formats.SIZE} unless it says otherwise.",
                ["Whole process", "Voxels", "File MB", "Bits a voxel"],
                {name: [cost(run), f"{run.voxels:,}", f"{run.file_bytes / 1e6:.2f}",
                        f"{8 * run.file_bytes / run.voxels:.3f}"]
                 for name, run in written.compressed.items()})


def print_batches(batched: batches.Batches, runs: int) -> None:
    def cells(own: batches.Large, single: batches.Large) -> list[str]:
        each = single.process.seconds / single.all_voxels
        return [
            cost(own.process), f"{own.finest_voxels:,}", f"{own.all_voxels:,}", f"{own.file_bytes / 1e6:.0f}",
            *(f"{own.process.seconds / voxels / each:.2f}" for voxels in (own.all_voxels, own.finest_voxels))
        ]

    batch = batched.folder[batches.BATCH]
    print_table(f"{batches.MODEL_COUNT:,} models to .binvox at {batches.HEIGHT}",
                f"On the CPU, best of {runs}, taking turns.", ["Whole run", "Against the batch"], {
                    name: [cost(run), f"{run.seconds / batch.seconds:.1f}"]
                    for name, run in batched.folder.items()
                })
    print_table("A billion voxels", "Likewise, best of at most 2. Costs are against the single file's.",
                ["Whole process", "Finest voxels", "All voxels", "MB", "Cost a voxel", "Cost a finest voxel"],
                {f"{model}, {kind}": cells(own, pair[batches.ONE_FILE])
                 for model, pair in batched.large.items() for kind, own in pair.items()})


def print_loading(loads: list[list[Load]], runs: int) -> None:
    rows = {load.route: [f"{load.seconds:.4f}", f"{own[0].seconds / load.seconds:.1f}",
                         f"{load.peak_mib:.0f}", f"{load.peak_mib / own[0].peak_mib:.2f}"]
            for own in loads for load in own}
    print_table("Loading", f"The call alone, best of {runs}, and its process's peak memory. The OBJ and the "
                "baked scenes are the dense bunny.",
                ["Seconds", "Times faster than Assimp", "Peak MiB", "Share of Assimp's"], rows)


def print_points(clouds: dict[str, Cloud], runs: int) -> None:
    rows = {name: [f"{own.voxels:,}", cost(own.ours), cost(own.peer),
                   "" if isinstance(own.peer, NoResult) else f"{own.peer.seconds / own.ours.seconds:.1f}"]
            for name, own in clouds.items()}
    print_table("Point clouds", f"{COUNT:,} coloured points in no order. Ours is the whole process, with its "
                f".svo written, best of {runs}. Open3D's is one run of read_point_cloud and of the faster of "
                "VoxelGrid.create_from_point_cloud and voxel_down_sample, without its start or any output.",
                ["Voxels", "voxelizer", "Open3D", "Times faster"], rows)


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


def print_arrays(timings: list[Timing], runs: int) -> None:
    print_table("Python, from arrays to arrays", f"In one process, best of {runs}; a slow peer runs once.",
                ["Call", "Cells filled or inside", "Peer", "Its cells", "Times faster"],
                {timed.name: [f"{timed.seconds * 1000:.2f} ms", f"{timed.cells:,}",
                              *([f"{timed.peer}: {timed.peer_seconds:.2f} s", f"{timed.peer_cells:,}",
                                 f"{timed.peer_seconds / timed.seconds:.0f}"] if timed.peer else [])]
                 for timed in timings})
