/* Gives a chunk's voxels their values, in up to three passes over its triangles: to find the cells with
 * layers, to find their nearest hits, and to shade. */
#include "voxelize/cpu/kernels/triangle_batch.h"
#include "voxelize/visibility.h"

typedef void (*triangle_fn)(const vxl_target *target, const vxl_triangle_records *triangle, vxl_items items);

/* A chunk's triangles, to go through more than once. */
typedef struct chunk_triangles {
    const triangle_batch *marked;
    bool has_all, is_shaded;
} chunk_triangles;

/* Lowers the id of each cell of a triangle's items to `id`, which is in the form of `least`. */
static void label(const vxl_chunk_task *task, uint32_t id, vxl_items items) {
    for (const vxl_item *item = items.first; item < items.end; item++) {
        const uint64_t filled = task->scratch->filled[brick_of(item)];
        vxl_voxel_ids *ids = task->out->ids.at + task->scratch->ranks[brick_of(item)].filled;
        for (uint64_t left = item->mask; left != 0; left &= left - 1) {
            vxl_voxel_ids *own = ids + rank_of_lowest(filled, left);
            own->least = id < own->least ? id : own->least;
            own->greatest = ~id < own->greatest ? ~id : own->greatest;
        }
    }
}

static void visit_batch(const triangle_batch *batch, triangle_fn visit, bool labels) {
    const vxl_scratch *scratch = batch->task->scratch;
    vxl_items items = {.end = scratch->items};
    for (size_t i = batch->first; i < batch->end; i++) {
        items = (vxl_items){items.end, scratch->items + scratch->item_ends[i]};
        if (batch->arrays.shadings && items.end > items.first) {
            const vxl_triangle_records triangle = records_of(batch, i);
            visit(batch->target, &triangle, items);
        }
        if (batch->arrays.ids && labels)
            label(batch->task, batch->arrays.ids[i] - 1, items);
    }
}

static vxl_status visit_all(const chunk_triangles *triangles, triangle_fn visit, bool labels) {
    const triangle_batch *marked = triangles->marked;
    if (triangles->has_all) {
        visit_batch(marked, visit, labels);
        return VXL_OK;
    }
    for (triangle_batch again = empty_batch(marked->task, marked->target, triangles->is_shaded);
         rasterize_batch(&again);) {
        visit_batch(&again, visit, labels);
        VXL_TRY(vxl_check_cancelled(marked->task->thread));
    }
    return VXL_OK;
}

/* Gives each brick its share of the voxels and of the shared cells, and returns their totals. For the
 * dominant colour, a cell of one triangle has a vote too, so it counts as shared. */
static struct vxl_brick_ranks rank_cells(const vxl_chunk_task *task) {
    vxl_scratch *scratch = task->scratch;
    const uint64_t *shared =
        task->plan->placement->colour_mode == VXL_COLOUR_DOMINANT ? scratch->filled : scratch->shared;
    struct vxl_brick_ranks ranks = {0};
    for (size_t i = 0; i < task->out->bricks.count; i++) {
        const uint32_t brick = scratch->numbers[i];
        scratch->ranks[brick] = ranks;
        scratch->shared[brick] = scratch->uniform_colours[brick] ? 0 : shared[brick];
        ranks.filled += vxl_count_bits(scratch->filled[brick]);
        ranks.shared += vxl_count_bits(scratch->shared[brick]);
    }
    return ranks;
}

/* Makes room for this many elements, all zeros, and for a spare one that takes what is dropped. */
#define RESERVE_ZEROED(list, elements)                                                                       \
    (VXL_RESERVE(NULL, list, (elements) + 1) != VXL_OK                                                       \
         ? VXL_ERROR_MEMORY                                                                                  \
         : (memset((list).at, 0, ((elements) + 1) * sizeof *(list).at), VXL_OK))

static vxl_status make_room(const vxl_chunk_task *task, vxl_target *target, uint32_t voxels) {
    const vxl_placement *placement = target->placement;
    vxl_surface_chunk *out = task->out;
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (!vxl_has_channel(vxl_made_channels(placement), channel))
            continue;
        VXL_TRY(VXL_RESERVE(NULL, out->values[channel], voxels));
        out->chunk.channels[channel].by_leaf = target->values[channel] = out->values[channel].at;
    }
    if (placement->has_ids) {
        VXL_TRY(VXL_RESERVE(NULL, out->ids, voxels));
        memset(out->ids.at, 0xFF, voxels * sizeof(vxl_voxel_ids));
    }
    const size_t shared = target->shared_cells;
    VXL_TRY(RESERVE_ZEROED(task->scratch->sums, shared));
    return RESERVE_ZEROED(task->scratch->channel_sums, (shared + 1) * vxl_count_bits(placement->varying));
}

/* Turns each shared cell's coverage into its number among those with layers, and returns their count. */
static size_t number_layered_cells(const vxl_chunk_task *task, bool has_every_cell) {
    vxl_scratch *scratch = task->scratch;
    vxl_layers *layers = scratch->layers.at;
    uint32_t count = 0;
    for (size_t i = 0; i < task->out->bricks.count; i++) {
        const uint32_t brick = scratch->numbers[i];
        uint64_t layered = 0;
        scratch->ranks[brick].layered = count;
        for (uint64_t left = scratch->shared[brick]; left != 0; left &= left - 1, layers++) {
            const bool has_layers = has_every_cell || layers->coverage & VXL_HAS_LAYERS;
            *layers = (vxl_layers){.number = has_layers ? count : VXL_ABSENT, .rank = VXL_UNSEEN};
            layered |= has_layers ? left & (0 - left) : 0;
            count += has_layers;
        }
        scratch->layered[brick] = layered;
    }
    return count;
}

/* A block that is larger than the chunk has at most one border in it along each axis, as one of the chunk's
 * size has. */
static void number_blocks(vxl_target *target) {
    const vxl_visibility *visibility = target->placement->visibility;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t side = visibility ? 1 << visibility->block_levels : 1 << VXL_MAX_CHUNK_LEVELS;
        const int32_t kept = vxl_min_int(side, 1 << VXL_MAX_CHUNK_LEVELS);
        const int32_t before = visibility ? (target->corner[axis] + visibility->shift[axis]) & (side - 1) : 0;
        target->blocks.offsets |= (uint32_t)vxl_max_int(before - (side - kept), 0) << axis * VXL_PLACE_BITS;
        target->blocks.mask |= (VXL_PLACE_MASK & (uint32_t)-kept) << axis * VXL_PLACE_BITS;
    }
}

static vxl_status prepare_layers(const chunk_triangles *triangles, vxl_target *target) {
    const vxl_chunk_task *task = triangles->marked->task;
    const bool is_dominant = target->placement->colour_mode == VXL_COLOUR_DOMINANT;
    VXL_TRY(RESERVE_ZEROED(task->scratch->layers, (size_t)target->shared_cells));
    if (!is_dominant)
        VXL_TRY(visit_all(triangles, vxl_find_layers, false));
    uint32_t coverages = 0;
    for (size_t i = 0; i < target->shared_cells; i++)
        coverages |= task->scratch->layers.at[i].coverage;
    target->has_layers = is_dominant || coverages & VXL_HAS_LAYERS;
    if (!target->has_layers)
        return VXL_OK;
    const size_t count = number_layered_cells(task, is_dominant);
    number_blocks(target);
    VXL_TRY(RESERVE_ZEROED(task->scratch->layered_cells, count));
    VXL_TRY(RESERVE_ZEROED(task->scratch->votes, is_dominant ? count : 0));
    return visit_all(triangles, vxl_draw_layers, false);
}

vxl_status vxl_fill_channels(vxl_target *target, const triangle_batch *marked, bool has_all) {
    const vxl_chunk_task *task = marked->task;
    const vxl_placement *placement = target->placement;
    const chunk_triangles triangles = {marked, has_all, vxl_is_shaded(placement)};
    const struct vxl_brick_ranks totals = rank_cells(task);
    target->shared_cells = totals.shared;
    VXL_TRY(make_room(task, target, totals.filled));
    if (placement->colour_mode != VXL_COLOUR_MEAN && totals.shared > 0)
        VXL_TRY(prepare_layers(&triangles, target));
    VXL_TRY(visit_all(&triangles, vxl_shade, true));
    for (size_t i = 0; i < task->out->bricks.count; i++) {
        const uint32_t brick = task->scratch->numbers[i];
        if (task->scratch->shared[brick] == 0)
            continue;
        if (!placement->uniform_colour)
            vxl_resolve(target, brick);
        if (placement->varying)
            vxl_resolve_channels(target, brick);
        if (placement->colour_mode == VXL_COLOUR_DOMINANT)
            vxl_count_votes(target, brick);
    }
    return placement->has_ids ? vxl_make_id_runs(NULL, task->out) : VXL_OK;
}
