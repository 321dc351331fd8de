/* A row's count changes at a few steps, where faces cross it. */
#include "voxelize/solid/rows.h"

#include <stdlib.h>
#include <string.h>

enum { FACES_PER_POLL = 1024 };

void vxl_row_bench_free(vxl_row_bench *bench) {
    free(bench->steps.at);
}

vxl_tile_range vxl_range_of_tile(const vxl_placement *placement, const vxl_cube *cube) {
    vxl_tile_range range;
    for (int axis = 0; axis < 3; axis++) {
        range.low[axis] = (uint32_t)vxl_max_int(placement->low[axis] - (int32_t)cube->corner[axis], 0);
        range.high[axis] =
            (uint32_t)vxl_min_int(placement->high[axis] - (int32_t)cube->corner[axis], 1 << cube->levels);
    }
    range.row = UINT64_MAX << range.low[0] & UINT64_MAX >> (VXL_FILL_SIDE - range.high[0]);
    return range;
}

/* For one more in each row. */
static vxl_status make_room(vxl_row_bench *bench) {
    return bench->steps.capacity - bench->steps.count >= VXL_FILL_ROWS
               ? VXL_OK
               : VXL_RESERVE(NULL, bench->steps, VXL_FILL_ROWS);
}

static inline void add_step(void *user, const int32_t point[3], int32_t change) {
    vxl_row_bench *bench = user;
    vxl_row_step *steps = bench->steps.at;
    const uint32_t x = (uint32_t)point[0];
    uint32_t *link = &bench->first_steps[point[1] + VXL_FILL_SIDE * point[2]];
    while (*link != 0 && steps[*link].x < x)
        link = &steps[*link].next;
    uint32_t own = *link;
    if (own == 0 || steps[own].x != x) {
        own = bench->first_spare ? bench->first_spare : (uint32_t)bench->steps.count++;
        bench->first_spare = bench->first_spare ? steps[own].next : 0;
        steps[own] = (vxl_row_step){*link, x, change};
        *link = own;
    } else if ((steps[own].change += change) == 0) {
        *link = steps[own].next;
        steps[own].next = bench->first_spare;
        bench->first_spare = own;
    }
}

/* Until they are summed, these too are changes from the row or the layer before. */
static inline void add_to_first_count(void *user, const int32_t point[3], int32_t change) {
    ((vxl_row_bench *)user)->first_counts[point[1] + VXL_FILL_SIDE * point[2]] += change;
}

/* Each face would wait for memory twice: for itself, then its corners. */
VXL_PREFETCHER void fetch_ahead(const vxl_shell *shell, const vxl_lodgers *lodgers, size_t i) {
    enum { FACES_AHEAD = 4 };
    if (i + 2 * FACES_AHEAD >= lodgers->count)
        return;
    __builtin_prefetch(&shell->mesh.faces.at[(uint32_t)lodgers->at[i + 2 * FACES_AHEAD]]);
    vxl_fetch_corners(shell, (uint32_t)lodgers->at[i + FACES_AHEAD]);
}

static vxl_status cross_faces(const vxl_shell *shell, const vxl_site *site, const vxl_pool_thread *thread,
                              vxl_row_bench *bench) {
    const vxl_line_grid lattice = vxl_lattice_from(site->cube.corner, 0, (1 << site->cube.levels) - 1);
    for (size_t i = 0; i < vxl_face_count(site); i++) {
        if (i % FACES_PER_POLL == FACES_PER_POLL - 1)
            VXL_TRY(vxl_check_cancelled(thread));
        VXL_TRY(make_room(bench));
        fetch_ahead(shell, &site->lodgers, i);
        const vxl_lattice_face face = vxl_face_in_lattice(shell, vxl_face_at(site, i), &lattice);
        vxl_cross_lattice(&face, lattice, add_step, add_to_first_count, bench);
    }
    return VXL_OK;
}

static uint64_t row_of(const vxl_row_step *steps, uint32_t step, int32_t count) {
    uint64_t row = 0 - (uint64_t)vxl_is_inside(count);
    for (; step != 0; step = steps[step].next) {
        const uint64_t flips = vxl_is_inside(count) != vxl_is_inside(count + steps[step].change);
        count += steps[step].change;
        row ^= (0 - flips) << steps[step].x;
    }
    return row;
}

vxl_status vxl_find_inside(const vxl_descent *descent, const vxl_site *site, const vxl_pool_thread *thread,
                           vxl_row_bench *bench, vxl_rows *inside) {
    memset(bench->first_counts, 0, sizeof bench->first_counts);
    memset(bench->first_steps, 0, sizeof bench->first_steps);
    bench->steps.count = bench->first_spare = 0;
    VXL_TRY(make_room(bench));
    bench->steps.count = 1;
    VXL_TRY(cross_faces(descent->shell, site, thread, bench));

    const vxl_tile_range range = vxl_range_of_tile(descent->placement, &site->cube);
    *inside = (vxl_rows){0};
    int32_t layer_count = site->count;
    for (uint32_t z = 0; z < range.high[2]; z++) {
        int32_t count = layer_count;
        layer_count += bench->first_counts[VXL_FILL_SIDE * z];
        for (uint32_t y = 0, row = VXL_FILL_SIDE * z; y < range.high[1] && z >= range.low[2]; y++, row++) {
            count += bench->first_counts[row];
            if (y >= range.low[1])
                inside->at[row] = row_of(bench->steps.at, bench->first_steps[row], count) & range.row;
        }
    }
    return VXL_OK;
}
