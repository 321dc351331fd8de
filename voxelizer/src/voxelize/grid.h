/* The options that a grid is fitted by. vxl_grid_fit() itself is public. */
#pragma once

#include <voxelizer/voxels.h>

/* Copies and checks the caller's options. */
vxl_status vxl_grid_options_read(vxl_context *context, const vxl_grid_options *theirs,
                                 vxl_grid_options *ours);
double vxl_metres_in_units(double metres, double metres_per_unit);

/* A job's options, with the padding that its distance band gives it by default. Both must be checked. */
vxl_grid_options vxl_padded_for_band(vxl_grid_options options, const vxl_shape_options *shape);
