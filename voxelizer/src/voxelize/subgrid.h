/* Voxelizing part of a lattice: a subgrid of one that exceeds the largest grid, or only some cells of a grid.
 */
#pragma once

#include "volume/volume.h"

/* Where a grid lies in a larger lattice, whose origin it keeps. It may stick out of the lattice. */
typedef struct vxl_subgrid {
    int64_t first[3]; /* the lattice's coordinates of the grid's first cell */
    int64_t sides[3]; /* the lattice's size in cells */
} vxl_subgrid;

/* The cells to voxelize, as sorted ranges that do not touch. Each range is made of whole cubes of `grain`
 * levels, which are at least as large as chunks. A cube's voxels do not depend on which others are wanted. */
typedef struct vxl_wanted_cells {
    const vxl_cell_range *ranges;
    size_t count;
    uint32_t grain;
} vxl_wanted_cells;

typedef enum vxl_want { VXL_WANTS_NONE, VXL_WANTS_SOME, VXL_WANTS_ALL } vxl_want;

/* `wanted` may be NULL, for all cells. */
static inline vxl_want vxl_want_of(const vxl_wanted_cells *wanted, const vxl_cube *cube) {
    if (!wanted)
        return VXL_WANTS_ALL;
    const vxl_cell_range cells = vxl_cells_of(cube);
    size_t before = 0;
    for (size_t after = wanted->count; before < after;) {
        const size_t middle = (before + after) / 2;
        if (wanted->ranges[middle].end <= cells.first)
            before = middle + 1;
        else
            after = middle;
    }
    const vxl_cell_range *range = before < wanted->count ? &wanted->ranges[before] : NULL;
    if (!range || range->first >= cells.end)
        return VXL_WANTS_NONE;
    return range->first <= cells.first && range->end >= cells.end ? VXL_WANTS_ALL : VXL_WANTS_SOME;
}
