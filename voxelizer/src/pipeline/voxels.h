/* Voxel lists in host memory. */
#pragma once

#include "pipeline/backend.h"

#include <voxelizer/voxels.h>

/* The back end may still be starting. */
vxl_status vxl_voxels_collect(vxl_context *context, vxl_backend *backend, const vxl_scene *scene,
                              const vxl_grid *grid, vxl_voxels **voxels);
vxl_status vxl_voxels_build(vxl_context *context, vxl_backend *backend, const vxl_voxels *voxels,
                            vxl_octree **octree);
