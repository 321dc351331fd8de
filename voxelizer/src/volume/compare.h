/* Comparing two volumes' cells, colours and shading channels. */
#pragma once

#include "volume/volume.h"

/* Compares two volumes, pulling each once, and fills in the caller's struct. Both must know their voxels and
 * blocks, and their chunks must be single leaves or no larger than the standard size. */
vxl_status vxl_compare_volumes(vxl_context *context, vxl_volume *a, vxl_volume *b,
                               vxl_comparison *comparison);
