/* Voxelizing to a volume in memory. */
#pragma once

#include "voxelize/placement.h"

/* Runs on the context's device. */
vxl_status vxl_voxelize_in_memory(vxl_context *context, const vxl_voxel_spec *spec, vxl_voxels **voxels);
