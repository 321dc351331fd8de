/* Runs of empty cells along x are numbered, and united with those that they touch in earlier rows. */
#include "voxelize/solid/components.h"

#include "base/sets.h"

#include <string.h>

static uint64_t run_starts(uint64_t row) {
    return row & ~(row << 1);
}

static uint64_t lowest_run(uint64_t row) {
    return row & ~(row + (row & (0 - row)));
}

/* The number of the run that holds this cell. */
static uint32_t run_at(const vxl_component_scratch *scratch, uint32_t row, uint32_t x) {
    return scratch->first_runs[row] + vxl_count_bits(run_starts(scratch->empty.at[row]) << (63 - x)) - 1;
}

static void find_empty(const vxl_fill_range *range, const vxl_rows *inside, const vxl_surface_voxels *surface,
                       vxl_rows *empty) {
    *empty = (vxl_rows){0};
    for (uint32_t z = range->low[2]; z < range->high[2]; z++) {
        for (uint32_t y = range->low[1]; y < range->high[1]; y++)
            empty->at[y + VXL_CHUNK_SIDE * z] = range->row & ~inside->at[y + VXL_CHUNK_SIDE * z];
    }
    for (size_t i = 0; i < surface->bricks.count; i++) {
        const vxl_brick *brick = &surface->bricks.at[i];
        uint64_t *rows = empty->at + vxl_brick_corner(brick, 1) % VXL_CHUNK_SIDE +
                         vxl_brick_corner(brick, 2) % VXL_CHUNK_SIDE * VXL_CHUNK_SIDE;
        for (uint32_t row = 0; row < 16; row++) {
            const uint64_t cells = vxl_brick_mask(brick) >> vxl_bit_of_row(row % 4, row / 4);
            rows[row % 4 + VXL_CHUNK_SIDE * (row / 4)] &=
                ~(((cells & 3) | (cells >> 6 & 12)) << vxl_brick_corner(brick, 0) % VXL_CHUNK_SIDE);
        }
    }
}

static inline void join_rows(vxl_component_scratch *scratch, uint32_t row, uint32_t other) {
    const uint32_t *firsts = scratch->first_runs;
    if (firsts[row + 1] - firsts[row] == 1 && firsts[other + 1] - firsts[other] == 1) {
        if (scratch->empty.at[row] & scratch->empty.at[other])
            vxl_unite(scratch->components.at, firsts[row], firsts[other]);
        return;
    }
    for (uint64_t shared = run_starts(scratch->empty.at[row] & scratch->empty.at[other]); shared != 0;
         shared &= shared - 1)
        vxl_unite(scratch->components.at, run_at(scratch, row, vxl_lowest_bit(shared)),
                  run_at(scratch, other, vxl_lowest_bit(shared)));
}

vxl_status vxl_label_components(const vxl_fill_range *range, const vxl_rows *inside,
                                const vxl_surface_voxels *surface, vxl_component_scratch *scratch) {
    find_empty(range, inside, surface, &scratch->empty);
    for (uint32_t row = 0; row < VXL_FILL_ROWS; row++)
        scratch->first_runs[row + 1] =
            scratch->first_runs[row] + vxl_count_bits(run_starts(scratch->empty.at[row]));
    const uint32_t runs = scratch->first_runs[VXL_FILL_ROWS];
    VXL_TRY(VXL_RESERVE(NULL, scratch->components, runs));
    for (uint32_t run = 0; run < runs; run++)
        scratch->components.at[run] = run;
    for (uint32_t row = 1; row < VXL_FILL_ROWS; row++) {
        if (row % VXL_CHUNK_SIDE > 0)
            join_rows(scratch, row, row - 1);
        /* Where the two rows before these also touch, these are already joined through them. */
        const uint64_t *empty = &scratch->empty.at[row];
        if (row >= VXL_CHUNK_SIDE &&
            (row % VXL_CHUNK_SIDE == 0 ||
             empty[0] & empty[-VXL_CHUNK_SIDE] & ~(empty[-1] & empty[-VXL_CHUNK_SIDE - 1])))
            join_rows(scratch, row, row - VXL_CHUNK_SIDE);
    }
    scratch->component_count = vxl_number_sets(scratch->components.at, runs);
    return VXL_OK;
}

void vxl_fill_components(const vxl_component_scratch *scratch, const uint8_t *marks, vxl_rows *inside) {
    const uint32_t *component = scratch->components.at;
    for (uint32_t row = 0; row < VXL_FILL_ROWS; row++) {
        for (uint64_t left = scratch->empty.at[row]; left != 0; left ^= lowest_run(left))
            inside->at[row] |= marks[*component++] ? lowest_run(left) : 0;
    }
}

/* Gives the side's cells up to `end` this component. */
static inline vxl_status extend(vxl_side *side, uint32_t end, uint32_t component) {
    if (side->count > 0 && side->at[side->count - 1].component == component)
        side->at[side->count - 1].end = end;
    else if (end > (side->count > 0 ? side->at[side->count - 1].end : 0))
        return VXL_PUSH(NULL, *side, (vxl_side_run){end, component});
    return VXL_OK;
}

/* Describes the chunk's low or high side in x. */
static vxl_status describe_end_of_rows(const vxl_component_scratch *scratch, bool is_high, vxl_side *side) {
    for (uint32_t row = 0; row < VXL_FILL_ROWS; row++) {
        const bool is_empty = scratch->empty.at[row] >> (is_high ? 63 : 0) & 1;
        const uint32_t run = scratch->first_runs[row + is_high] - is_high;
        VXL_TRY(extend(side, row + 1, is_empty ? scratch->components.at[run] : VXL_ABSENT));
    }
    return VXL_OK;
}

/* Describes a side in y or z, which is 64 rows that lie `step` apart. */
static vxl_status describe_layer(const vxl_component_scratch *scratch, uint32_t row, uint32_t step,
                                 vxl_side *side) {
    for (uint32_t done = 0; done < VXL_FILL_ROWS; done += VXL_CHUNK_SIDE, row += step) {
        uint32_t run = scratch->first_runs[row];
        for (uint64_t left = scratch->empty.at[row]; left != 0; left ^= lowest_run(left)) {
            VXL_TRY(extend(side, done + vxl_lowest_bit(left), VXL_ABSENT));
            VXL_TRY(extend(side, done + vxl_lowest_bit(left) + vxl_count_bits(lowest_run(left)),
                           scratch->components.at[run++]));
        }
    }
    return extend(side, VXL_FILL_ROWS, VXL_ABSENT);
}

static void find_contacts(const vxl_borders *borders, const vxl_cube *cube,
                          const vxl_component_scratch *scratch, uint8_t *contacts) {
    const uint32_t *component = scratch->components.at;
    for (uint32_t row = 0; row < VXL_FILL_ROWS; row++) {
        for (uint64_t left = scratch->empty.at[row]; left != 0; left ^= lowest_run(left), component++) {
            if (contacts[*component] & VXL_MEETS_OUTSIDE)
                continue;
            const uint32_t x = cube->corner[0] + vxl_lowest_bit(left);
            const uint32_t y = cube->corner[1] + row % VXL_CHUNK_SIDE;
            const uint32_t z = cube->corner[2] + row / VXL_CHUNK_SIDE;
            contacts[*component] |= vxl_contacts_of(
                borders, &(vxl_box){{x, y, z}, {x + vxl_count_bits(lowest_run(left)), y + 1, z + 1}});
        }
    }
}

vxl_status vxl_describe_components(const vxl_borders *borders, const vxl_cube *cube,
                                   const vxl_component_scratch *scratch, vxl_components *components) {
    components->contacts.count = 0;
    VXL_TRY(VXL_RESERVE(NULL, components->contacts, scratch->component_count + 1));
    components->contacts.count = scratch->component_count;
    memset(components->contacts.at, 0, scratch->component_count);
    const vxl_box box = vxl_cube_box(borders->placement, cube, 0);
    if (vxl_contacts_of(borders, &box))
        find_contacts(borders, cube, scratch, components->contacts.at);
    for (uint32_t is_high = 0; is_high < 2; is_high++) {
        const uint32_t layer = is_high * (VXL_CHUNK_SIDE - 1);
        for (int axis = 0; axis < 3; axis++)
            components->sides[axis][is_high].count = 0;
        VXL_TRY(describe_end_of_rows(scratch, is_high, &components->sides[0][is_high]));
        VXL_TRY(describe_layer(scratch, layer, VXL_CHUNK_SIDE, &components->sides[1][is_high]));
        VXL_TRY(describe_layer(scratch, layer * VXL_CHUNK_SIDE, 1, &components->sides[2][is_high]));
    }
    return VXL_OK;
}
