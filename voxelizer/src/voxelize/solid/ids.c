/* Labels the whole solid from each id's own, cell by cell only where ids meet. */
#include "voxelize/solid/ids.h"

#include "voxelize/solid/solid.h"

#include <stdlib.h>

#define NO_RANK UINT32_MAX

static uint32_t id_of_rank(const vxl_solid_ids *ids, uint32_t rank) {
    return rank == NO_RANK ? ids->only_id : ids->groups.all.at[rank].id;
}

static uint32_t enclosing_rank(const vxl_solid_ids *ids) {
    return ids->enclosing_count > 0 ? ids->enclosing[ids->enclosing_count - 1].rank : NO_RANK;
}

static void pop_leaves_before(vxl_solid_ids *ids, uint64_t cell) {
    while (ids->enclosing_count > 0 && ids->enclosing[ids->enclosing_count - 1].end <= cell)
        ids->enclosing_count--;
}

/* Skips the ids' chunks that start before these cells, and stacks the leaves that hold all of them. */
static void move_to(vxl_solid_ids *ids, vxl_cell_range cells) {
    for (; ids->next_id_chunk < ids->solids.chunks.count; ids->next_id_chunk++) {
        const vxl_id_chunk *chunk = &ids->solids.chunks.at[ids->next_id_chunk];
        const bool is_leaf = chunk->store->chunks.at[chunk->stored].leaf != 0;
        if (chunk->cells.first > cells.first ||
            (chunk->cells.first == cells.first && (chunk->cells.end < cells.end || !is_leaf)))
            break;
        pop_leaves_before(ids, chunk->cells.first);
        if (is_leaf && chunk->rank < enclosing_rank(ids))
            ids->enclosing[ids->enclosing_count++] =
                (struct vxl_enclosing_leaf){chunk->cells.end, chunk->rank};
    }
    pop_leaves_before(ids, cells.first);
}

/* Counts, up to `most`, the ids' chunks within these cells whose rank is less than the enclosing leaf's.
 * Within a standard chunk, they are the next ones in the list. */
static size_t count_lesser(const vxl_solid_ids *ids, vxl_cell_range cells, size_t most) {
    size_t count = 0;
    for (size_t i = ids->next_id_chunk;
         i < ids->solids.chunks.count && ids->solids.chunks.at[i].cells.first < cells.end && count < most;
         i++)
        count += ids->solids.chunks.at[i].rank < enclosing_rank(ids);
    return count;
}

/* Joins the run to the last one if their ids are equal. */
static vxl_status add_run(vxl_solid_ids *ids, uint64_t first, uint64_t last, uint32_t id) {
    if (ids->runs.count == 0 || ids->runs.at[ids->runs.count - 1].value != id)
        return VXL_PUSH(ids->context, ids->runs, (vxl_label_run){first, last, id});
    ids->runs.at[ids->runs.count - 1].last = last;
    return VXL_OK;
}

/* Makes runs of a brick's voxels. `first` is the Morton number of its first cell. */
static vxl_status add_brick(vxl_solid_ids *ids, uint32_t brick, uint64_t first) {
    for (uint64_t left = ids->bricks->voxels[brick]; left != 0;) {
        const uint32_t cell = vxl_lowest_bit(left);
        uint32_t id = 0;
        uint64_t shared = vxl_first_id_among(ids->bricks, brick, left, &id);
        uint64_t end = UINT64_MAX;
        if (id == 0 && ids->nearest.context)
            VXL_TRY(vxl_nearest_id(&ids->nearest, first + cell, &id, &end));
        if (end < first + VXL_ID_BRICK_CELLS)
            shared &= vxl_bit_range(0, (uint32_t)(end - first));
        const uint32_t last = VXL_ID_BRICK_CELLS - 1 - (uint32_t)__builtin_clzll(shared);
        VXL_TRY(add_run(ids, first + cell, first + last, id));
        left ^= shared;
    }
    return VXL_OK;
}

/* Writes the ids of the next `lesser` chunks over the enclosing leaf's, the least last, and makes runs. */
static vxl_status label_by_bricks(vxl_solid_ids *ids, const vxl_chunk *chunk, size_t lesser) {
    vxl_id_bricks_start(ids->bricks, chunk, id_of_rank(ids, enclosing_rank(ids)));
    while (lesser-- > 0) {
        const vxl_id_chunk *own = &ids->solids.chunks.at[ids->next_id_chunk + lesser];
        vxl_chunk part;
        VXL_TRY(vxl_store_read(own->store, &own->store->chunks.at[own->stored], &part));
        vxl_id_bricks_set(ids->bricks, &part, id_of_rank(ids, own->rank));
    }
    VXL_TRY(vxl_poll(ids->context));
    const uint64_t first = vxl_cells_of(&chunk->cube).first;
    for (uint32_t brick = 0; brick < VXL_ID_BRICKS; brick++) {
        if (ids->bricks->voxels[brick] != 0)
            VXL_TRY(add_brick(ids, brick, first + (uint64_t)brick * VXL_ID_BRICK_CELLS));
    }
    return VXL_OK;
}

/* A leaf larger than a standard chunk is split until each part has one id or has that size. */
static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    vxl_solid_ids *ids = (vxl_solid_ids *)volume;
    if (ids->waiting_count == 0)
        VXL_TRY(vxl_next_chunk(&ids->chunks, &ids->waiting[ids->waiting_count++]));
    *chunk = ids->waiting[--ids->waiting_count];
    if (chunk->voxels == 0)
        return VXL_OK;
    const vxl_cell_range cells = vxl_cells_of(&chunk->cube);
    const bool is_large = chunk->cube.levels > ids->chunks.levels;
    move_to(ids, cells);
    const size_t lesser = count_lesser(ids, cells, is_large ? 1 : SIZE_MAX);
    uint32_t id = id_of_rank(ids, enclosing_rank(ids));
    /* Only a leaf is asked about as a whole, since an empty cell's nearest id is a waste to find. */
    const bool is_unknown = id == 0 && ids->nearest.context;
    uint64_t shared_to = is_unknown ? cells.first : cells.end;
    if (lesser == 0 && is_unknown && vxl_is_one_leaf(chunk))
        VXL_TRY(vxl_nearest_id(&ids->nearest, cells.first, &id, &shared_to));
    const bool is_mixed = lesser > 0 || shared_to < cells.end;
    if (is_large && is_mixed) {
        for (uint32_t child = VXL_BLOCK_NODES; child-- > 0;)
            ids->waiting[ids->waiting_count++] = vxl_part_of_leaf(*chunk, 1, child);
        return next_chunk(volume, detail, chunk);
    }
    ids->runs.count = 0;
    const vxl_label_run whole = {cells.first, cells.end - 1, id};
    VXL_TRY(is_mixed ? label_by_bricks(ids, chunk, lesser) : vxl_append_run(ids->context, &ids->runs, whole));
    chunk->id.runs = vxl_runs_in(&ids->runs);
    return VXL_OK;
}

static vxl_status rewind_chunks(vxl_volume *volume) {
    vxl_solid_ids *ids = (vxl_solid_ids *)volume;
    ids->next_id_chunk = ids->enclosing_count = ids->waiting_count = 0;
    return vxl_rechunker_rewind(&ids->chunks);
}

vxl_status vxl_solid_ids_begin(vxl_context *context, vxl_volume *solid, const vxl_voxel_spec *spec,
                               vxl_solid_ids *ids) {
    *ids = (vxl_solid_ids){vxl_volume_like(solid), context, vxl_rechunk(context, solid, VXL_STAGE_VOXELIZE),
                           .bricks = malloc(sizeof(vxl_id_bricks))};
    ids->volume.channels |= VXL_WITH_ID;
    ids->volume.id_names = spec->scene->id_names;
    ids->volume.rewind = rewind_chunks;
    ids->volume.next = next_chunk;
    if (!ids->bricks)
        return VXL_OUT_OF_MEMORY(context);
    VXL_TRY(vxl_group_by_id(context, spec->scene, &ids->groups));
    if (spec->scene->has_automatic_ids && ids->groups.all.count == 1) {
        ids->only_id = ids->groups.all.at->id;
        return VXL_OK;
    }
    vxl_solid_volume *whole = (vxl_solid_volume *)solid;
    const vxl_placement *placement = &whole->surface.walk.placement;
    if (spec->scene->has_automatic_ids)
        ids->nearest = (vxl_nearest_ids){context, placement, &ids->boxes};
    /* Enclosed air lies in no body, so boxes tell nothing of it. */
    if (spec->scene->has_automatic_ids && spec->shape.solid != VXL_SOLID_ENCLOSED) {
        VXL_TRY(vxl_solid_prepare(whole));
        VXL_TRY(vxl_find_id_boxes(context, placement, &whole->shell, &ids->groups, &ids->boxes));
    }
    return vxl_fill_each_id(context, solid, spec, &ids->groups, &ids->solids);
}

void vxl_solid_ids_end(vxl_solid_ids *ids) {
    if (!ids->context)
        return;
    vxl_rechunker_free(&ids->chunks);
    vxl_id_solids_free(&ids->solids);
    vxl_id_boxes_free(&ids->boxes);
    vxl_id_groups_free(&ids->groups);
    vxl_nearest_ids_free(&ids->nearest);
    VXL_FREE_ALL(ids->runs.at, ids->bricks);
}
