/* A lower bound on an octree's size, to refuse a hopeless job at once. */
#pragma once

#include "voxelize/placement.h"

/* Whether the triangles' area proves that the octree is larger than `bytes`. */
vxl_status vxl_area_proves_larger(vxl_context *context, const vxl_placement *placement, uint64_t bytes,
                                  bool *proven);
