#include "formats/vdb/encode.h"

#include "base/arrays.h"
#include "base/task_queue.h"

typedef struct slot {
    vxl_vdb_branch branch; /* without chunks for a piece that is no node */
    vxl_bytes read_back[VXL_BLOCK_NODES];
} slot;

typedef struct encoder {
    const vxl_vdb_grids *grids;
    vxl_vdb_pieces *pieces;
    slot *slots;
    size_t slot_count;
    vxl_task_queue queue;
} encoder;

static vxl_status list_pieces(const vxl_store *store, vxl_vdb_pieces *pieces) {
    vxl_cube last = {0};
    for (const vxl_stored_chunk *chunk = store->chunks.at; chunk < VXL_END(store->chunks); chunk++) {
        if (pieces->all.count == 0 || !vxl_cube_holds(&last, chunk->cube.corner))
            VXL_TRY(VXL_PUSH(store->context, pieces->all, (vxl_vdb_piece){chunk}));
        last = vxl_cube_around(chunk->cube.corner, VXL_VDB_LOWER_LEVELS);
    }
    return VXL_OK;
}

/* Reads a piece's chunks into its slot, if there is such a piece. */
static vxl_status load_piece(encoder *work, size_t number) {
    const vxl_store *store = work->grids->store;
    const vxl_vdb_pieces *pieces = work->pieces;
    if (number >= pieces->all.count)
        return VXL_OK;
    const vxl_vdb_piece *piece = &pieces->all.at[number];
    const vxl_stored_chunk *end = number + 1 < pieces->all.count ? piece[1].first : VXL_END(store->chunks);
    slot *own = &work->slots[number % work->slot_count];
    own->branch.chunk_count = vxl_vdb_is_node(piece) ? (size_t)(end - piece->first) : 0;
    for (size_t i = 0; i < own->branch.chunk_count; i++)
        VXL_TRY(vxl_store_read_into(store, piece->first + i, &own->read_back[i], &own->branch.chunks[i]));
    return VXL_OK;
}

static vxl_status encode_piece(void *argument, size_t number, const vxl_pool_thread *thread) {
    (void)thread;
    const encoder *work = argument;
    vxl_vdb_branch *branch = &work->slots[number % work->slot_count].branch;
    return branch->chunk_count > 0 ? vxl_vdb_encode_branch(work->grids, branch) : VXL_OK;
}

static vxl_status set_aside(encoder *work, size_t number) {
    vxl_vdb_pieces *pieces = work->pieces;
    vxl_vdb_piece *piece = &pieces->all.at[number];
    const vxl_vdb_branch *branch = &work->slots[number % work->slot_count].branch;
    piece->offset = vxl_spool_bytes(&pieces->spool);
    piece->signs = branch->signs;
    for (size_t grid = 0; grid < work->grids->count; grid++) {
        for (int part = 0; part < VXL_VDB_PARTS; part++) {
            const vxl_bytes *bytes = &branch->parts[grid][part];
            if (vxl_vdb_is_node(piece))
                VXL_TRY(vxl_spool_append(&pieces->spool, bytes->at, bytes->count));
            if (part != VXL_VDB_NODE) /* which is one topology with the leaves' masks */
                VXL_TRY(VXL_PUSH(pieces->spool.context, pieces->ends,
                                 (uint32_t)(vxl_spool_bytes(&pieces->spool) - piece->offset)));
        }
    }
    return VXL_OK;
}

static vxl_status encode_all(encoder *work) {
    vxl_context *context = work->grids->store->context;
    const size_t count = work->pieces->all.count;
    for (size_t number = 0; number < work->slot_count; number++)
        VXL_TRY(load_piece(work, number));
    vxl_task_queue_start(context,
                         (vxl_task_plan){encode_piece, work, count,
                                         vxl_min_size(context->threads, work->slot_count), work->slot_count},
                         &work->queue);
    for (size_t number = 0; number < count; number++) {
        VXL_TRY(vxl_task_queue_take(&work->queue));
        VXL_TRY(set_aside(work, number));
        VXL_TRY(load_piece(work, number + work->slot_count));
        VXL_TRY(vxl_pass_progress(context, (vxl_pass){0, 2}, number, count));
    }
    return VXL_OK;
}

/* A slot takes its own tables, and room for a piece that is twice the average, as it is read and as written.
 */
static size_t slots_to_use(const vxl_vdb_grids *grids, size_t pieces) {
    enum { SLOTS_PER_THREAD = 3, TABLE_BYTES = 256 << 10 };
    const vxl_context *context = grids->store->context;
    size_t leaf_bytes = 0;
    for (size_t grid = 0; grid < grids->count; grid++)
        leaf_bytes += (1 + grids->at[grid]->words) * sizeof(uint32_t);
    const size_t slot_bytes = TABLE_BYTES + 2 * leaf_bytes * (size_t)(grids->store->leaves / pieces);
    return vxl_min_size(vxl_min_size(SLOTS_PER_THREAD * context->threads, pieces),
                        context->budget.fill / slot_bytes + 1);
}

vxl_status vxl_vdb_encode_pieces(const vxl_vdb_grids *grids, vxl_vdb_pieces *pieces) {
    VXL_TRY(list_pieces(grids->store, pieces));
    if (pieces->all.count == 0)
        return VXL_OK;
    encoder work = {grids, pieces, .slot_count = slots_to_use(grids, pieces->all.count)};
    VXL_TRY(VXL_ALLOCATE(grids->store->context, work.slots, work.slot_count));
    const vxl_status status = encode_all(&work);
    if (work.queue.context)
        vxl_task_queue_stop(&work.queue);
    for (slot *own = work.slots; own < work.slots + work.slot_count; own++) {
        vxl_vdb_branch_free(&own->branch);
        for (int i = 0; i < VXL_BLOCK_NODES; i++)
            free(own->read_back[i].at);
    }
    free(work.slots);
    return status;
}

void vxl_vdb_pieces_free(vxl_vdb_pieces *pieces) {
    vxl_spool_free(&pieces->spool);
    VXL_FREE_ALL(pieces->all.at, pieces->ends.at);
}
