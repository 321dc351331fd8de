/* Labels the whole solid from each id's own, cell by cell only where ids meet. */
#include "voxelize/solid/ids.h"

#include "voxelize/solid/solid.h"

#include <stdlib.h>

#define NO_RANK UINT32_MAX

enum { BRICK_CELLS = 64, CHUNK_CELLS = 1 << 3 * VXL_CHUNK_LEVELS, CHUNK_BRICKS = CHUNK_CELLS / BRICK_CELLS };

/* The ids of one chunk, in Morton order. Only a mixed brick has them cell by cell. */
typedef struct vxl_chunk_ids {
    uint32_t of_cells[CHUNK_CELLS], of_bricks[CHUNK_BRICKS];
    bool is_mixed[CHUNK_BRICKS];
} chunk_ids;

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

static void set_bricks(chunk_ids *labels, uint32_t first, uint32_t end, uint32_t id) {
    for (uint32_t brick = first; brick < end; brick++) {
        labels->of_bricks[brick] = id;
        labels->is_mixed[brick] = false;
    }
}

static void set_cells(chunk_ids *labels, const vxl_leaves *leaves, uint32_t id) {
    for (size_t i = 0; i < leaves->count; i++) {
        const uint32_t first = vxl_place_in_chunk(&leaves->at[i]);
        const uint32_t end = first + (uint32_t)vxl_cells_in(leaves->at[i].levels);
        if (end - first >= BRICK_CELLS) {
            set_bricks(labels, first / BRICK_CELLS, end / BRICK_CELLS, id);
            continue;
        }
        const uint32_t brick = first / BRICK_CELLS;
        if (!labels->is_mixed[brick]) {
            for (uint32_t cell = 0; cell < BRICK_CELLS; cell++)
                labels->of_cells[brick * BRICK_CELLS + cell] = labels->of_bricks[brick];
            labels->is_mixed[brick] = true;
        }
        for (uint32_t cell = first; cell < end; cell++)
            labels->of_cells[cell] = id;
    }
}

/* Gets the cell's id, and returns the place up to which the cells are known to share it. */
static uint32_t read_cells(const chunk_ids *labels, uint32_t place, uint32_t *id) {
    const uint32_t brick = place / BRICK_CELLS;
    *id = labels->is_mixed[brick] ? labels->of_cells[place] : labels->of_bricks[brick];
    return labels->is_mixed[brick] ? place + 1 : (brick + 1) * BRICK_CELLS;
}

/* Gives the cells from `first` up to `end` that id, or if it is 0 and the ids are automatic, the nearest. */
static vxl_status add_runs(vxl_solid_ids *ids, uint64_t first, uint64_t end, uint32_t id) {
    while (first < end) {
        vxl_label_run run = {first, .value = id};
        uint64_t shared_to = end;
        if (id == 0 && ids->nearest.context)
            VXL_TRY(vxl_nearest_id(&ids->nearest, first, &run.value, &shared_to));
        first = shared_to < end ? shared_to : end;
        run.last = first - 1;
        if (ids->runs.count > 0 && ids->runs.at[ids->runs.count - 1].value == run.value)
            ids->runs.at[ids->runs.count - 1].last = run.last;
        else
            VXL_TRY(VXL_APPEND(ids->context, ids->runs, &run, 1));
    }
    return VXL_OK;
}

/* Writes the ids of the next `lesser` chunks over the enclosing leaf's, the least last, and makes runs. */
static vxl_status label_cell_by_cell(vxl_solid_ids *ids, const vxl_chunk *chunk, size_t lesser) {
    const vxl_leaves *leaves = &ids->own_leaves;
    VXL_TRY(vxl_list_leaves(ids->context, chunk, VXL_CHANNEL_COLOUR, VXL_BY_LEAF, &ids->own_leaves));
    set_bricks(ids->labels, 0, CHUNK_BRICKS, id_of_rank(ids, enclosing_rank(ids)));
    while (lesser-- > 0) {
        const vxl_id_chunk *own = &ids->solids.chunks.at[ids->next_id_chunk + lesser];
        VXL_TRY(vxl_store_list(own->store, &own->store->chunks.at[own->stored], &ids->id_leaves));
        set_cells(ids->labels, &ids->id_leaves, id_of_rank(ids, own->rank));
    }
    const uint64_t first = vxl_cells_of(&chunk->cube).first;
    for (size_t i = 0; i < leaves->count; i++) {
        uint32_t place = vxl_place_in_chunk(&leaves->at[i]);
        for (const uint32_t end = place + (uint32_t)vxl_cells_in(leaves->at[i].levels); place < end;) {
            uint32_t id = 0;
            const uint32_t next = (uint32_t)vxl_min_size(read_cells(ids->labels, place, &id), end);
            if (id != 0 && ids->runs.count > 0 && ids->runs.at[ids->runs.count - 1].value == id)
                ids->runs.at[ids->runs.count - 1].last = first + next - 1;
            else
                VXL_TRY(add_runs(ids, first + place, first + next, id));
            place = next;
        }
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
    uint64_t shared_to = cells.end;
    if (lesser == 0 && id == 0 && ids->nearest.context)
        VXL_TRY(vxl_nearest_id(&ids->nearest, cells.first, &id, &shared_to));
    const bool is_mixed = lesser > 0 || shared_to < cells.end;
    if (is_large && is_mixed) {
        for (uint32_t child = VXL_BLOCK_NODES; child-- > 0;)
            ids->waiting[ids->waiting_count++] = vxl_part_of_leaf(*chunk, 1, child);
        return next_chunk(volume, detail, chunk);
    }
    ids->runs.count = 0;
    const vxl_label_run whole = {cells.first, cells.end - 1, id};
    VXL_TRY(is_mixed ? label_cell_by_cell(ids, chunk, lesser)
                     : vxl_append_run(ids->context, &ids->runs, whole));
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

                           .labels = malloc(sizeof(chunk_ids))};
    ids->volume.channels |= VXL_WITH_ID;
    ids->volume.id_names = spec->scene->id_names;
    ids->volume.rewind = rewind_chunks;
    ids->volume.next = next_chunk;
    if (!ids->labels)
        return VXL_OUT_OF_MEMORY(context);
    VXL_TRY(vxl_group_by_id(context, spec->scene, &ids->groups));
    if (spec->scene->has_automatic_ids && ids->groups.all.count == 1) {
        ids->only_id = ids->groups.all.at->id;
        return VXL_OK;
    }
    if (spec->scene->has_automatic_ids)
        ids->nearest = (vxl_nearest_ids){context, &((vxl_solid_volume *)solid)->surface.walk.placement};
    return vxl_fill_each_id(context, solid, spec, &ids->groups, &ids->solids);
}

void vxl_solid_ids_end(vxl_solid_ids *ids) {
    if (!ids->context)
        return;
    vxl_rechunker_free(&ids->chunks);
    vxl_id_solids_free(&ids->solids);
    vxl_id_groups_free(&ids->groups);
    vxl_nearest_ids_free(&ids->nearest);
    VXL_FREE_ALL(ids->runs.at, ids->own_leaves.at, ids->id_leaves.at, ids->labels);
}
