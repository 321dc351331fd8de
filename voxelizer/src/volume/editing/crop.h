/* Cropping: the same voxels, on a grid that starts elsewhere. */
#pragma once

#include "volume/editing/operand.h"

/* Replaces `*operand`, which must be freed even after a failure. The box must lie within the grid. Where
 * the result may be empty, a level set must have all of its chunks, since they tell on which side the box
 * lies. */
vxl_status vxl_crop(const vxl_editing *editing, const vxl_cell_box *box, vxl_operand **operand);
