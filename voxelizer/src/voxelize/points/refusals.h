/* What makes no sense for points. */
#pragma once

#include "voxelize/placement.h"

/* Refuses what a spec asks for that points do not have, and names the way out. */
vxl_status vxl_check_points(vxl_context *context, const vxl_voxel_spec *spec);
