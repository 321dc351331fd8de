"""The process that is timed as OpenVDB: openvdb_driver.py ARRAYS.npz SIZE HALF_WIDTH OUT.vdb"""

import sys

import numpy as np

try:
    import pyopenvdb as vdb
except ModuleNotFoundError:
    import openvdb as vdb  # its name in later releases


def main(arrays_file: str, size: str, half_width: str, output: str) -> None:
    arrays = np.load(arrays_file)
    points = arrays["points"]
    transform = vdb.createLinearTransform(voxelSize=float(np.ptp(points, axis=0).max()) / int(size))
    grid = vdb.FloatGrid.createLevelSetFromPolygons(points, triangles=arrays["triangles"],
                                                    transform=transform, halfWidth=float(half_width))
    vdb.write(output, grids=[grid])


if __name__ == "__main__":
    main(*sys.argv[1:])
