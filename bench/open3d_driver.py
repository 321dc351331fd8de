"""The process that is timed as Open3D: open3d_driver.py CLOUD SIZE. It prints the seconds of each call."""

import json
import sys
import time

import open3d


def main(path: str, size: str) -> None:
    start = time.perf_counter()
    cloud = open3d.io.read_point_cloud(path)
    seconds = {"read": time.perf_counter() - start}
    voxel_size = max(cloud.get_max_bound() - cloud.get_min_bound()) / int(size)
    for name, call in [("VoxelGrid", open3d.geometry.VoxelGrid.create_from_point_cloud),
                       ("voxel_down_sample", open3d.geometry.PointCloud.voxel_down_sample)]:
        start = time.perf_counter()
        result = call(cloud, voxel_size)
        seconds[name] = time.perf_counter() - start
        del result
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
