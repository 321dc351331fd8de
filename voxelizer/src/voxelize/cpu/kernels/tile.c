/* One tile, from its triangles to its voxel list: mark the cells, rank them, and colour them. */
#include "voxelize/cpu/kernels/feed.h"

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

/* Lowers the id of each cell that a triangle fills to the triangle's. */
static void label_batch(const feed *from) {
    const vxl_workbench *bench = from->task->bench;
    const vxl_item *item = bench->items;
    for (size_t i = from->first; i < from->end; i++) {
        const uint32_t id = from->arrays.ids[i] - 1;
        for (const vxl_item *end = bench->items + bench->item_ends[i]; item < end; item++) {
            const uint64_t filled = bench->filled[brick_of(item)];
            uint32_t *ids = from->task->tile->ids.at + bench->ranks[brick_of(item)].filled;
            for (uint64_t left = item->mask; left != 0; left &= left - 1) {
                uint32_t *own = ids + vxl_count_bits(filled & ~left & (left - 1));
                *own = id < *own ? id : *own;
            }
        }
    }
}

static void sample_batch(const feed *from) {
    if (from->arrays.paints)
        shade_batch(from);
    if (from->arrays.ids)
        label_batch(from);
}

/* Lists the bricks that have a cell, in Morton order, and forgets which they were. Returns their count. */
static size_t number_bricks(const vxl_tile_task *task) {
    enum { WORDS_AT_ONCE = VXL_OCCUPIED_GROUP / 64 };
    const vxl_workbench bench = *task->bench;
    size_t count = 0;
    for (uint32_t group = 0; group < vxl_bricks_in(task->cube.levels); group += VXL_OCCUPIED_GROUP) {
        uint64_t *own = bench.occupied + group / 64;
        uint64_t any = 0;
        for (int i = 0; i < WORDS_AT_ONCE; i++)
            any |= own[i];
        for (uint32_t i = 0; any != 0 && i < WORDS_AT_ONCE; own[i++] = 0) {
            for (uint64_t bits = own[i]; bits != 0; bits &= bits - 1)
                bench.numbers[count++] = (uint16_t)(group + 64 * i + vxl_lowest_bit(bits));
        }
    }
    return count;
}

static vxl_status list_bricks(const vxl_tile_task *task, size_t count) {
    const vxl_workbench bench = *task->bench;
    vxl_surface_chunk *tile = task->tile;
    tile->bricks.count = 0;
    VXL_TRY(VXL_RESERVE(NULL, tile->bricks, count));
    const uint32_t *places = task->tiling->tables->places;
    const uint32_t *corner = task->cube.corner;
    const uint32_t first[2] = {corner[0] / 4 | corner[1] / 4 << VXL_ADDRESS_BITS, corner[2] / 4};
    vxl_brick *out = tile->bricks.at;
    for (size_t i = 0; i < count; i++) {
        const uint32_t brick = bench.numbers[i];
        const uint32_t at = places[brick % 64] + 4 * places[brick / 64 % 64] + 16 * places[brick / 4096];
        const uint32_t xy = (at & VXL_PLACE_MASK) | (at >> VXL_PLACE_BITS & VXL_PLACE_MASK)
                                                        << VXL_ADDRESS_BITS;
        const uint64_t mask = bench.filled[brick];
        out[i] = (vxl_brick){{first[0] + xy, first[1] + (at >> 2 * VXL_PLACE_BITS)},
                             {(uint32_t)mask, (uint32_t)(mask >> 32)}};
    }
    tile->bricks.count = count;
    return VXL_OK;
}

/* Makes room for the voxels' values and the sums, and gives each brick its share of them. */
static vxl_status rank_cells(const vxl_tile_task *task, bool painted) {
    vxl_workbench *bench = task->bench;
    struct vxl_brick_ranks ranks = {0};
    for (size_t i = 0; i < task->tile->bricks.count; i++) {
        const uint32_t brick = bench->numbers[i];
        bench->ranks[brick] = ranks;
        bench->contested[brick] = bench->only_leaves[brick] ? 0 : bench->contested[brick];
        ranks.filled += vxl_count_bits(bench->filled[brick]);
        ranks.contested += vxl_count_bits(bench->contested[brick]);
    }
    VXL_TRY(VXL_RESERVE(NULL, task->tile->colours, painted ? ranks.filled : 0));
    if (task->tiling->placement->has_ids) {
        VXL_TRY(VXL_RESERVE(NULL, task->tile->ids, ranks.filled));
        memset(task->tile->ids.at, 0xFF, ranks.filled * sizeof(uint32_t));
    }
    VXL_TRY(VXL_RESERVE(NULL, bench->sums, ranks.contested + 1));
    memset(bench->sums.at, 0, ranks.contested * sizeof(vxl_sums));
    return VXL_OK;
}

/* Gives the voxels their colours and ids. `marked` is the feed that marked the cells. Unless its one batch
 * has all that is needed, the triangles are rasterized again. */
static vxl_status fill_channels(const vxl_tile_task *task, vxl_canvas *canvas, const feed *marked,
                                size_t batches, bool painted) {
    VXL_TRY(rank_cells(task, painted));
    task->tile->chunk.colour.by_leaf = canvas->leaves = painted ? task->tile->colours.at : NULL;
    if (batches == 1 && (marked->arrays.paints || !painted)) {
        sample_batch(marked);
    } else {
        for (feed again = feed_for(task, canvas, painted); rasterize_batch(&again);) {
            sample_batch(&again);
            VXL_TRY(vxl_check_cancelled(task->thread));
        }
    }
    for (size_t i = 0; i < task->tile->bricks.count; i++) {
        if (task->bench->contested[task->bench->numbers[i]] != 0)
            vxl_resolve(canvas, task->bench->numbers[i]);
    }
    return marked->arrays.ids ? vxl_make_id_runs(NULL, task->tile) : VXL_OK;
}

static bool may_fit_one_batch(const vxl_tile_task *task) {
    uint64_t triangles = 0;
    for (size_t i = 0; i < task->bin_count; i++)
        triangles += task->bins[i].triangles;
    return triangles + VXL_MAX_PIECES <= task->tiling->batch_triangles;
}

static vxl_status mark_cells(feed *triangles, bool painted, size_t *batches) {
    for (*batches = 0; rasterize_batch(triangles); ++*batches) {
        (painted ? mark_batch_for_colour : mark_batch)(triangles);
        VXL_TRY(vxl_check_cancelled(triangles->task->thread));
    }
    return VXL_OK;
}

static vxl_status voxelize_tile(const vxl_tile_task *task) {
    const vxl_placement *placement = task->tiling->placement;
    vxl_workbench *bench = task->bench;
    vxl_canvas canvas = {task->tiling->tables, placement->scene->texels.at, .is_thin = placement->is_thin,
                         .bench = bench};
    for (int axis = 0; axis < 3; axis++) {
        canvas.corner[axis] = (int32_t)task->cube.corner[axis];
        canvas.first[axis] = vxl_max_int(placement->low[axis] - canvas.corner[axis], 0);
        canvas.last[axis] =
            vxl_min_int(placement->high[axis] - canvas.corner[axis], 1 << task->cube.levels) - 1;
    }
    task->tile->chunk = (vxl_chunk){.cube = task->cube, .colour.uniform = placement->only_leaf};
    const bool painted = task->detail == VXL_VOXELS && !placement->only_leaf;
    feed triangles = feed_for(task, &canvas, painted && may_fit_one_batch(task));
    size_t batches = 0;
    vxl_status status = mark_cells(&triangles, painted, &batches);
    const size_t bricks = number_bricks(task);
    if (status == VXL_OK)
        status = list_bricks(task, bricks);
    if (status == VXL_OK && bricks > 0)
        vxl_count_blocks(task->tile->bricks.at, bricks, &task->tile->chunk);
    if (status == VXL_OK && bricks > 0 && task->detail == VXL_VOXELS) {
        status = vxl_make_child_masks(NULL, canvas.tables->packings, task->tile);
        if (status == VXL_OK && (painted || placement->has_ids))
            status = fill_channels(task, &canvas, &triangles, batches, painted);
    }

    for (size_t i = 0; i < bricks; i++)
        bench->filled[bench->numbers[i]] = 0;
    for (size_t i = 0; i < bricks && painted; i++)
        bench->contested[bench->numbers[i]] = 0;
    return status;
}

const vxl_kernels FOR_THIS_SET(vxl_kernels) = {vxl_snap_ordinary, voxelize_tile};
