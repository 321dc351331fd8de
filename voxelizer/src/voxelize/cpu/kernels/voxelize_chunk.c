/* Voxelizes one chunk: marks its cells, lists them in Morton order, and has their channels filled. */
#include "voxelize/cpu/kernels/triangle_batch.h"

KERNEL void mark(const vxl_scratch *scratch, const vxl_item *item) {
    scratch->filled[brick_of(item)] |= item->mask;
    scratch->occupied[brick_of(item) / 64] |= (uint64_t)1 << brick_of(item) % 64;
}

static void mark_batch(const triangle_batch *batch) {
    const vxl_scratch scratch = *batch->task->scratch;
    const vxl_item *end = scratch.items + (batch->end > batch->first ? scratch.item_ends[batch->end - 1] : 0);
    for (const vxl_item *item = scratch.items; item < end; item++)
        mark(&scratch, item);
}

/* Marks the cells, and finds the shared ones and the bricks whose triangles all have one flat colour. */
static void mark_batch_for_colour(const triangle_batch *batch) {
    const vxl_scratch scratch = *batch->task->scratch;
    const vxl_item *item = scratch.items;
    for (size_t i = batch->first; i < batch->end; i++) {
        const vxl_triangle_records triangle = records_of(batch, i);
        const uint32_t colour = triangle.shading ? vxl_flat_colour(batch->target, &triangle) : 0;
        for (const vxl_item *end = scratch.items + scratch.item_ends[i]; item < end; item++) {
            const uint32_t brick = brick_of(item);
            const uint64_t filled = scratch.filled[brick];
            scratch.shared[brick] |= filled & item->mask;
            scratch.uniform_colours[brick] =
                colour & (0U - (uint32_t)((filled == 0) | (scratch.uniform_colours[brick] == colour)));
            mark(&scratch, item);
        }
    }
}

/* Lists the numbers of the occupied bricks in Morton order, clears their bits, and returns their count. */
static size_t number_bricks(const vxl_chunk_task *task) {
    enum { WORDS_AT_ONCE = VXL_OCCUPIED_GROUP / 64 };
    const vxl_scratch scratch = *task->scratch;
    size_t count = 0;
    for (uint32_t group = 0; group < vxl_bricks_in(task->cube.levels); group += VXL_OCCUPIED_GROUP) {
        uint64_t *own = scratch.occupied + group / 64;
        uint64_t any = 0;
        for (int i = 0; i < WORDS_AT_ONCE; i++)
            any |= own[i];
        for (uint32_t i = 0; any != 0 && i < WORDS_AT_ONCE; own[i++] = 0) {
            for (uint64_t bits = own[i]; bits != 0; bits &= bits - 1)
                scratch.numbers[count++] = (uint16_t)(group + 64 * i + vxl_lowest_bit(bits));
        }
    }
    return count;
}

static vxl_status list_bricks(const vxl_chunk_task *task, size_t count) {
    const vxl_scratch scratch = *task->scratch;
    vxl_surface_chunk *surface = task->out;
    surface->bricks.count = 0;
    VXL_TRY(VXL_RESERVE(NULL, surface->bricks, count));
    const uint32_t *places = task->plan->tables->places;
    const uint32_t *corner = task->cube.corner;
    const uint32_t first[2] = {corner[0] / 4 | corner[1] / 4 << VXL_ADDRESS_BITS, corner[2] / 4};
    vxl_brick *out = surface->bricks.at;
    for (size_t i = 0; i < count; i++) {
        const uint32_t brick = scratch.numbers[i];
        const uint32_t at = places[brick % 64] + 4 * places[brick / 64 % 64] + 16 * places[brick / 4096];
        const uint32_t xy = (at & VXL_PLACE_MASK) | (at >> VXL_PLACE_BITS & VXL_PLACE_MASK)
                                                        << VXL_ADDRESS_BITS;
        const uint64_t mask = scratch.filled[brick];
        out[i] = (vxl_brick){{first[0] + xy, first[1] + (at >> 2 * VXL_PLACE_BITS)},
                             {(uint32_t)mask, (uint32_t)(mask >> 32)}};
    }
    surface->bricks.count = count;
    return VXL_OK;
}

static bool may_fit_one_batch(const vxl_chunk_task *task) {
    uint64_t triangles = 0;
    for (size_t i = 0; i < task->bin_count; i++)
        triangles += task->bins[i].triangles;
    return triangles + VXL_MAX_SUBTRIANGLES <= task->plan->batch_triangles;
}

static vxl_status voxelize_chunk(const vxl_chunk_task *task) {
    const vxl_placement *placement = task->plan->placement;
    assert(task->cube.levels <= task->plan->levels);
    vxl_scratch *scratch = task->scratch;
    vxl_target target = {task->plan->tables, placement->scene->texels.at, .is_thin = placement->is_thin,
                         .scratch = scratch, .placement = placement};
    for (int axis = 0; axis < 3; axis++) {
        target.corner[axis] = (int32_t)task->cube.corner[axis];
        target.first[axis] = vxl_max_int(placement->low[axis] - target.corner[axis], 0);
        target.last[axis] =
            vxl_min_int(placement->high[axis] - target.corner[axis], 1 << task->cube.levels) - 1;
    }
    task->out->chunk = (vxl_chunk){.cube = task->cube};
    vxl_set_uniform_values(placement, &task->out->chunk);
    const bool shaded = task->detail == VXL_VOXELS && vxl_is_shaded(placement);
    triangle_batch triangles = empty_batch(task, &target, shaded && may_fit_one_batch(task));
    size_t batches = 0;
    vxl_status status = VXL_OK;
    for (; status == VXL_OK && rasterize_batch(&triangles); batches++) {
        (shaded ? mark_batch_for_colour : mark_batch)(&triangles);
        status = vxl_check_cancelled(task->thread);
    }
    const size_t bricks = number_bricks(task);
    if (status == VXL_OK)
        status = list_bricks(task, bricks);
    if (status == VXL_OK && bricks > 0)
        vxl_count_blocks(task->out->bricks.at, bricks, &task->out->chunk);
    const bool needs_voxels = bricks > 0 && task->detail == VXL_VOXELS;
    if (status == VXL_OK && needs_voxels)
        status = vxl_make_child_masks(NULL, target.tables->packings, task->out);
    if (status == VXL_OK && needs_voxels && (shaded || placement->has_ids))
        status =
            vxl_fill_channels(&target, &triangles, batches == 1 && (triangles.arrays.shadings || !shaded));

    for (size_t i = 0; i < bricks; i++)
        scratch->filled[scratch->numbers[i]] = 0;
    for (size_t i = 0; i < bricks && shaded; i++)
        scratch->shared[scratch->numbers[i]] = 0;
    return status;
}

const vxl_kernels FOR_THIS_SET(vxl_kernels) = {vxl_snap_ordinary, voxelize_chunk, vxl_find_distances};
