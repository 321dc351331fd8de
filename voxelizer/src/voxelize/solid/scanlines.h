/* Finds which cells of a chunk are inside the solid, as one word for each row along x. */
#pragma once

#include "base/task_queue.h"
#include "volume/rows.h"
#include "voxelize/solid/traversal.h"

enum { VXL_FILL_BRICKS = 4096 };

/* A change of the winding number between cells x - 1 and x of a row. */
typedef struct vxl_row_step {
    uint32_t next, x;
    int32_t change;
} vxl_row_step;

/* One thread's working memory. It starts zeroed. */
typedef struct vxl_row_scratch {
    int32_t first_windings[VXL_CHUNK_ROWS]; /* at x = 0, as a change from the row or the layer before */
    uint32_t first_steps[VXL_CHUNK_ROWS];
    VXL_LIST(vxl_row_step) steps; /* a linked list for each row, in order of x; step 0 ends a list */
    uint32_t first_spare;         /* heads the free list of steps whose change came to 0 */
} vxl_row_scratch;

/* Finds the cells in bounds whose centres are inside. It runs on any thread, so it sets no message. */
vxl_status vxl_find_inside(const vxl_traversal *traversal, const vxl_traversal_node *node,
                           const vxl_pool_thread *thread, vxl_row_scratch *scratch, vxl_rows *inside);

/* A chunk's cells that are within the bounds: those from `low` up to but not including `high`. */
typedef struct vxl_fill_range {
    uint32_t low[3], high[3];
    uint64_t row; /* the range along x, as a mask */
} vxl_fill_range;

vxl_fill_range vxl_fill_range_of(const vxl_placement *placement, const vxl_cube *cube);

/* The bit of a brick's mask for the first cell of its row (y, z). The other three are 1, 8 and 9 bits on. */
static inline uint32_t vxl_bit_of_row(uint32_t y, uint32_t z) {
    return (y & 1) << 1 | (z & 1) << 2 | (y & 2) << 3 | (z & 2) << 4;
}

/* A faster vxl_spread_bits() for a brick's coordinate within its chunk. */
static inline uint32_t vxl_spread_brick(uint32_t bricks) {
    static const uint16_t shares[16] = {0, 1, 8, 9, 64, 65, 72, 73, 512, 513, 520, 521, 576, 577, 584, 585};
    return shares[bricks % 16];
}

/* The mask of the brick whose first cell is bit x of `rows[0]`. */
static inline uint64_t vxl_mask_in_rows(const uint64_t *rows, uint32_t x) {
    uint64_t halves[2] = {0};
#pragma GCC unroll 16
    for (uint32_t row = 0; row < 16; row++) {
        const uint64_t cells = rows[row % 4 + VXL_CHUNK_SIDE * (row / 4)] >> x;
        halves[0] |= (cells & 3) << vxl_bit_of_row(row % 4, row / 4);
        halves[1] |= (cells & 12) << vxl_bit_of_row(row % 4, row / 4);
    }
    return halves[0] | halves[1] << 6;
}

/* Of the 16 bricks that lie along 4x4 rows, those that are full and those that are partly so. Each has the
 * bit of its first cell. */
typedef struct vxl_bricks_in_rows {
    uint64_t full, mixed;
} vxl_bricks_in_rows;

static inline vxl_bricks_in_rows vxl_sort_bricks(const uint64_t *rows) {
    uint64_t in_any = 0;
    uint64_t in_all = UINT64_MAX;
#pragma GCC unroll 16
    for (uint32_t row = 0; row < 16; row++) {
        in_any |= rows[row % 4 + VXL_CHUNK_SIDE * (row / 4)];
        in_all &= rows[row % 4 + VXL_CHUNK_SIDE * (row / 4)];
    }
    const uint64_t firsts = 0x1111111111111111U;
    const uint64_t full = in_all & in_all >> 1 & in_all >> 2 & in_all >> 3 & firsts;
    return (vxl_bricks_in_rows){full, ((in_any | in_any >> 1 | in_any >> 2 | in_any >> 3) & firsts) ^ full};
}
