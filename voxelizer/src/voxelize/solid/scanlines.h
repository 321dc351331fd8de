/* Which cells of a solid's tile are inside, as one word for each row along x. */
#pragma once

#include "base/task_queue.h"
#include "voxelize/solid/traversal.h"

enum { VXL_FILL_ROWS = 4096, VXL_FILL_BRICKS = 4096 };

/* Row y + 64z has cell x in bit x. */
typedef struct vxl_rows {
    uint64_t at[VXL_FILL_ROWS];
} vxl_rows;

typedef struct vxl_row_step {
    uint32_t next, x;
    int32_t change;
} vxl_row_step;

/* Zeroed, it is ready. */
typedef struct vxl_row_scratch {
    int32_t first_windings[VXL_FILL_ROWS];
    uint32_t first_steps[VXL_FILL_ROWS];
    VXL_LIST(vxl_row_step) steps; /* each row's are linked in order of x. Number 0 ends them. */
    uint32_t first_spare;         /* of those whose change came to 0 */
} vxl_row_scratch;

/* The cells that may be filled and whose centres are inside. Leaves no message. */
vxl_status vxl_find_inside(const vxl_traversal *traversal, const vxl_traversal_node *node,
                           const vxl_pool_thread *thread, vxl_row_scratch *scratch, vxl_rows *inside);
void vxl_row_scratch_free(vxl_row_scratch *scratch);

/* Which of a tile's cells may be filled: those from `low` up to but not including `high`. */
typedef struct vxl_fill_range {
    uint32_t low[3], high[3];
    uint64_t row; /* the same along x */
} vxl_fill_range;

vxl_fill_range vxl_fill_range_of(const vxl_placement *placement, const vxl_cube *cube);

/* Where a brick's mask has the first cell of its row (y, z). The others are 1, 8 and 9 bits on. */
static inline uint32_t vxl_bit_of_row(uint32_t y, uint32_t z) {
    return (y & 1) << 1 | (z & 1) << 2 | (y & 2) << 3 | (z & 2) << 4;
}
