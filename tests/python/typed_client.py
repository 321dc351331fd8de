"""mypy checks this against the installed package. An `ignore` that is not needed is an error too."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import voxelizer

scene = voxelizer.Scene(Path("model.glb"), ids="object", allow_dir=["textures"])
volume: voxelizer.Volume = voxelizer.voxelize(scene, 64, cube=True, solid="centres", channels=["normal"])
coords: NDArray[np.int32] = (volume | scene.voxelize(voxel_size="5cm")).dilate(2, threads=1).coords
filled: NDArray[np.bool_] = volume.dense()
distances: NDArray[np.float64] = volume.raycast([0, 0, 0], np.eye(3)).distance
volume.save("out.vox", palette=Path("palette.png"), progress=lambda stage, fraction: print(stage, fraction))

voxelizer.voxelize(scene, 64, soild=True)  # type: ignore[call-arg]
voxelizer.voxelize(scene, 64, colour="brightest")  # type: ignore[arg-type]
volume.save("out.svo", dag="yes")  # type: ignore[arg-type]
text: str = volume.voxel_size  # type: ignore[assignment]
