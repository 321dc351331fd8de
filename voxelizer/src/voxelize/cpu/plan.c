/* Sizes a region's chunks and batches to the memory budget, and allocates the threads' scratch memory. */
#include "voxelize/cpu/plan.h"

#include "base/arrays.h"
#include "voxelize/cpu/binning.h"

enum {
    CHUNKS_WAITING_PER_THREAD = 8, /* enough to cover one slow chunk, or one write */
    CHUNKS_WANTED_PER_THREAD = 16, /* so that the threads finish together */
    COLOURED_CHUNK_LEVELS = 6,     /* a larger chunk's sums and colours outgrow a core's cache */
    SMALL_CHUNK_LEVELS = 4,        /* rather than go below this, fewer threads are used */
    /* The estimate of the voxels misses needles and specks, which suit large chunks. */
    MOST_LEVELS_ABOVE_CHUNKS = 5,
    LEAST_BATCH = 64,
    MOST_BATCH = 16384,
    ITEMS_PER_TRIANGLE = 4
};

static size_t bytes_per_triangle(const vxl_placement *placement) {
    return sizeof(vxl_triangle_shape) + sizeof(vxl_triangle_shading) + sizeof(vxl_alpha_test) +
           sizeof(vxl_triangle_plane) + vxl_count_bits(placement->sampled) * sizeof(vxl_channel_shading) +
           2 * sizeof(uint32_t) + ITEMS_PER_TRIANGLE * sizeof(vxl_item);
}

static size_t bytes_per_shared_cell(const vxl_placement *placement) {
    const vxl_colour_mode mode = placement->colour_mode;
    return (vxl_is_shaded(placement) ? sizeof(vxl_sums) : 0) +
           vxl_count_bits(placement->varying) * sizeof(vxl_channel_sums) +
           (mode != VXL_COLOUR_MEAN ? sizeof(vxl_layers) + sizeof(vxl_layered_cell) : 0) +
           (mode == VXL_COLOUR_DOMINANT ? sizeof(vxl_votes) : 0);
}

static size_t spare_items(uint32_t levels) {
    return 4 * vxl_most_items_of_triangle(levels);
}

/* The most memory that one thread needs for chunks of this size, apart from its batch of triangles. */
static size_t most_bytes(const vxl_placement *placement, uint32_t levels) {
    const size_t in_scratch = 5 * sizeof(uint64_t) + VXL_BRICK_CELLS * bytes_per_shared_cell(placement);
    const size_t per_voxel =
        vxl_bytes_of_values(placement) + (placement->has_ids ? sizeof(vxl_voxel_ids) : 0);
    const size_t waiting = sizeof(vxl_brick) + VXL_BLOCK_NODES + 2 + VXL_BRICK_CELLS * per_voxel;
    return vxl_bricks_in(levels) * (in_scratch + CHUNKS_WAITING_PER_THREAD * waiting) +
           spare_items(levels) * sizeof(vxl_item);
}

/* Whether smaller chunks would be better. Large ones set up fewer triangles twice, but small ones share the
 * work out more evenly and fit one batch. */
static bool is_too_coarse(const vxl_context *context, const vxl_cpu_plan *plan, const vxl_region *region,
                          uint32_t levels) {
    if (region->cube.levels - levels >= MOST_LEVELS_ABOVE_CHUNKS ||
        vxl_chunks_may_be_too_many(context, plan->placement, region, levels - 1))
        return false;
    const double chunks = vxl_max(region->expected_voxels / (1U << 2 * levels), 1);
    const double triangles = (double)region->triangles;
    const bool repays_threads = plan->threads > 1 && triangles + region->expected_voxels / 16 > 1024;
    return (repays_threads && chunks < (double)(plan->threads * CHUNKS_WANTED_PER_THREAD)) ||
           triangles / chunks > (double)plan->batch_triangles / 4;
}

vxl_status vxl_cpu_plan_make(vxl_context *context, const vxl_region *region, vxl_cpu_plan *plan) {
    const vxl_placement *placement = plan->placement;
    assert(!plan->scratch && !plan->chunks);
    const size_t per_triangle = bytes_per_triangle(placement);
    const size_t least_share = most_bytes(placement, SMALL_CHUNK_LEVELS) + LEAST_BATCH * per_triangle;
    const size_t threads = vxl_min_size(context->threads, context->budget.cpu_chunks / least_share / 2 + 1);
    const size_t share = context->budget.cpu_chunks / threads;
    const size_t batch = vxl_max_size(vxl_min_size(share / 4 / per_triangle, MOST_BATCH), LEAST_BATCH);
    plan->batch_triangles = batch;
    plan->threads = threads;
    plan->lookahead = threads * CHUNKS_WAITING_PER_THREAD;

    uint32_t levels = (uint32_t)vxl_min_size(
        region->cube.levels,
        !vxl_is_shaded(placement) && !placement->has_ids ? VXL_MAX_CHUNK_LEVELS : COLOURED_CHUNK_LEVELS);
    while (levels > VXL_BRICK_LEVELS && (most_bytes(placement, levels) + batch * per_triangle > share ||
                                         is_too_coarse(context, plan, region, levels)))
        levels--;
    plan->levels = levels;
    plan->batch_items = ITEMS_PER_TRIANGLE * batch + spare_items(levels);
    VXL_TRY(VXL_ALLOCATE(context, plan->scratch, plan->threads));
    return VXL_ALLOCATE(context, plan->chunks, plan->lookahead);
}

static void free_scratch(vxl_scratch *scratch) {
    vxl_free_triangles(&scratch->triangles);
    VXL_FREE_ALL(scratch->filled, scratch->shared, scratch->layered, scratch->occupied, scratch->numbers,
                 scratch->uniform_colours, scratch->ranks, scratch->item_ends, scratch->items,
                 scratch->sums.at, scratch->channel_sums.at, scratch->layers.at, scratch->layered_cells.at,
                 scratch->votes.at);
    *scratch = (vxl_scratch){0};
}

vxl_status vxl_allocate_scratch(const vxl_cpu_plan *plan, size_t thread) {
    vxl_scratch *scratch = &plan->scratch[thread];
    if (scratch->filled)
        return VXL_OK;
    const size_t bricks = vxl_bricks_in(plan->levels);
    const size_t batch = plan->batch_triangles;
    *scratch = (vxl_scratch){
        .filled = calloc(bricks, sizeof *scratch->filled),
        .shared = calloc(bricks, sizeof *scratch->shared),
        .layered = malloc(bricks * sizeof *scratch->layered),
        .occupied = calloc(vxl_max_size(bricks, VXL_OCCUPIED_GROUP) / 64, sizeof *scratch->occupied),
        .numbers = malloc(bricks * sizeof *scratch->numbers),
        .uniform_colours = calloc(bricks, sizeof *scratch->uniform_colours),
        .ranks = malloc(bricks * sizeof *scratch->ranks),
        .item_ends = malloc(batch * sizeof *scratch->item_ends),
        .items = malloc(plan->batch_items * sizeof *scratch->items)};
    if (scratch->filled && scratch->shared && scratch->layered && scratch->occupied && scratch->numbers &&
        scratch->uniform_colours && scratch->ranks && scratch->item_ends && scratch->items &&
        vxl_allocate_triangles(plan->placement, batch + VXL_MOST_LANES, &scratch->triangles))
        return VXL_OK;
    free_scratch(scratch);
    return VXL_ERROR_MEMORY;
}

void vxl_cpu_plan_free(vxl_cpu_plan *plan) {
    for (size_t i = 0; plan->scratch && i < plan->threads; i++)
        free_scratch(&plan->scratch[i]);
    for (size_t i = 0; plan->chunks && i < plan->lookahead; i++)
        vxl_surface_chunk_free(&plan->chunks[i]);
    VXL_FREE_ALL(plan->scratch, plan->chunks);
    *plan = (vxl_cpu_plan){0};
}
