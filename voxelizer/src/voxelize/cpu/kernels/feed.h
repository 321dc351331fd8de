/* Hands out a tile's triangles, rasterized, in batches that fit the workbench. */
#pragma once

#include "voxelize/cpu/kernels/kernels.h"

typedef struct feed {
    vxl_cursor cursor;
    const vxl_tile_task *task;
    const vxl_canvas *canvas;
    vxl_triangle_arrays arrays;
    size_t next_bin;
    size_t first, end; /* the present batch, in the arrays; it may be empty */
    size_t prepared;   /* beyond its end lie triangles whose items did not fit */
} feed;

static inline feed feed_for(const vxl_tile_task *task, const vxl_canvas *canvas, bool painted) {
    feed made = {vxl_cursor_over(task->tiling->placement, NULL, 0), task, canvas, task->bench->triangles};
    made.arrays.paints = painted ? made.arrays.paints : NULL;
    made.arrays.ids = task->tiling->placement->has_ids ? made.arrays.ids : NULL;
    return made;
}

static inline const vxl_triangle_stencil *stencil_of(const feed *from, size_t triangle) {
    return from->arrays.stencils && from->arrays.stencils[triangle].rule ? &from->arrays.stencils[triangle]
                                                                         : NULL;
}

static inline bool has_face(feed *from) {
    while (!vxl_cursor_has_face(&from->cursor)) {
        if (from->next_bin == from->task->bin_count)
            return false;
        const vxl_spans *spans = &from->task->bins[from->next_bin++].spans;
        vxl_cursor_continue(&from->cursor, spans->at, spans->count);
    }
    return true;
}

static inline void prepare_more(feed *from) {
    const size_t capacity = from->task->tiling->batch_triangles;
    const vxl_triangle_arrays all = from->arrays;
    size_t done = 0;
    do {
        const vxl_triangle_arrays rest = {all.shapes + done, all.paints ? all.paints + done : NULL,
                                          all.stencils ? all.stencils + done : NULL,
                                          all.ids ? all.ids + done : NULL};
        done +=
            vxl_prepare_triangles(&from->cursor, from->task->tiling->kernels->snap, capacity - done, rest);
    } while (!vxl_cursor_has_face(&from->cursor) && has_face(from));
    memset(all.shapes + done, 0, LANES * sizeof *all.shapes); /* for the last group */
    from->end = 0;
    from->prepared = done;
}

/* False at the end, when the workbench still has the last batch. */
static bool rasterize_batch(feed *from) {
    if (from->end == from->prepared) {
        if (!has_face(from))
            return false;
        prepare_more(from);
    }
    const vxl_tiling *tiling = from->task->tiling;
    vxl_workbench *bench = from->task->bench;
    const vxl_item *full = bench->items + tiling->batch_items - vxl_most_items_of_triangle(tiling->levels);
    vxl_item *end = bench->items;
    vxl_small_group group;
    for (from->first = from->end; from->end < from->prepared && end <= full; from->end++) {
        const vxl_triangle_shape *shape = &from->arrays.shapes[from->end];
        const vxl_triangle_stencil *stencil = stencil_of(from, from->end);
        const size_t lane = (from->end - from->first) % LANES;
        if (lane == 0)
            vxl_test_small(from->canvas, shape, &group);
        const vxl_items items = {end, group.is_small >> lane & 1
                                          ? vxl_add_small(from->canvas, &group, lane, end)
                                          : vxl_rasterize(from->canvas, shape, end)};
        end = stencil && items.end > items.first ? vxl_cut(from->canvas, shape, stencil, items) : items.end;
        bench->item_ends[from->end] = (uint32_t)(end - bench->items);
    }
    return true;
}
