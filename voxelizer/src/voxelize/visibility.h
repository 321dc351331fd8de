/* What can be seen of a model: depth maps from all around it, and a coarse grid of the cells that it fills.
 * They depend only on the scene and on the whole lattice, so no result depends on how a job is divided, and
 * their size has a fixed bound. Positions here count in cells from the corner of the model's box. */
#pragma once

#include "voxelize/placement.h"

#include <stdatomic.h>

/* The orthographic views. The last index is the view's number, so that vectors can take several at once. */
typedef struct vxl_views {
    float to_view[3][4][VXL_VIEWS];   /* the rows of the transform to a pixel's x and y, and to a depth */
    float from_view[3][3][VXL_VIEWS]; /* the step, in cells, that one more of x, y or depth stands for */
    float directions[3][VXL_VIEWS];   /* the unit vector along which the depth grows */
} vxl_views;

/* Zeroed, there is none. */
typedef struct vxl_visibility {
    vxl_views views;
    uint32_t side;    /* of each depth map, in pixels */
    int32_t shift[3]; /* turns a cell of the placement into one of the box */
    /* A point is seen in a direction if that depth map's nearest surface lies at most this far above or below
     * the plane of its triangle, in cells. */
    float above, below;
    /* A coarse cell is 2 to this power cells a side. The coarse grid has this size, and is empty beyond it.
     */
    uint32_t coarse_levels, coarse_size[3];
    /* A block is 2 to this power cells a side: one cell, or else less than a pixel. A triangle's cells in one
     * block share their exposure. */
    uint32_t block_levels;

    /* A pixel has the greatest depth in its low half, and VXL_FARTHEST minus the least in its high half. */
    uint32_t *pixels;     /* by view, row and column */
    atomic_uint *filled;  /* a bit for each coarse cell, by z, y and x */
    vxl_placement placed; /* the scene in these coordinates */
} vxl_visibility;

/* Places the views. It leaves `side` 0 for a lattice so large that they would tell nothing. */
vxl_status vxl_visibility_plan(vxl_context *context, const vxl_voxel_spec *spec, vxl_visibility *visibility);
void vxl_visibility_free(vxl_visibility *visibility);

static inline size_t vxl_count_pixels(const vxl_visibility *visibility) {
    return (size_t)VXL_VIEWS * visibility->side * visibility->side;
}

static inline size_t vxl_count_coarse_words(const vxl_visibility *visibility) {
    const uint32_t *size = visibility->coarse_size;
    return ((size_t)size[0] * size[1] * size[2] + 31) / 32;
}

/* The number of a coarse cell's bit, or VXL_ABSENT beyond the coarse grid. */
static inline uint32_t vxl_bit_of_coarse_cell(const vxl_visibility *visibility, const int32_t cell[3]) {
    const uint32_t *size = visibility->coarse_size;
    const uint32_t at[3] = {(uint32_t)cell[0], (uint32_t)cell[1], (uint32_t)cell[2]};
    return at[0] < size[0] && at[1] < size[1] && at[2] < size[2] ? (at[2] * size[1] + at[1]) * size[0] + at[0]
                                                                 : VXL_ABSENT;
}

static inline bool vxl_is_coarse_cell_filled(const vxl_visibility *visibility, uint32_t bit) {
    return atomic_load_explicit(&visibility->filled[bit / 32], memory_order_relaxed) >> bit % 32 & 1;
}
