/* The unit of a tileset's lengths. */
#pragma once

#include <voxelizer/context.h>

/* In metres, as its first tile of voxels states it. 0 if that states none or cannot be read. */
double tileset_unit(vxl_context *context, const char *path);
