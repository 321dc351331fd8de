/* Cropping: the same voxels, on a grid that starts elsewhere. */
#pragma once

#include "volume/editing/operand.h"

/* Replaces `*operand`, which must be freed even after a failure. The box must lie within the grid. */
vxl_status vxl_crop(const vxl_editing *editing, const vxl_cell_box *box, vxl_operand **operand);
