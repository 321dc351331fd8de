/* The options that a grid is fitted by. vxl_grid_fit() itself is public. */
#pragma once

#include <voxelizer/voxels.h>

/* Copies and checks the caller's options. */
vxl_status vxl_grid_options_read(vxl_context *context, const vxl_grid_options *theirs,
                                 vxl_grid_options *ours);
double vxl_metres_in_units(double metres, double metres_per_unit);
