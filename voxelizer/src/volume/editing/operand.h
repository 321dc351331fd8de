/* The input or the result of an operation: a volume whose chunks are in a store, where any thread can find
 * them by their place. */
#pragma once

#include "volume/store.h"

#include <math.h>

/* What all the steps of one job share. */
typedef struct vxl_editing {
    vxl_context *context;
    const char *name;   /* starts each message */
    const char *output; /* what exceeds the memory budget goes beside this path; NULL keeps all in memory */
    bool may_be_empty;  /* otherwise a result without a voxel is VXL_ERROR_EMPTY */
} vxl_editing;

typedef struct vxl_operand {
    vxl_volume volume;      /* it can be pulled */
    const vxl_store *store; /* `own`, or that of a vxl_voxels, which must then outlast it */
    vxl_store own;
    vxl_id_names id_names;
    vxl_output beside;
    vxl_bytes read_back;
    size_t next;
} vxl_operand;

/* The cells from `low` up to but not including `high`. They may lie beyond the grid. */
typedef struct vxl_cell_box {
    int32_t low[3], high[3];
} vxl_cell_box;

/* These two make an empty operand with the grid, channels and names of `like`, and one with the chunks of
 * `input` that meet `wanted`, or with all if that is NULL. Free it even after a failure. */
vxl_status vxl_new_operand(const vxl_editing *editing, const vxl_volume *like, vxl_operand **operand);
vxl_status vxl_load_operand(const vxl_editing *editing, vxl_volume *input, const vxl_cell_box *wanted,
                            vxl_operand **operand);
/* `operand` may be NULL. */
void vxl_operand_free(vxl_operand *operand);

/* Reads a chunk, into `buffer` if it is in the scratch file. Any thread may call it, so it sets no message.
 */
vxl_status vxl_read_stored(const vxl_store *store, const vxl_stored_chunk *stored, vxl_bytes *buffer,
                           vxl_chunk *chunk);
/* Gives its message to a failure of a call that sets none. Returns `status`. */
vxl_status vxl_explain_reading(const vxl_editing *editing, vxl_status status);

/* Finds how many cells lie between the voxels and each side of the grid, by axis, low and high, up to `most`.
 * With the distance, only voxels whose distance is below `below` count. */
vxl_status vxl_find_margins(const vxl_editing *editing, const vxl_operand *operand, uint32_t most,
                            double below, uint32_t margins[3][2]);

/* Returns the volume's description on a grid that covers this box of its own. */
vxl_volume vxl_volume_in_box(const vxl_volume *volume, const vxl_cell_box *box);

/* The band of a volume with the distance, or 0. One in which every cell is a voxel need not state it. */
static inline double vxl_known_band(const vxl_volume *volume) {
    const uint64_t cells = (uint64_t)volume->size[0] * volume->size[1] * volume->size[2];
    return volume->band == 0 && volume->voxels == cells ? INFINITY : volume->band;
}

#define VXL_NO_BAND                                                                                          \
    "%s states no band of a cell or more, so the side of its empty cells is not known; voxelize it to a "    \
    ".svoz"

/* The cube's cells, moved by `offset` and with `reach` more on every side. */
static inline vxl_cell_box vxl_box_around(const vxl_cube *cube, const int32_t offset[3], int32_t reach) {
    vxl_cell_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = (int32_t)cube->corner[axis] + offset[axis] - reach;
        box.high[axis] = box.low[axis] + (1 << cube->levels) + 2 * reach;
    }
    return box;
}

static inline bool vxl_cube_meets(const vxl_cube *cube, const vxl_cell_box *box) {
    bool meets = true;
    for (int axis = 0; axis < 3; axis++)
        meets &= (int32_t)cube->corner[axis] < box->high[axis] &&
                 (int32_t)cube->corner[axis] + (1 << cube->levels) > box->low[axis];
    return meets;
}

static inline vxl_cell_box vxl_box_of_grid(const uint32_t size[3]) {
    return (vxl_cell_box){.high = {(int32_t)size[0], (int32_t)size[1], (int32_t)size[2]}};
}
