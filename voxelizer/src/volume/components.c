/* Runs of cells along x are numbered, and united with those that they touch in earlier rows. */
#include "volume/components.h"

#include "base/arrays.h"
#include "base/sets.h"

static uint64_t run_starts(uint64_t row) {
    return row & ~(row << 1);
}

/* The number of the run that holds this cell. */
static uint32_t run_at(const vxl_labels *labels, uint32_t row, uint32_t x) {
    return labels->first_runs[row] + vxl_count_bits(run_starts(labels->cells.at[row]) << (63 - x)) - 1;
}

static inline void join_rows(vxl_labels *labels, uint32_t row, uint32_t other) {
    const uint32_t *firsts = labels->first_runs;
    if (firsts[row + 1] - firsts[row] == 1 && firsts[other + 1] - firsts[other] == 1) {
        if (labels->cells.at[row] & labels->cells.at[other])
            vxl_unite(labels->components.at, firsts[row], firsts[other]);
        return;
    }
    for (uint64_t shared = run_starts(labels->cells.at[row] & labels->cells.at[other]); shared != 0;
         shared &= shared - 1)
        vxl_unite(labels->components.at, run_at(labels, row, vxl_lowest_bit(shared)),
                  run_at(labels, other, vxl_lowest_bit(shared)));
}

vxl_status vxl_label_cells(vxl_labels *labels) {
    for (uint32_t row = 0; row < VXL_CHUNK_ROWS; row++)
        labels->first_runs[row + 1] =
            labels->first_runs[row] + vxl_count_bits(run_starts(labels->cells.at[row]));
    const uint32_t runs = labels->first_runs[VXL_CHUNK_ROWS];
    VXL_TRY(VXL_RESERVE(NULL, labels->components, runs));
    for (uint32_t run = 0; run < runs; run++)
        labels->components.at[run] = run;
    for (uint32_t row = 1; row < VXL_CHUNK_ROWS; row++) {
        if (row % VXL_CHUNK_SIDE > 0)
            join_rows(labels, row, row - 1);
        /* Where the two rows before these also touch, these are already joined through them. */
        const uint64_t *cells = &labels->cells.at[row];
        if (row >= VXL_CHUNK_SIDE &&
            (row % VXL_CHUNK_SIDE == 0 ||
             cells[0] & cells[-VXL_CHUNK_SIDE] & ~(cells[-1] & cells[-VXL_CHUNK_SIDE - 1])))
            join_rows(labels, row, row - VXL_CHUNK_SIDE);
    }
    labels->component_count = vxl_number_sets(labels->components.at, runs);
    return VXL_OK;
}

void vxl_add_marked_cells(const vxl_labels *labels, const uint8_t *marks, vxl_rows *rows) {
    const uint32_t *component = labels->components.at;
    for (uint32_t row = 0; row < VXL_CHUNK_ROWS; row++) {
        for (uint64_t left = labels->cells.at[row]; left != 0; left ^= vxl_lowest_run(left))
            rows->at[row] |= marks[*component++] ? vxl_lowest_run(left) : 0;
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
static vxl_status describe_end_of_rows(const vxl_labels *labels, bool is_high, vxl_side *side) {
    for (uint32_t row = 0; row < VXL_CHUNK_ROWS; row++) {
        const bool is_in_set = labels->cells.at[row] >> (is_high ? 63 : 0) & 1;
        const uint32_t run = labels->first_runs[row + is_high] - is_high;
        VXL_TRY(extend(side, row + 1, is_in_set ? labels->components.at[run] : VXL_ABSENT));
    }
    return VXL_OK;
}

/* Describes a side in y or z, which is 64 rows that lie `step` apart. */
static vxl_status describe_layer(const vxl_labels *labels, uint32_t row, uint32_t step, vxl_side *side) {
    for (uint32_t done = 0; done < VXL_CHUNK_ROWS; done += VXL_CHUNK_SIDE, row += step) {
        uint32_t run = labels->first_runs[row];
        for (uint64_t left = labels->cells.at[row]; left != 0; left ^= vxl_lowest_run(left)) {
            VXL_TRY(extend(side, done + vxl_lowest_bit(left), VXL_ABSENT));
            VXL_TRY(extend(side, done + vxl_lowest_bit(left) + vxl_count_bits(vxl_lowest_run(left)),
                           labels->components.at[run++]));
        }
    }
    return extend(side, VXL_CHUNK_ROWS, VXL_ABSENT);
}

vxl_status vxl_describe_labels(const vxl_labels *labels, vxl_components *components) {
    components->marks.count = 0;
    VXL_TRY(VXL_RESERVE(NULL, components->marks, labels->component_count + 1));
    components->marks.count = labels->component_count;
    memset(components->marks.at, 0, labels->component_count);
    for (uint32_t is_high = 0; is_high < 2; is_high++) {
        const uint32_t layer = is_high * (VXL_CHUNK_SIDE - 1);
        for (int axis = 0; axis < 3; axis++)
            components->sides[axis][is_high].count = 0;
        VXL_TRY(describe_end_of_rows(labels, is_high, &components->sides[0][is_high]));
        VXL_TRY(describe_layer(labels, layer, VXL_CHUNK_SIDE, &components->sides[1][is_high]));
        VXL_TRY(describe_layer(labels, layer * VXL_CHUNK_SIDE, 1, &components->sides[2][is_high]));
    }
    return VXL_OK;
}

void vxl_components_free(vxl_components *components) {
    free(components->marks.at);
    for (int axis = 0; axis < 3; axis++)
        VXL_FREE_ALL(components->sides[axis][0].at, components->sides[axis][1].at);
}
