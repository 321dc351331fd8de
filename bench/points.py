"""Times a cloud of ten million coloured points in each kind of file, beside Open3D."""

import importlib.util
import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from measure import Measurement, NoResult, measure_process
from ours import Voxelizer

NAME = "points"
COUNT = 10_000_000
SLICE = 100_000
DRIVER = Path(__file__).with_name("open3d_driver.py")
HEADERS = {
    ".ply": f"ply\nformat binary_little_endian 1.0\nelement vertex {COUNT}\n"
            + "".join(f"property float {axis}\n" for axis in "xyz")
            + "".join(f"property uchar {part}\n" for part in ("red", "green", "blue")) + "end_header\n",
    ".pcd": f"VERSION 0.7\nFIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F U\nCOUNT 1 1 1 1\nWIDTH {COUNT}\n"
            f"HEIGHT 1\nPOINTS {COUNT}\nDATA binary\n",
    ".pts": f"{COUNT}\n"}
CASES = {".ply": [256, 1024], ".pcd": [256], ".pts": [256]}  # cells along the longest side


@dataclass(frozen=True)
class Cloud:
    voxels: int
    ours: Measurement
    peer: Measurement | NoResult  # its seconds are those of reading and of the faster call alone


def records(extension: str, places: NDArray[np.float32], colours: NDArray[np.uint8]) -> bytes:
    if extension == ".pts":
        values = np.hstack([places, colours]).ravel().tolist()
        return ("%.6f %.6f %.6f 0 %d %d %d\n" * len(places) % tuple(values)).encode()
    packed = colours if extension == ".ply" else np.hstack([colours[:, ::-1], 0 * colours[:, :1]])
    return np.hstack([places.view(np.uint8), packed]).tobytes()


def write_torus(path: Path) -> None:
    """The points are in no order, which is the slowest case."""
    chance = np.random.default_rng(1)
    with path.open("wb") as file:
        file.write(HEADERS[path.suffix].encode())
        for _ in range(COUNT // SLICE):
            around, across = chance.uniform(0, 2 * np.pi, (2, SLICE))
            radius = 1 + 0.4 * np.cos(across)
            places = np.stack([radius * np.cos(around), 0.4 * np.sin(across), radius * np.sin(around)], 1)
            colours = 128 + 80 * places + chance.uniform(-10, 10, places.shape)
            file.write(records(path.suffix, places.astype(np.float32), colours.astype(np.uint8)))


def time_open3d(cloud: Path, size: int) -> Measurement | NoResult:
    if not importlib.util.find_spec("open3d"):
        return NoResult("not installed (python3-open3d)")
    process = measure_process([sys.executable, str(DRIVER), str(cloud), str(size)], cloud.parent, {})
    seconds = json.loads(process.stdout.splitlines()[-1])
    return Measurement(seconds.pop("read") + min(seconds.values()), process.peak_mib, process.stdout)


def time_points(voxelizer: Voxelizer, with_peer: bool, runs: int) -> dict[str, Cloud]:
    results = {}
    voxelizer.work.mkdir(parents=True, exist_ok=True)
    for extension, sizes in CASES.items():
        with tempfile.TemporaryDirectory(dir=voxelizer.work) as name:
            cloud = Path(name, "cloud" + extension)
            write_torus(cloud)
            for size in sizes:
                command = [str(voxelizer.program), str(cloud), str(size), "out.svo", "--fit", "longest",
                           "--json"]
                best = min((measure_process(command, cloud.parent, {}) for _ in range(runs)),
                           key=lambda run: run.seconds)
                results[f"{extension} at {size}"] = Cloud(
                    json.loads(best.stdout)["voxels"], best,
                    time_open3d(cloud, size) if with_peer else NoResult("not run"))
    return results
