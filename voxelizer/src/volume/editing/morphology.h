/* Dilation and erosion. Each call replaces `*operand` with its result, and it must be freed even after a
 * failure. */
#pragma once

#include "volume/editing/operand.h"

/* Adds, or removes, what lies within that many steps through faces of a voxel, or of an empty cell. Cells
 * beyond the grid are empty, and dilation extends the grid as far as it must. */
vxl_status vxl_dilate(const vxl_editing *editing, uint32_t cells, vxl_operand **operand);
vxl_status vxl_erode(const vxl_editing *editing, uint32_t cells, vxl_operand **operand);
/* Keeps the voxels that an erosion by one cell would remove. */
vxl_status vxl_keep_boundary(const vxl_editing *editing, vxl_operand **operand);
