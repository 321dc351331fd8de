/* The voxels of a scene's point clouds, as a volume. */
#pragma once

#include "voxelize/placement.h"

/* The points are read when the volume is first pulled. The time spent is added to `*seconds`. `*volume` is
 * NULL if this fails; otherwise call its `close`. */
vxl_status vxl_points_begin(vxl_context *context, const vxl_voxel_spec *spec, double *seconds,
                            vxl_volume **volume);
