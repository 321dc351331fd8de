"""Plots time and memory against the voxel count."""

from pathlib import Path

from matplotlib.figure import Figure

from scaling import Scaling


def plot_scaling(scaling: Scaling, path: Path) -> None:
    runs = scaling.by_size.values()
    voxels = [run.voxels for run in runs]
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    time, memory = figure.subplots(1, 2)
    time.loglog(voxels, [run.process.seconds for run in runs], "o-", label="whole process")
    time.loglog(voxels, list(scaling.floor_seconds.values()), "o--", color="grey", label="writing alone")
    time.set_ylabel("seconds")
    memory.loglog(voxels, [run.process.peak_mib for run in runs], "o-", label="peak memory")
    memory.loglog(voxels, [run.file_bytes / 2**20 for run in runs], "o--", color="grey", label="the file")
    memory.set_ylabel("MiB")
    for axes in (time, memory):
        axes.set_xlabel(f"voxels of the bunny, from {min(scaling.by_size)} to {max(scaling.by_size)} cells")
        axes.grid(alpha=0.3)
        axes.legend()
    figure.savefig(path, dpi=100)
