/* The share of each cell's volume that is inside the solid. */
#pragma once

#include "voxelize/fields/boundary/queries.h"
#include "voxelize/fields/cells.h"

/* One thread's working memory for a chunk. */
typedef struct vxl_coverage_sums {
    vxl_brick_masks entered;     /* the cells that the boundary enters */
    vxl_brick_masks at_centre;   /* those in which it passes very near the centre */
    uint32_t *sums, *last_piece; /* by cell, and valid only for those entered. The second may be NULL. */
} vxl_coverage_sums;

/* Clips the pieces to the cube's cells, and sums what they add to each. */
vxl_status vxl_sum_coverage(const vxl_boundary *boundary, const vxl_candidates *pieces, const vxl_cube *cube,
                            const vxl_pool_thread *thread, vxl_coverage_sums *sums);
/* Replaces the sums of a brick's cells by the values of the channel, which are 0 outside `fillable`. `inside`
 * has the cells whose centres are. Returns the cells that have any coverage. */
uint64_t vxl_finish_coverage(const vxl_coverage_sums *sums, size_t brick, uint64_t inside, uint64_t fillable);
