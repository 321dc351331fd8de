#include "voxelize/cpu/crew.h"

#include "voxelize/cpu/deal.h"

#include <stdlib.h>

enum {
    TILES_WAITING_PER_THREAD = 8, /* enough to ride out one slow tile, or one write */
    TILES_WANTED_PER_THREAD = 16, /* so that the threads finish together */
    COLOURED_TILE_LEVELS = 6,     /* a larger one's sums and leaves outgrow a core's cache */
    SMALL_TILE_LEVELS = 4,        /* memory is saved on threads rather than on tiles below this */
    MOST_LEVELS_ABOVE_TILES = 5, /* a guess at the voxels misses needles and specks, which suit large tiles */
    LEAST_BATCH = 64,
    MOST_BATCH = 16384,
    ITEMS_PER_TRIANGLE = 4,
    BYTES_PER_TRIANGLE = sizeof(vxl_triangle_shape) + sizeof(vxl_triangle_paint) +
                         sizeof(vxl_triangle_stencil) + 2 * sizeof(uint32_t) +
                         ITEMS_PER_TRIANGLE * sizeof(vxl_item)
};

static size_t spare_items(uint32_t levels) {
    return 4 * vxl_most_items_of_triangle(levels);
}

/* For one thread, but for its batch of triangles. */
static size_t most_bytes(const vxl_placement *placement, uint32_t levels) {
    const size_t cells = placement->only_leaf ? 0 : VXL_BRICK_CELLS;
    const size_t on_bench = 4 * sizeof(uint64_t) + cells * sizeof(vxl_sums);
    const size_t waiting = sizeof(vxl_brick) + VXL_BLOCK_NODES + 2 +
                           (cells + (placement->has_ids ? VXL_BRICK_CELLS : 0)) * sizeof(uint32_t);
    return vxl_bricks_in(levels) * (on_bench + TILES_WAITING_PER_THREAD * waiting) +
           spare_items(levels) * sizeof(vxl_item);
}

/* Large tiles set up fewer triangles twice. Small ones share the work out better, and fit a batch. */
static bool is_too_coarse(const vxl_context *context, const vxl_crew *crew, const vxl_region *region,
                          uint32_t levels) {
    if (region->cube.levels - levels >= MOST_LEVELS_ABOVE_TILES ||
        vxl_tiles_may_be_too_many(context, crew->tiling.placement, region, levels - 1))
        return false;
    const double tiles = vxl_max(region->expected_voxels / (1U << 2 * levels), 1);
    const double triangles = (double)region->triangles;
    const bool repays_threads = crew->threads > 1 && triangles + region->expected_voxels / 16 > 1024;
    return (repays_threads && tiles < (double)(crew->threads * TILES_WANTED_PER_THREAD)) ||
           triangles / tiles > (double)crew->tiling.batch_triangles / 4;
}

vxl_status vxl_crew_hire(vxl_context *context, vxl_tiling tiling, const vxl_region *region, vxl_crew *crew) {
    const vxl_placement *placement = tiling.placement;
    const size_t least_share = most_bytes(placement, SMALL_TILE_LEVELS) + LEAST_BATCH * BYTES_PER_TRIANGLE;
    const size_t threads = vxl_min_size(context->threads, context->budget.tiles / least_share / 2 + 1);
    const size_t share = context->budget.tiles / threads;
    const size_t batch = vxl_max_size(vxl_min_size(share / 4 / BYTES_PER_TRIANGLE, MOST_BATCH), LEAST_BATCH);
    tiling.batch_triangles = batch;
    *crew = (vxl_crew){tiling, threads, threads * TILES_WAITING_PER_THREAD};

    uint32_t levels = (uint32_t)vxl_min_size(region->cube.levels, placement->only_leaf && !placement->has_ids
                                                                      ? VXL_MAX_TILE_LEVELS
                                                                      : COLOURED_TILE_LEVELS);
    while (levels > VXL_BRICK_LEVELS && (most_bytes(placement, levels) + batch * BYTES_PER_TRIANGLE > share ||
                                         is_too_coarse(context, crew, region, levels)))
        levels--;
    crew->tiling.levels = levels;
    crew->tiling.batch_items = ITEMS_PER_TRIANGLE * batch + spare_items(levels);
    crew->benches = calloc(crew->threads, sizeof *crew->benches);
    crew->tiles = calloc(crew->window, sizeof *crew->tiles);
    return crew->benches && crew->tiles ? VXL_OK : VXL_OUT_OF_MEMORY(context);
}

static void free_bench(vxl_workbench *bench) {
    void *const arrays[] = {bench->filled,           bench->contested,        bench->occupied,
                            bench->numbers,          bench->only_leaves,      bench->ranks,
                            bench->triangles.shapes, bench->triangles.paints, bench->triangles.stencils,
                            bench->triangles.ids,    bench->item_ends,        bench->items,
                            bench->sums.at};
    for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++)
        free(arrays[i]);
    *bench = (vxl_workbench){0};
}

vxl_status vxl_crew_equip(const vxl_crew *crew, size_t thread) {
    vxl_workbench *bench = &crew->benches[thread];
    if (bench->filled)
        return VXL_OK;
    const vxl_tiling *tiling = &crew->tiling;
    const size_t bricks = vxl_bricks_in(tiling->levels);
    const size_t batch = tiling->batch_triangles;
    const bool stencilled = tiling->placement->has_stencils;
    *bench = (vxl_workbench){
        .filled = calloc(bricks, sizeof *bench->filled),
        .contested = calloc(bricks, sizeof *bench->contested),
        .occupied = calloc(vxl_max_size(bricks, VXL_OCCUPIED_GROUP) / 64, sizeof *bench->occupied),
        .numbers = malloc(bricks * sizeof *bench->numbers),
        .only_leaves = calloc(bricks, sizeof *bench->only_leaves),
        .ranks = malloc(bricks * sizeof *bench->ranks),
        .triangles = {malloc((batch + VXL_MOST_LANES) * sizeof(vxl_triangle_shape)),
                      malloc(batch * sizeof(vxl_triangle_paint)),
                      stencilled ? malloc(batch * sizeof(vxl_triangle_stencil)) : NULL,
                      malloc(batch * sizeof(uint32_t))},
        .item_ends = malloc(batch * sizeof *bench->item_ends),
        .items = malloc(tiling->batch_items * sizeof *bench->items)};
    if (bench->filled && bench->contested && bench->occupied && bench->numbers && bench->only_leaves &&
        bench->ranks && bench->triangles.shapes && bench->triangles.paints &&
        (bench->triangles.stencils || !stencilled) && bench->triangles.ids && bench->item_ends &&
        bench->items)
        return VXL_OK;
    free_bench(bench);
    return VXL_ERROR_MEMORY;
}

void vxl_crew_free(vxl_crew *crew) {
    for (size_t i = 0; crew->benches && i < crew->threads; i++)
        free_bench(&crew->benches[i]);
    for (size_t i = 0; crew->tiles && i < crew->window; i++)
        vxl_surface_chunk_free(&crew->tiles[i]);
    free(crew->benches);
    free(crew->tiles);
    *crew = (vxl_crew){0};
}
