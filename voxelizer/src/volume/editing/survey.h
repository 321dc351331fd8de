/* What a box of any size holds, judged from a store's list of chunks and its large leaves. Any thread may
 * call these, so they set no message. */
#pragma once

#include "volume/editing/operand.h"

static inline bool vxl_are_same_values(const vxl_voxel_values *a, const vxl_voxel_values *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

typedef enum vxl_filling {
    VXL_NO_VOXEL,
    VXL_UNIFORM, /* every cell is a voxel, and all have the same values */
    VXL_FULL,    /* every cell is a voxel */
    VXL_MIXED    /* it may be anything, so its parts must be asked for */
} vxl_filling;

typedef struct vxl_survey {
    vxl_filling filling;
    vxl_voxel_values values; /* if it is uniform */
} vxl_survey;

/* `buffer` is for chunks that are read back from a scratch file. */
vxl_status vxl_survey_box(const vxl_store *store, vxl_cell_box box, vxl_bytes *buffer, vxl_survey *survey);

/* Gives the values that the chunk's leaf has in `cube`, which lies within that leaf. Returns false if a label
 * changes there. */
bool vxl_values_of_leaf(const vxl_store *store, const vxl_chunk *chunk, size_t leaf, const vxl_cube *cube,
                        vxl_voxel_values *values);

/* Of the children in `mask`, which must not be 0, the one whose centre is nearest to the cell. */
uint32_t vxl_child_near(const vxl_cube *parent, uint32_t mask, const uint32_t cell[3]);
/* Goes down from the root through such children to a chunk. The store must have one. */
const vxl_stored_chunk *vxl_chunk_near(const vxl_store *store, const uint32_t cell[3]);
