/* Whether floats are fine enough for a grid. */
#pragma once

#include "voxelize/placement.h"

/* Warns if the scene's floats are coarse for the cells. Refuses if loading rounded the file's numbers to
 * floats that step by over half a cell, on triangles that reach the grid. */
vxl_status vxl_check_precision(vxl_context *context, const vxl_placement *placement);
