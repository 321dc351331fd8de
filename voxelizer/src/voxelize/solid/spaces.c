/* Runs of empty cells along x are numbered, and joined with those that they touch in the rows before. */
#include "voxelize/solid/spaces.h"

#include "base/sets.h"

#include <stdlib.h>
#include <string.h>

void vxl_spaces_free(vxl_spaces *spaces) {
    free(spaces->contacts.at);
    for (int i = 0; i < 6; i++)
        free(spaces->sides[i / 2][i % 2].at);
    *spaces = (vxl_spaces){0};
}

static uint64_t run_starts(uint64_t row) {
    return row & ~(row << 1);
}

static uint64_t lowest_run(uint64_t row) {
    return row & ~(row + (row & (0 - row)));
}

/* The number of the run that holds this cell. */
static uint32_t run_at(const vxl_space_bench *bench, uint32_t row, uint32_t x) {
    return bench->first_runs[row] + vxl_count_bits(run_starts(bench->empty.at[row]) << (63 - x)) - 1;
}

static void find_empty(const vxl_tile_range *range, const vxl_rows *inside, const vxl_surface_voxels *surface,
                       vxl_rows *empty) {
    *empty = (vxl_rows){0};
    for (uint32_t z = range->low[2]; z < range->high[2]; z++) {
        for (uint32_t row = VXL_FILL_SIDE * z + range->low[1]; row < VXL_FILL_SIDE * z + range->high[1];
             row++)
            empty->at[row] = range->row & ~inside->at[row];
    }
    for (size_t i = 0; i < surface->bricks.count; i++) {
        const vxl_brick *brick = &surface->bricks.at[i];
        uint64_t *rows = empty->at + vxl_brick_corner(brick, 1) % VXL_FILL_SIDE +
                         vxl_brick_corner(brick, 2) % VXL_FILL_SIDE * VXL_FILL_SIDE;
        for (uint32_t row = 0; row < 16; row++) {
            const uint64_t cells = vxl_brick_mask(brick) >> vxl_bit_of_row(row % 4, row / 4);
            rows[row % 4 + VXL_FILL_SIDE * (row / 4)] &=
                ~(((cells & 3) | (cells >> 6 & 12)) << vxl_brick_corner(brick, 0) % VXL_FILL_SIDE);
        }
    }
}

static inline void join_rows(vxl_space_bench *bench, uint32_t row, uint32_t other) {
    const uint32_t *firsts = bench->first_runs;
    if (firsts[row + 1] - firsts[row] == 1 && firsts[other + 1] - firsts[other] == 1) {
        if (bench->empty.at[row] & bench->empty.at[other])
            vxl_unite(bench->spaces.at, firsts[row], firsts[other]);
        return;
    }
    for (uint64_t shared = run_starts(bench->empty.at[row] & bench->empty.at[other]); shared != 0;
         shared &= shared - 1)
        vxl_unite(bench->spaces.at, run_at(bench, row, vxl_lowest_bit(shared)),
                  run_at(bench, other, vxl_lowest_bit(shared)));
}

vxl_status vxl_find_spaces(const vxl_tile_range *range, const vxl_rows *inside,
                           const vxl_surface_voxels *surface, vxl_space_bench *bench) {
    find_empty(range, inside, surface, &bench->empty);
    for (uint32_t row = 0; row < VXL_FILL_ROWS; row++)
        bench->first_runs[row + 1] =
            bench->first_runs[row] + vxl_count_bits(run_starts(bench->empty.at[row]));
    const uint32_t runs = bench->first_runs[VXL_FILL_ROWS];
    VXL_TRY(VXL_RESERVE(NULL, bench->spaces, runs));
    for (uint32_t run = 0; run < runs; run++)
        bench->spaces.at[run] = run;
    for (uint32_t row = 1; row < VXL_FILL_ROWS; row++) {
        if (row % VXL_FILL_SIDE > 0)
            join_rows(bench, row, row - 1);
        /* Where the two rows before these also touch, these are already joined through them. */
        const uint64_t *empty = &bench->empty.at[row];
        if (row >= VXL_FILL_SIDE &&
            (row % VXL_FILL_SIDE == 0 ||
             empty[0] & empty[-VXL_FILL_SIDE] & ~(empty[-1] & empty[-VXL_FILL_SIDE - 1])))
            join_rows(bench, row, row - VXL_FILL_SIDE);
    }
    bench->space_count = vxl_number_sets(bench->spaces.at, runs);
    return VXL_OK;
}

void vxl_fill_spaces(const vxl_space_bench *bench, const uint8_t *marks, vxl_rows *inside) {
    const uint32_t *space = bench->spaces.at;
    for (uint32_t row = 0; row < VXL_FILL_ROWS; row++) {
        for (uint64_t left = bench->empty.at[row]; left != 0; left ^= lowest_run(left))
            inside->at[row] |= marks[*space++] ? lowest_run(left) : 0;
    }
}

/* Lengthens the side to `end`. */
static inline vxl_status extend(vxl_side *side, uint32_t end, uint32_t space) {
    if (side->count > 0 && side->at[side->count - 1].space == space) {
        side->at[side->count - 1].end = end;
    } else if (end > (side->count > 0 ? side->at[side->count - 1].end : 0)) {
        VXL_TRY(VXL_RESERVE(NULL, *side, 1));
        side->at[side->count++] = (vxl_side_run){end, space};
    }
    return VXL_OK;
}

static vxl_status describe_end_of_rows(const vxl_space_bench *bench, bool is_high, vxl_side *side) {
    for (uint32_t row = 0; row < VXL_FILL_ROWS; row++) {
        const bool is_empty = bench->empty.at[row] >> (is_high ? 63 : 0) & 1;
        VXL_TRY(extend(side, row + 1,
                       is_empty ? bench->spaces.at[bench->first_runs[row + is_high] - is_high] : VXL_ABSENT));
    }
    return VXL_OK;
}

/* Of 64 rows, `step` apart. */
static vxl_status describe_layer(const vxl_space_bench *bench, uint32_t row, uint32_t step, vxl_side *side) {
    for (uint32_t done = 0; done < VXL_FILL_ROWS; done += VXL_FILL_SIDE, row += step) {
        uint32_t run = bench->first_runs[row];
        for (uint64_t left = bench->empty.at[row]; left != 0; left ^= lowest_run(left)) {
            VXL_TRY(extend(side, done + vxl_lowest_bit(left), VXL_ABSENT));
            VXL_TRY(extend(side, done + vxl_lowest_bit(left) + vxl_count_bits(lowest_run(left)),
                           bench->spaces.at[run++]));
        }
    }
    return extend(side, VXL_FILL_ROWS, VXL_ABSENT);
}

static void find_contacts(const vxl_beyond *beyond, const vxl_cube *cube, const vxl_space_bench *bench,
                          uint8_t *contacts) {
    const uint32_t *space = bench->spaces.at;
    for (uint32_t row = 0; row < VXL_FILL_ROWS; row++) {
        for (uint64_t left = bench->empty.at[row]; left != 0; left ^= lowest_run(left), space++) {
            if (contacts[*space] & VXL_MEETS_OUTSIDE)
                continue;
            const uint32_t x = cube->corner[0] + vxl_lowest_bit(left);
            const uint32_t y = cube->corner[1] + row % VXL_FILL_SIDE;
            const uint32_t z = cube->corner[2] + row / VXL_FILL_SIDE;
            contacts[*space] |= vxl_contacts_of(
                beyond, &(vxl_box){{x, y, z}, {x + vxl_count_bits(lowest_run(left)), y + 1, z + 1}});
        }
    }
}

vxl_status vxl_describe_spaces(const vxl_beyond *beyond, const vxl_cube *cube, const vxl_space_bench *bench,
                               vxl_spaces *spaces) {
    spaces->contacts.count = 0;
    VXL_TRY(VXL_RESERVE(NULL, spaces->contacts, bench->space_count + 1));
    spaces->contacts.count = bench->space_count;
    memset(spaces->contacts.at, 0, bench->space_count);
    const vxl_box box = vxl_cube_box(beyond->placement, cube, 0);
    if (vxl_contacts_of(beyond, &box))
        find_contacts(beyond, cube, bench, spaces->contacts.at);
    for (uint32_t is_high = 0; is_high < 2; is_high++) {
        const uint32_t layer = is_high * (VXL_FILL_SIDE - 1);
        for (int axis = 0; axis < 3; axis++)
            spaces->sides[axis][is_high].count = 0;
        VXL_TRY(describe_end_of_rows(bench, is_high, &spaces->sides[0][is_high]));
        VXL_TRY(describe_layer(bench, layer, VXL_FILL_SIDE, &spaces->sides[1][is_high]));
        VXL_TRY(describe_layer(bench, layer * VXL_FILL_SIDE, 1, &spaces->sides[2][is_high]));
    }
    return VXL_OK;
}
