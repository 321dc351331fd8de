/* One tile, from its triangles to its voxel list: mark the cells, rank them, and colour them. */
#include "cpu/child_masks.h"
#include "cpu/kernels/feed.h"

KERNEL void mark(const vxl_workbench *bench, const vxl_item *item) {
    bench->filled[brick_of(item)] |= item->mask;
    bench->occupied[brick_of(item) / 64] |= (uint64_t)1 << brick_of(item) % 64;
}

static void mark_batch(const feed *from) {
    const vxl_workbench bench = *from->task->bench;
    const vxl_item *end = bench.items + (from->end > from->first ? bench.item_ends[from->end - 1] : 0);
    for (const vxl_item *item = bench.items; item < end; item++)
        mark(&bench, item);
}

/* Also finds the cells that triangles share, and the bricks in which that cannot matter. */
static void mark_batch_for_colour(const feed *from) {
    const vxl_workbench bench = *from->task->bench;
    const vxl_item *item = bench.items;
    for (size_t i = from->first; i < from->end; i++) {
        const uint32_t leaf = from->arrays.paints
                                  ? vxl_flat_leaf(from->canvas, &from->arrays.paints[i], stencil_of(from, i))
                                  : 0;
        for (const vxl_item *end = bench.items + bench.item_ends[i]; item < end; item++) {
            const uint32_t brick = brick_of(item);
            const uint64_t filled = bench.filled[brick];
            bench.contested[brick] |= filled & item->mask;
            bench.only_leaves[brick] =
                leaf & (0U - (uint32_t)((filled == 0) | (bench.only_leaves[brick] == leaf)));
            mark(&bench, item);
        }
    }
}

static void shade_batch(const feed *from) {
    const vxl_workbench *bench = from->task->bench;
    vxl_items items = {.end = bench->items};
    for (size_t i = from->first; i < from->end; i++) {
        items = (vxl_items){items.end, bench->items + bench->item_ends[i]};
        if (items.end > items.first)
            vxl_shade(from->canvas, &from->arrays.shapes[i], &from->arrays.paints[i], stencil_of(from, i),
                      items);
    }
}

KERNEL size_t occupied_words(const vxl_tile_task *task) {
    return (vxl_bricks_in(task->tiling->levels) + 63) / 64;
}

/* Runs the statement for each brick that has a cell, in Morton order. */
#define FOR_EACH_BRICK(task, brick)                                                                          \
    for (uint32_t word = 0, word_count = (uint32_t)occupied_words(task); word < word_count; word++)          \
        for (uint64_t bits = (task)->bench->occupied[word], brick = 0;                                       \
             bits != 0 && (brick = 64 * word + lowest_bit(bits), true);                                      \
             bits &= bits - 1) // NOLINT(bugprone-macro-parentheses)

static vxl_status list_bricks(const vxl_tile_task *task) {
    const vxl_workbench *bench = task->bench;
    vxl_tile *tile = task->tile;
    size_t count = 0;
    for (size_t word = 0; word < occupied_words(task); word++)
        count += count_bits(bench->occupied[word]);
    tile->bricks.count = 0;
    VXL_TRY(VXL_RESERVE(NULL, tile->bricks, count));
    const uint32_t *places = task->tiling->tables->places;
    const uint32_t *corner = task->cube.corner;
    const uint32_t first[2] = {corner[0] / 4 | corner[1] / 4 << VXL_ADDRESS_BITS, corner[2] / 4};
    vxl_brick *out = tile->bricks.at;
    FOR_EACH_BRICK(task, brick) {
        const uint32_t at = places[brick % 64] + 4 * places[brick / 64 % 64] + 16 * places[brick / 4096];
        const uint32_t xy = (at & VXL_PLACE_MASK) | (at >> VXL_PLACE_BITS & VXL_PLACE_MASK)
                                                        << VXL_ADDRESS_BITS;
        const uint64_t mask = bench->filled[brick];
        *out++ = (vxl_brick){{first[0] + xy, first[1] + (at >> 2 * VXL_PLACE_BITS)},
                             {(uint32_t)mask, (uint32_t)(mask >> 32)}};
    }
    tile->bricks.count = count;
    return VXL_OK;
}

/* Makes room for the leaves and the sums, and gives each brick its share of both. */
static vxl_status rank_cells(const vxl_tile_task *task) {
    vxl_workbench *bench = task->bench;
    struct vxl_brick_ranks ranks = {0};
    FOR_EACH_BRICK(task, brick) {
        bench->ranks[brick] = ranks;
        bench->contested[brick] = bench->only_leaves[brick] ? 0 : bench->contested[brick];
        ranks.filled += count_bits(bench->filled[brick]);
        ranks.contested += count_bits(bench->contested[brick]);
    }
    VXL_TRY(VXL_RESERVE(NULL, task->tile->leaves, ranks.filled));
    VXL_TRY(VXL_RESERVE(NULL, bench->sums, ranks.contested + 1));
    memset(bench->sums.at, 0, ranks.contested * sizeof(vxl_sums));
    return VXL_OK;
}

/* `marked` is the feed that marked the cells. Unless one painted batch was all, the triangles come again. */
static vxl_status colour_cells(const vxl_tile_task *task, vxl_canvas *canvas, const feed *marked,
                               size_t batches) {
    VXL_TRY(rank_cells(task));
    task->tile->tree.leaves = canvas->leaves = task->tile->leaves.at;
    if (batches == 1 && marked->arrays.paints) {
        shade_batch(marked);
    } else {
        for (feed again = feed_for(task, canvas, true); rasterize_batch(&again);) {
            shade_batch(&again);
            VXL_TRY(vxl_hand_may_go_on(task->hand));
        }
    }
    FOR_EACH_BRICK(task, brick) {
        if (task->bench->contested[brick] != 0)
            vxl_resolve(canvas, (uint32_t)brick);
    }
    return VXL_OK;
}

static bool may_fit_one_batch(const vxl_tile_task *task) {
    uint64_t triangles = 0;
    for (size_t i = 0; i < task->bin_count; i++)
        triangles += task->bins[i].triangles;
    return triangles + VXL_MAX_PIECES <= task->tiling->batch_triangles;
}

static vxl_status fill_tile(const vxl_tile_task *task, vxl_canvas *canvas, bool painted) {
    feed triangles = feed_for(task, canvas, painted && may_fit_one_batch(task));
    size_t batches = 0;
    for (; rasterize_batch(&triangles); batches++) {
        (painted ? mark_batch_for_colour : mark_batch)(&triangles);
        VXL_TRY(vxl_hand_may_go_on(task->hand));
    }
    VXL_TRY(list_bricks(task));
    vxl_tile *tile = task->tile;
    VXL_TRY(vxl_tree_of_bricks(NULL, tile->bricks.at, tile->bricks.count, task->detail, tile));
    return painted && tile->bricks.count > 0 ? colour_cells(task, canvas, &triangles, batches) : VXL_OK;
}

vxl_status vxl_voxelize_tile(const vxl_tile_task *task) {
    const vxl_placement *placement = task->tiling->placement;
    vxl_workbench *bench = task->bench;
    vxl_canvas canvas = {task->tiling->tables, placement->scene->texels.at, .bench = bench};
    for (int axis = 0; axis < 3; axis++) {
        canvas.corner[axis] = (int32_t)task->cube.corner[axis];
        canvas.first[axis] = most(placement->low[axis] - canvas.corner[axis], 0);
        canvas.last[axis] = least(placement->high[axis] - canvas.corner[axis], 1 << task->cube.levels) - 1;
    }
    task->tile->tree = (vxl_subtree){.cube = task->cube, .only_leaf = placement->only_leaf};
    const bool painted = task->detail == VXL_NODES && !placement->only_leaf;
    const vxl_status status = fill_tile(task, &canvas, painted);

    FOR_EACH_BRICK(task, brick) {
        bench->filled[brick] = 0;
        if (painted)
            bench->contested[brick] = 0;
    }
    memset(bench->occupied, 0, occupied_words(task) * sizeof *bench->occupied);
    return status;
}
