/* Prepares and rasterizes a chunk's triangles, in batches that fit a thread's scratch memory. */
#pragma once

#include "voxelize/cpu/kernels/kernels.h"

typedef struct triangle_batch {
    vxl_triangle_cursor cursor;
    const vxl_chunk_task *task;
    const vxl_target *target;
    vxl_triangle_arrays arrays;
    size_t next_bin;
    size_t first, end; /* the present batch, in the arrays; it may be empty */
    size_t prepared;   /* triangles from `end` to here wait, as their items did not fit */
} triangle_batch;

static inline triangle_batch empty_batch(const vxl_chunk_task *task, const vxl_target *target, bool shaded) {
    triangle_batch made = {vxl_cursor_over_spans(task->plan->placement, NULL, 0), task, target,
                           task->scratch->triangles};
    made.arrays.shadings = shaded ? made.arrays.shadings : NULL;
    made.arrays.planes = shaded ? made.arrays.planes : NULL;
    made.arrays.channels = shaded ? made.arrays.channels : NULL;
    made.arrays.ids = task->detail == VXL_VOXELS ? made.arrays.ids : NULL;
    return made;
}

static inline const vxl_alpha_test *alpha_test_of(const triangle_batch *batch, size_t triangle) {
    return batch->arrays.alpha_tests && batch->arrays.alpha_tests[triangle].rule
               ? &batch->arrays.alpha_tests[triangle]
               : NULL;
}

static inline vxl_triangle_records records_of(const triangle_batch *batch, size_t triangle) {
    const vxl_triangle_arrays own = vxl_triangles_from(batch->target->placement, batch->arrays, triangle);
    return (vxl_triangle_records){own.shapes, own.shadings, alpha_test_of(batch, triangle), own.planes,
                                  own.channels};
}

static inline bool has_face(triangle_batch *batch) {
    while (!vxl_cursor_has_face(&batch->cursor)) {
        if (batch->next_bin == batch->task->bin_count)
            return false;
        const vxl_spans *spans = &batch->task->bins[batch->next_bin++].spans;
        vxl_cursor_continue(&batch->cursor, spans->at, spans->count);
    }
    return true;
}

static inline void prepare_more(triangle_batch *batch) {
    const size_t capacity = batch->task->plan->batch_triangles;
    const vxl_triangle_arrays all = batch->arrays;
    size_t done = 0;
    do {
        const vxl_triangle_arrays rest = vxl_triangles_from(batch->target->placement, all, done);
        done += vxl_prepare_triangles(&batch->cursor, vxl_snap_ordinary, capacity - done, rest);
    } while (!vxl_cursor_has_face(&batch->cursor) && has_face(batch));
    memset(all.shapes + done, 0, LANES * sizeof *all.shapes); /* pads the last group of lanes */
    batch->end = 0;
    batch->prepared = done;
}

/* Rasterizes the next batch into the scratch items. False at the end, which leaves the last batch there. */
static inline bool rasterize_batch(triangle_batch *batch) {
    if (batch->end == batch->prepared) {
        if (!has_face(batch))
            return false;
        prepare_more(batch);
    }
    const vxl_cpu_plan *plan = batch->task->plan;
    vxl_scratch *scratch = batch->task->scratch;
    const vxl_item *full = scratch->items + plan->batch_items - vxl_most_items_of_triangle(plan->levels);
    vxl_item *end = scratch->items;
    vxl_small_group group;
    for (batch->first = batch->end; batch->end < batch->prepared && end <= full; batch->end++) {
        const vxl_triangle_shape *shape = &batch->arrays.shapes[batch->end];
        const vxl_alpha_test *alpha_test = alpha_test_of(batch, batch->end);
        const size_t lane = (batch->end - batch->first) % LANES;
        if (lane == 0)
            vxl_test_small(batch->target, shape, &group);
        const vxl_items items = {end, group.is_small >> lane & 1
                                          ? vxl_add_small(batch->target, &group, lane, end)
                                          : vxl_rasterize(batch->target, shape, end)};
        end = alpha_test && items.end > items.first ? vxl_cut_out(batch->target, shape, alpha_test, items)
                                                    : items.end;
        scratch->item_ends[batch->end] = (uint32_t)(end - scratch->items);
    }
    return true;
}

/* fill_channels.c. Gives the marked and listed voxels their values. `marked` is the last batch that marked
 * cells. Unless it `has_all` the triangles, and all that is needed of them, they are rasterized again. */
#define vxl_fill_channels FOR_THIS_SET(vxl_fill_channels)
vxl_status vxl_fill_channels(vxl_target *target, const triangle_batch *marked, bool has_all);
