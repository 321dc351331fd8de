/* Voxel lists in host memory. */
#pragma once

#include "voxelize/backend.h"

#include <voxelizer/voxels.h>

/* The back end may still be starting. */
vxl_status vxl_voxels_collect(vxl_context *context, vxl_backend *backend, const vxl_subject *subject,
                              vxl_voxels **voxels);
/* For a result with coarse leaves. Takes the octree, even if it fails. */
vxl_status vxl_voxels_of_octree(vxl_context *context, vxl_octree *octree, vxl_voxels **voxels);
vxl_status vxl_voxels_build(vxl_context *context, vxl_backend *backend, const vxl_voxels *voxels,
                            vxl_octree **octree);
