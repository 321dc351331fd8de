/* The operations on one operand. Each replaces `*operand` with its result, which has the same channels. After
 * a failure `*operand` must still be freed. */
#pragma once

#include "volume/editing/editor.h"

/* The box must lie within the grid. */
vxl_status vxl_crop(const vxl_editing *editing, const vxl_cell_box *box, vxl_operand **operand);

/* Adds, or removes, what lies within that many steps through faces of a voxel, or of an empty cell. Cells
 * beyond the grid are empty, and dilation extends the grid as far as it must. */
vxl_status vxl_dilate(const vxl_editing *editing, uint32_t cells, vxl_operand **operand);
vxl_status vxl_erode(const vxl_editing *editing, uint32_t cells, vxl_operand **operand);
/* Keeps the voxels that an erosion by one cell would remove. */
vxl_status vxl_keep_boundary(const vxl_editing *editing, vxl_operand **operand);

/* Fills the empty cells that no path through faces joins to the grid's border. */
vxl_status vxl_fill_cavities(const vxl_editing *editing, vxl_operand **operand);
/* Keeps the voxels of the largest component, or of the first in Morton order among equals. */
vxl_status vxl_keep_largest(const vxl_editing *editing, vxl_operand **operand);
/* For a level set: fills the empty cells that are inside it, with a distance of minus infinity. */
vxl_status vxl_fill_level_set(const vxl_editing *editing, vxl_operand **operand);

/* Runs an editor that reads `*operand`, and replaces that with the result. */
static inline vxl_status vxl_replace_operand(const vxl_editing *editing, const vxl_editor *editor,
                                             const vxl_volume *like, vxl_operand **operand) {
    vxl_operand *result = NULL;
    const vxl_status status = vxl_run_editor(editing, editor, like, &result);
    vxl_operand_free(*operand);
    *operand = result;
    return status;
}
