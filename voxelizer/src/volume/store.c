#include "volume/store.h"

#include <stdlib.h>

/* Their list then takes 1 GiB. A surface that fills the largest grid has about 4 million. */
enum { MOST_CHUNKS = 1 << 25 };
/* At least what `must_exceed` reckons for each voxel that it proves. */
enum { PROVEN_BYTES_PER_VOXEL = 11 };

static vxl_status too_many(vxl_context *context, const char *limit) {
    return VXL_FAIL(context, VXL_ERROR_LIMIT, "the result would exceed %s; use fewer cells, or write a .svoz",
                    limit);
}

static vxl_status refuse_early(vxl_context *context, vxl_volume *volume, const vxl_store_rules *rules) {
    bool proven = rules->most_voxels > 0 && volume->voxels > rules->most_voxels;
    const uint64_t most = rules->most_voxels ? rules->most_voxels : rules->most_leaves;
    if (most > 0 && volume->voxels == 0 && volume->must_exceed)
        VXL_TRY(volume->must_exceed(volume, most * PROVEN_BYTES_PER_VOXEL, &proven));
    return proven ? too_many(context, rules->limit) : VXL_OK;
}

static bool has_alpha(const vxl_chunk *chunk, size_t leaf_count) {
    if (!chunk->leaves)
        return vxl_alpha_of_leaf(chunk->only_leaf) != VXL_LEAF_OPAQUE;
    uint32_t found = 0;
    for (size_t i = 0; i < leaf_count; i++)
        found |= vxl_alpha_of_leaf(chunk->leaves[i]) ^ VXL_LEAF_OPAQUE;
    return found != 0;
}

static vxl_status add_chunk(vxl_store *store, const vxl_store_rules *rules, vxl_chunk chunk) {
    const size_t leaf_count = vxl_count_leaves(&chunk);
    store->voxels += chunk.voxels;
    store->leaves += leaf_count;
    if ((rules->most_voxels && store->voxels > rules->most_voxels) ||
        (rules->most_leaves && store->leaves > rules->most_leaves))
        return too_many(store->context, rules->limit);
    if (store->chunks.count == MOST_CHUNKS)
        return too_many(store->context, "the limit of 33,554,432 cubes of 64 cells a side that have a voxel");
    if (rules->is_colourless) {
        chunk.leaves = NULL;
        chunk.only_leaf = VXL_GREY_LEAF;
    }
    store->has_alpha = store->has_alpha || has_alpha(&chunk, leaf_count);
    vxl_stored_chunk stored = {chunk.cube, chunk.only_leaf};
    if (!vxl_is_one_leaf(&chunk)) {
        stored = (vxl_stored_chunk){chunk.cube, 0, (uint32_t)(sizeof chunk + vxl_packed_bytes(&chunk)),
                                  vxl_spool_bytes(&store->spool)};
        void *room = NULL;
        VXL_TRY(vxl_spool_extend(&store->spool, stored.bytes, &room));
        vxl_pack_arrays(&chunk, mempcpy(room, &chunk, sizeof chunk));
    }
    VXL_TRY(VXL_RESERVE(store->context, store->chunks, 1));
    store->chunks.at[store->chunks.count++] = stored;
    return VXL_OK;
}

static vxl_status add_ids(vxl_store *store, vxl_id_reader *ids, const vxl_cube *cube, vxl_id_runs *runs) {
    runs->count = 0;
    VXL_TRY(vxl_take_ids(ids, cube, runs));
    return vxl_spool_append(&store->id_runs, runs->at, runs->count * sizeof *runs->at);
}

static vxl_status add_chunks(vxl_store *store, const vxl_store_rules *rules, vxl_rechunker *chunks,
                           vxl_id_runs *runs) {
    vxl_id_reader ids = rules->keeps_ids ? vxl_read_ids(store->context, chunks->whole) : (vxl_id_reader){0};
    store->has_ids = ids.ids != NULL;
    VXL_TRY(chunks->volume.rewind(&chunks->volume));
    for (;;) {
        vxl_chunk chunk;
        VXL_TRY(vxl_next_chunk(chunks, &chunk));
        if (chunk.voxels == 0)
            return VXL_OK;
        VXL_TRY(add_chunk(store, rules, chunk));
        VXL_TRY(add_ids(store, &ids, &chunk.cube, runs));
    }
}

vxl_store vxl_store_for(vxl_context *context, const vxl_volume *volume, const vxl_output *beside) {
    const bool is_placed = volume->lattice.voxel_size > 0;
    vxl_store store = {context,
                       .lattice = is_placed ? volume->lattice : (vxl_lattice){.voxel_size = 1},
                       .is_placed = is_placed,
                       .chunk_levels = vxl_chunk_levels(volume->size),
                       .spool = vxl_spool_beside(context, beside),
                       .id_runs = vxl_spool_beside(context, beside)};
    memcpy(store.size, volume->size, sizeof store.size);
    return store;
}

vxl_status vxl_store_fill(vxl_store *store, vxl_volume *volume, const vxl_store_rules *rules) {
    VXL_TRY(refuse_early(store->context, volume, rules));
    vxl_rechunker chunks = vxl_rechunk(store->context, volume, VXL_STAGE_BUILD);
    vxl_id_runs runs = {0};
    const vxl_status status = add_chunks(store, rules, &chunks, &runs);
    free(runs.at);
    vxl_rechunker_free(&chunks);
    return status;
}

void vxl_store_free(vxl_store *store) {
    vxl_spool_free(&store->spool);
    vxl_spool_free(&store->id_runs);
    free(store->chunks.at);
    free(store->packed.at);
}

static int place_against_chunk(const void *cell, const void *chunk) {
    const vxl_cube *cube = &((const vxl_stored_chunk *)chunk)->cube;
    if (vxl_cube_holds(cube, cell))
        return 0;
    return vxl_morton_number(cell) < vxl_morton_number(cube->corner) ? -1 : 1;
}

const vxl_stored_chunk *vxl_store_find(const vxl_store *store, const uint32_t cell[3]) {
    if (cell[0] >= store->size[0] || cell[1] >= store->size[1] || cell[2] >= store->size[2])
        return NULL;
    return bsearch(cell, store->chunks.at, store->chunks.count, sizeof *store->chunks.at, place_against_chunk);
}

static vxl_status read_chunk(vxl_store *store, const vxl_stored_chunk *stored, vxl_chunk *chunk) {
    *chunk = vxl_leaf_chunk(&stored->cube, stored->leaf);
    if (stored->leaf)
        return VXL_OK;
    VXL_TRY(VXL_RESERVE(store->context, store->packed, stored->bytes));
    VXL_TRY(vxl_spool_read(&store->spool, stored->offset, store->packed.at, stored->bytes));
    memcpy(chunk, store->packed.at, sizeof *chunk);
    vxl_use_packed(chunk, store->packed.at + sizeof *chunk);
    return VXL_OK;
}

vxl_status vxl_store_list(vxl_store *store, const vxl_stored_chunk *chunk, vxl_leaves *leaves) {
    vxl_chunk tree;
    VXL_TRY(read_chunk(store, chunk, &tree));
    VXL_TRY(vxl_list_leaves(store->context, &tree, VXL_BY_LEAF, leaves));
    return vxl_poll(store->context);
}

typedef struct store_visit {
    vxl_store *store;
    vxl_grain grain;
    vxl_pass pass;
    vxl_leaves_fn visit;
    void *user;
    vxl_leaves leaves;
    uint64_t done;
} store_visit;

static vxl_status visit_chunk(store_visit *tour, const vxl_chunk *chunk) {
    const vxl_store *store = tour->store;
    if (tour->grain == VXL_BY_CELL && chunk->cube.levels > store->chunk_levels) {
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
            const vxl_cube cube = vxl_child_cube(&chunk->cube, child);
            const vxl_chunk part = vxl_leaf_chunk(&cube, chunk->only_leaf);
            VXL_TRY(visit_chunk(tour, &part));
        }
        return VXL_OK;
    }
    VXL_TRY(vxl_list_leaves(store->context, chunk, tour->grain, &tour->leaves));
    VXL_TRY(tour->visit(tour->user, &tour->leaves));
    tour->done += tour->leaves.count;
    return vxl_pass_progress(store->context, tour->pass, tour->done,
                             tour->grain == VXL_BY_CELL ? store->voxels : store->leaves);
}

vxl_status vxl_store_visit(vxl_store *store, vxl_grain grain, vxl_pass pass, vxl_leaves_fn visit,
                           void *user) {
    store_visit tour = {store, grain, pass, visit, user};
    vxl_status status = VXL_OK;
    for (size_t i = 0; i < store->chunks.count && status == VXL_OK; i++) {
        vxl_chunk chunk;
        status = read_chunk(store, &store->chunks.at[i], &chunk);
        if (status == VXL_OK)
            status = visit_chunk(&tour, &chunk);
    }
    free(tour.leaves.at);
    return status;
}

vxl_status vxl_stored_id_of(vxl_stored_ids *ids, const uint32_t cell[3], uint32_t *id) {
    const uint64_t number = vxl_morton_number(cell);
    const vxl_spool *spool = &ids->store->id_runs;
    for (*id = 0;; ids->next++) {
        if (ids->next == ids->count) {
            const size_t bytes = vxl_min_size(vxl_spool_bytes(spool) - ids->bytes_read, sizeof ids->runs);
            if (bytes == 0)
                return VXL_OK;
            VXL_TRY(vxl_spool_read(spool, ids->bytes_read, ids->runs, bytes));
            ids->bytes_read += bytes;
            ids->count = bytes / sizeof *ids->runs;
            ids->next = 0;
        }
        const vxl_id_run *run = &ids->runs[ids->next];
        if (number <= run->last) {
            *id = number >= run->first ? run->id : 0;
            return VXL_OK;
        }
    }
}
