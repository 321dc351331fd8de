/* Patrick Min's binvox: a text header, then runs of empty and filled cells in a cube, with x slowest and y
 * fastest. */
#pragma once

#include "formats/formats.h"

/* Readers make a dense array of it, and even its empty cells then take half a gigabyte in the file. */
enum { VXL_MOST_BINVOX_SIDE = 4096 };

vxl_status vxl_read_binvox(vxl_context *context, const vxl_input *input, vxl_octree **octree);
