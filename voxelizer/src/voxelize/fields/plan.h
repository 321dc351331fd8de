/* What the threads that make a volume with distance or coverage share, and what each has of its own. */
#pragma once

#include "voxelize/cpu/chunk_task.h"
#include "voxelize/fields/coverage.h"

/* What all threads read. */
typedef struct vxl_field_plan {
    const vxl_placement *placement;
    vxl_placement padded; /* the same, but its cells include the padding */
    vxl_shape_options shape;
    double band;                /* 0 without the distance */
    bool lists_all;             /* every cell is a voxel */
    vxl_channel_set appearance; /* the other channels that vary: the colour, the id and so on */
    vxl_voxel_values uniform;   /* the values of those that do not */
    const vxl_kernels *kernels;
    vxl_shell shell;
    vxl_traversal traversal;
    vxl_boundary boundary, seams;
    vxl_octree *enclosed; /* from vxl_find_void_cells(); NULL if there are none to fill */
} vxl_field_plan;

/* Snapping opens no crack that is farther than this many cells from a seam. */
#define VXL_SEAM_REACH 0.004

/* How far from a cell's centre the boundary matters. A band must hold every neighbour of a centre on the
 * surface, which rounding can put a little over one cell from it. */
static inline double vxl_field_reach(const vxl_field_plan *plan) {
    return plan->band > 0 ? vxl_max(plan->band, 1.02) : 1;
}

/* The distance channel's value for a cell beyond the band. */
static inline uint32_t vxl_value_beyond_band(const vxl_field_plan *plan, bool is_inside) {
    return vxl_value_of_float(
        (float)((is_inside ? -plan->band : plan->band) * plan->placement->grid.voxel_size));
}

/* One thread's working memory. It starts zeroed. */
typedef struct vxl_field_scratch {
    vxl_field_cells cells;
    vxl_row_scratch row_scratch;
    vxl_rows rows;
    vxl_brick_masks wanted, fillable, inside, near, in_seam, of_shape;
    vxl_coverage_sums coverage;
    vxl_candidates candidates;
    vxl_numbers shortlist;
    vxl_leaves leaves;
    uint32_t *arrays;    /* holds all that go by cell */
    uint32_t *distances; /* also without that channel, if there are voids or seams */
    uint32_t *nearest;   /* each cell's piece, if that is needed */
} vxl_field_scratch;
