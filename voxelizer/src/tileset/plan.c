#include "tileset/plan.h"

#include "formats/svoz/pack.h"
#include "tileset/tile_chunks.h"
#include "voxelize/cpu/backend.h"
#include "voxelize/region_walk.h"

#include <math.h>
#include <stdlib.h>

enum { PIECES_PER_SAMPLE = 16, MOST_SAMPLES = 4, VOXELS_OF_MESH_ITEM = 1 << 18, COST_OF_TRIANGLE = 4 };
#define MOST_BYTES_PER_VOXEL 4.0
#define LEAST_BYTES_PER_VOXEL (1.0 / 256) /* or a plain box would be one item, however large */

/* Items are put together from pieces: cubes of whole 2x2x2 groups of tiles, which are not worth splitting. */
typedef struct piece {
    vxl_cell_range cells;
    double voxels, triangles;
} piece;

typedef struct planner {
    vxl_batch_worker *worker;
    vxl_plan *plan;
    vxl_subgrid_places places;
    vxl_subgrid_spec subgrid;
    vxl_placement placement;
    VXL_LIST(piece) pieces;
    double voxels;       /* the pieces' expected voxels in all */
    double piece_voxels; /* a piece with no more voxels than this is not split */
    double item_voxels;  /* the voxels that fill one pack; 0 until a sample has shown it */
    size_t least_tiles;  /* the pieces so far, each of which has a tile */
} planner;

static vxl_status add_pieces(planner *work, const vxl_region *region) {
    vxl_context *context = work->worker->context;
    if (region->triangles == 0)
        return VXL_OK;
    if (region->cube.levels <= work->subgrid.wanted.grain || region->expected_voxels <= work->piece_voxels) {
        const uint64_t first = vxl_morton_number(region->cube.corner);
        const piece own = {{first, first + vxl_cells_in(region->cube.levels)},
                           region->expected_voxels + 1,
                           (double)region->triangles};
        work->voxels += own.voxels;
        return ++work->least_tiles > VXL_MOST_TILES ? vxl_too_many_tiles(context)
                                                    : VXL_APPEND(context, work->pieces, &own, 1);
    }
    vxl_region children[VXL_BLOCK_NODES];
    vxl_status status = vxl_region_split(context, &work->placement, region, children);
    for (int child = 0; child < VXL_BLOCK_NODES; child++) {
        status = status == VXL_OK ? add_pieces(work, &children[child]) : status;
        vxl_region_free(&children[child]);
    }
    return status;
}

static vxl_status pack_all(vxl_batch_worker *worker, vxl_volume *volume, uint64_t *bytes) {
    const uint32_t tile_levels = worker->job->tiles.tile_levels;
    vxl_tile_chunks chunks = vxl_tile_chunks_of(worker->context, volume, tile_levels, 0);
    vxl_packer packer;
    vxl_status status = vxl_packer_begin(worker->context, volume, tile_levels, VXL_USUAL_COMPRESSION,
                                         &worker->scratch, &packer);
    vxl_chunk chunk;
    while (status == VXL_OK && (status = vxl_next_tile_chunk(&chunks, &chunk)) == VXL_OK && chunk.voxels > 0)
        status = vxl_packer_add(&packer, &chunk);
    if (status == VXL_OK && (status = vxl_segmenter_flush(&packer.segmenter)) == VXL_OK)
        *bytes = vxl_packed_bytes_before(&packer, packer.tiles.count);
    vxl_packer_free(&packer);
    vxl_tile_chunks_free(&chunks);
    return status;
}

/* A voxel takes from a hundredth of a byte to three, so a few pieces are packed to estimate `item_voxels`.
 * The CPU does it, since another device's colours may differ by a rounding. Coarser levels take more bytes,
 * so their items may fill two packs. */
static vxl_status sample(planner *work) {
    vxl_context *context = work->worker->context;
    vxl_cell_range ranges[MOST_SAMPLES];
    const size_t count = vxl_min_size(work->pieces.count / PIECES_PER_SAMPLE + 1, MOST_SAMPLES);
    size_t taken = 0;
    double passed = 0;
    double voxels = 0;
    for (const piece *own = work->pieces.at; own < VXL_END(work->pieces) && taken < count; own++) {
        passed += own->voxels;
        if (passed >= work->voxels * ((double)taken + 0.5) / (double)count) {
            ranges[taken++] = own->cells;
            voxels += own->voxels;
        }
    }
    vxl_backend *backend = NULL;
    VXL_TRY(vxl_cpu_open(context, NULL, &backend));
    work->subgrid.wanted.ranges = ranges;
    work->subgrid.wanted.count = taken;
    vxl_region_walk walk;
    uint64_t bytes = 0;
    vxl_status status = vxl_region_walk_begin(context, backend, &work->subgrid.spec, &walk);
    if (status == VXL_OK)
        status = pack_all(work->worker, &walk.volume, &bytes);
    vxl_region_walk_end(&walk);
    backend->calls->destroy(backend);
    work->subgrid.wanted.ranges = NULL;
    /* Rounded, so that shards with different releases of zstd nearly always agree. */
    const double each = exp2(round(log2(vxl_max((double)bytes / voxels, LEAST_BYTES_PER_VOXEL))));
    work->item_voxels = (double)work->worker->job->tiles.pack_bytes / each;
    return status;
}

static vxl_status add_items(planner *work, const vxl_subgrid_place *place) {
    const double count = work->item_voxels > 0 ? vxl_max(1, round(work->voxels / work->item_voxels)) : 1;
    const double each = work->voxels / count;
    vxl_work_item item = {*place, .cost = 1};
    double voxels = 0;
    double left = work->voxels;
    for (const piece *own = work->pieces.at; own != VXL_END(work->pieces); own++) {
        if (voxels + own->voxels / 2 > each && vxl_min(voxels, left) > each / 2 && count > 1) {
            item.cells.end = own->cells.first;
            VXL_TRY(VXL_APPEND(work->worker->context, work->plan->items, &item, 1));
            item = (vxl_work_item){*place, {own->cells.first}, 1};
            voxels = 0;
        }
        voxels += own->voxels;
        left -= own->voxels;
        item.cost += own->voxels + COST_OF_TRIANGLE * own->triangles;
    }
    item.cells.end = vxl_cells_in(VXL_MAX_LEVELS);
    return VXL_APPEND(work->worker->context, work->plan->items, &item, 1);
}

static vxl_status plan_subgrid(planner *work, const vxl_subgrid_place *place, const vxl_scene *scene) {
    vxl_context *context = work->worker->context;
    vxl_spec_of_subgrid(work->worker->job, &work->plan->layout, place, scene, &work->subgrid);
    VXL_TRY(vxl_place(context, &work->subgrid.spec, &work->placement));
    work->pieces.count = 0;
    work->voxels = 0;
    VXL_TRY(VXL_RESERVE(context, work->pieces, 1));
    vxl_region whole;
    vxl_status status = vxl_region_whole(context, &work->placement, &whole);
    if (status == VXL_OK)
        status = add_pieces(work, &whole);
    vxl_region_free(&whole);
    VXL_TRY(status);
    if (work->item_voxels == 0 && work->pieces.count > 1) {
        VXL_TRY(sample(work));
        work->piece_voxels = work->item_voxels / 4;
    }
    return add_items(work, place);
}

/* Derives a level's pieces from those of the level below, which saves passes over the triangles. */
static void coarsen_pieces(planner *work) {
    const uint64_t within_grain = vxl_cells_in(work->subgrid.wanted.grain) - 1;
    piece *pieces = work->pieces.at;
    size_t count = 0;
    for (size_t i = 0; i < work->pieces.count; i++) {
        const piece own = {
            {pieces[i].cells.first >> 3 & ~within_grain, ((pieces[i].cells.end - 1) >> 3 | within_grain) + 1},
            pieces[i].voxels / 4,
            pieces[i].triangles};
        if (count > 0 && pieces[count - 1].cells.end > own.cells.first) {
            pieces[count - 1].voxels += own.voxels;
            pieces[count - 1].triangles += own.triangles;
        } else {
            pieces[count++] = own;
        }
    }
    work->pieces.count = count;
    work->voxels /= 4;
}

static bool has_only_first_subgrid(const planner *work) {
    return work->places.count == 1 &&
           memcmp(work->places.at[0].at, (uint32_t[3]){0}, sizeof work->places.at[0].at) == 0;
}

static vxl_status plan_levels(planner *work, vxl_batch_model *model) {
    const vxl_batch_job *job = work->worker->job;
    const vxl_layout *layout = &work->plan->layout;
    for (uint32_t level = layout->first_level; level < layout->end_level; level++) {
        if (has_only_first_subgrid(work) &&
            job->tiles.least_sizes[level] == job->tiles.least_sizes[level - 1]) {
            coarsen_pieces(work);
            VXL_TRY(add_items(work, &(vxl_subgrid_place){level}));
            continue;
        }
        VXL_TRY(vxl_find_subgrids(work->worker, model, layout, level, &work->places));
        for (size_t i = 0; i < work->places.count; i++)
            VXL_TRY(plan_subgrid(work, &work->places.at[i], model->scene));
    }
    return VXL_OK;
}

vxl_status vxl_plan_items(vxl_batch_worker *worker, vxl_batch_model *model, vxl_plan *plan) {
    planner work = {worker, plan,
                    .piece_voxels = (double)worker->job->tiles.pack_bytes / MOST_BYTES_PER_VOXEL};
    if (vxl_tile_format(worker->job) != &vxl_svoz_format) {
        work.item_voxels = VOXELS_OF_MESH_ITEM;
        work.piece_voxels = work.item_voxels / 4;
    }
    const vxl_log_fn log = worker->context->log;
    worker->context->log = NULL; /* the work itself will say the same */
    const vxl_status status = plan_levels(&work, model);
    worker->context->log = log;
    free(work.places.at);
    free(work.pieces.at);
    return status;
}

void vxl_share_of_items(const vxl_plan *plan, uint32_t rank, uint32_t shard_count, size_t *first,
                        size_t *end) {
    assert(rank < shard_count);
    double total = 0;
    for (size_t i = 0; i < plan->items.count; i++)
        total += plan->items.at[i].cost;
    double passed = 0;
    size_t shard = 0;
    *first = *end = 0;
    for (size_t i = 0; i < plan->items.count; i++) {
        const double middle = passed + plan->items.at[i].cost / 2;
        const bool is_due =
            middle / total * shard_count >= (double)shard + 1 || shard + plan->items.count - i < shard_count;
        shard += i > 0 && is_due && shard + 1 < shard_count;
        passed += plan->items.at[i].cost;
        *first += shard < rank;
        *end += shard <= rank;
    }
}
