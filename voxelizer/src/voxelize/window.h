/* For lattices that exceed the largest grid, and for doing only some of a grid. */
#pragma once

#include "volume/volume.h"

/* Where a grid lies in a larger one, whose origin it keeps. It may stick out of that. */
typedef struct vxl_window {
    int64_t first[3]; /* the larger one's cell at its own first */
    int64_t sides[3]; /* of the larger one */
} vxl_window;

/* Ranges in order, of which none touches the next. Each is whole cubes of `grain` levels, and those are at
 * least chunks. What is made in such a cube does not depend on which others are wanted. */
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
    const uint64_t first = vxl_morton_number(cube->corner);
    const uint64_t end = first + vxl_cells_in(cube->levels);
    size_t before = 0;
    for (size_t after = wanted->count; before < after;) {
        const size_t middle = (before + after) / 2;
        if (wanted->ranges[middle].end <= first)
            before = middle + 1;
        else
            after = middle;
    }
    if (before == wanted->count || wanted->ranges[before].first >= end)
        return VXL_WANTS_NONE;
    return wanted->ranges[before].first <= first && wanted->ranges[before].end >= end ? VXL_WANTS_ALL
                                                                                      : VXL_WANTS_SOME;
}
