/* Scan conversion: collects the steps at which faces change each row's winding number, and then sums them. */
#include "voxelize/solid/scanlines.h"

#include <string.h>

enum { FACES_PER_POLL = 1024 };

vxl_fill_range vxl_fill_range_of(const vxl_placement *placement, const vxl_cube *cube) {
    vxl_fill_range range;
    for (int axis = 0; axis < 3; axis++) {
        range.low[axis] = (uint32_t)vxl_max_int(placement->low[axis] - (int32_t)cube->corner[axis], 0);
        range.high[axis] =
            (uint32_t)vxl_min_int(placement->high[axis] - (int32_t)cube->corner[axis], 1 << cube->levels);
    }
    range.row = UINT64_MAX << range.low[0] & UINT64_MAX >> (VXL_CHUNK_SIDE - range.high[0]);
    return range;
}

static inline void add_step(void *user, const int32_t point[3], int32_t change) {
    vxl_row_scratch *scratch = user;
    vxl_row_step *steps = scratch->steps.at;
    const uint32_t x = (uint32_t)point[0];
    uint32_t *link = &scratch->first_steps[point[1] + VXL_CHUNK_SIDE * point[2]];
    while (*link != 0 && steps[*link].x < x)
        link = &steps[*link].next;
    uint32_t own = *link;
    if (own == 0 || steps[own].x != x) {
        own = scratch->first_spare ? scratch->first_spare : (uint32_t)scratch->steps.count++;
        scratch->first_spare = scratch->first_spare ? steps[own].next : 0;
        steps[own] = (vxl_row_step){*link, x, change};
        *link = own;
    } else if ((steps[own].change += change) == 0) {
        *link = steps[own].next;
        steps[own].next = scratch->first_spare;
        scratch->first_spare = own;
    }
}

static inline void add_to_first_winding(void *user, const int32_t point[3], int32_t change) {
    ((vxl_row_scratch *)user)->first_windings[point[1] + VXL_CHUNK_SIDE * point[2]] += change;
}

/* Prefetches in two stages, since a face must be loaded before its corners can be. */
VXL_ALWAYS_INLINE void fetch_ahead(const vxl_shell *shell, const vxl_binned_faces *binned, size_t i) {
    enum { FACES_AHEAD = 4 };
    if (i + 2 * FACES_AHEAD >= binned->count)
        return;
    __builtin_prefetch(&shell->mesh.faces.at[(uint32_t)binned->at[i + 2 * FACES_AHEAD]]);
    vxl_fetch_corners(shell, (uint32_t)binned->at[i + FACES_AHEAD]);
}

static vxl_status cross_faces(const vxl_shell *shell, const vxl_traversal_node *node,
                              const vxl_pool_thread *thread, vxl_row_scratch *scratch) {
    const vxl_line_grid grid = vxl_line_grid_from(node->cube.corner, 0, (1 << node->cube.levels) - 1);
    for (size_t i = 0; i < vxl_face_count(node); i++) {
        if (i % FACES_PER_POLL == FACES_PER_POLL - 1)
            VXL_TRY(vxl_check_cancelled(thread));
        if (scratch->steps.capacity - scratch->steps.count <
            VXL_CHUNK_ROWS) /* a face adds at most one a row */
            VXL_TRY(VXL_RESERVE(NULL, scratch->steps, VXL_CHUNK_ROWS));
        fetch_ahead(shell, &node->binned, i);
        const vxl_local_face face = vxl_face_in_grid(shell, vxl_face_at(node, i), &grid);
        vxl_cross_grid(&face, grid, add_step, add_to_first_winding, scratch);
    }
    return VXL_OK;
}

/* The inside cells of a row, from its first step and the winding number at its first cell. */
static uint64_t row_of(const vxl_row_step *steps, uint32_t step, int32_t winding) {
    uint64_t row = 0 - (uint64_t)vxl_is_inside(winding);
    for (; step != 0; step = steps[step].next) {
        const uint64_t flips = vxl_is_inside(winding) != vxl_is_inside(winding + steps[step].change);
        winding += steps[step].change;
        row ^= (0 - flips) << steps[step].x;
    }
    return row;
}

vxl_status vxl_find_inside(const vxl_traversal *traversal, const vxl_traversal_node *node,
                           const vxl_pool_thread *thread, vxl_row_scratch *scratch, vxl_rows *inside) {
    assert(node->cube.levels <= VXL_CHUNK_LEVELS);
    memset(scratch->first_windings, 0, sizeof scratch->first_windings);
    memset(scratch->first_steps, 0, sizeof scratch->first_steps);
    scratch->steps.count = scratch->first_spare = 0;
    VXL_TRY(VXL_RESERVE(NULL, scratch->steps, VXL_CHUNK_ROWS));
    scratch->steps.count = 1;
    VXL_TRY(cross_faces(traversal->shell, node, thread, scratch));

    const vxl_fill_range range = vxl_fill_range_of(traversal->placement, &node->cube);
    *inside = (vxl_rows){0};
    int32_t layer_winding = node->winding;
    for (uint32_t z = 0; z < range.high[2]; z++) {
        int32_t winding = layer_winding;
        layer_winding += scratch->first_windings[VXL_CHUNK_SIDE * z];
        for (uint32_t y = 0, row = VXL_CHUNK_SIDE * z; y < range.high[1] && z >= range.low[2]; y++, row++) {
            winding += scratch->first_windings[row];
            if (y >= range.low[1])
                inside->at[row] = row_of(scratch->steps.at, scratch->first_steps[row], winding) & range.row;
        }
    }
    return VXL_OK;
}
