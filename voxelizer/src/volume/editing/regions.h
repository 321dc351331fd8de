/* Filling and keeping connected components. Each call replaces `*operand` with its result, and it must be
 * freed even after a failure. */
#pragma once

#include "volume/editing/operand.h"

/* Fills the empty cells that no path through faces joins to the grid's border. */
vxl_status vxl_fill_cavities(const vxl_editing *editing, vxl_operand **operand);
/* Keeps the voxels of the largest component, or of the first in Morton order among equals. */
vxl_status vxl_keep_largest(const vxl_editing *editing, vxl_operand **operand);
/* For a level set: fills the empty cells that are inside it, with a distance of minus infinity. */
vxl_status vxl_fill_level_set(const vxl_editing *editing, vxl_operand **operand);
/* Turns a level set into a solid: the cells whose centres are inside, without the distance. */
vxl_status vxl_keep_inside(const vxl_editing *editing, vxl_operand **operand);
