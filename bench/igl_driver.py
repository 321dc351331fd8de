"""The process that is timed as libigl: igl_driver.py ARRAYS.npz SIZE OUT.npy"""

import sys
from typing import Any

import igl
import numpy as np


def signed_distances(points: Any, triangles: Any, side: int) -> Any:
    """At the centres of the cells of a cube around the mesh."""
    steps = ((np.arange(side) + 0.5) / side - 0.5) * np.ptp(points, axis=0).max()
    centres = np.stack(np.meshgrid(steps, steps, steps, indexing="ij"), axis=-1).reshape(-1, 3)
    centres += (points.min(axis=0) + points.max(axis=0)) / 2
    distances = igl.signed_distance(centres, points, triangles,
                                    sign_type=igl.SIGNED_DISTANCE_TYPE_FAST_WINDING_NUMBER)[0]
    return distances.astype(np.float32).reshape(side, side, side)


def main(arrays_file: str, size: str, output: str) -> None:
    arrays = np.load(arrays_file)
    points, triangles = arrays["points"].astype(np.float64), arrays["triangles"].astype(np.int64)
    np.save(output, signed_distances(points, triangles, int(size)))


if __name__ == "__main__":
    main(*sys.argv[1:])
