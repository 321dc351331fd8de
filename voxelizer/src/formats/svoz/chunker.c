#include "formats/svoz/chunker.h"

#include "base/checksum.h"
#include "base/conveyor.h"

#include <stdlib.h>

/* A chunk ends with the die that brings it to this many leaves, blocks or runs. Larger ones pack only 1%
 * better. */
enum { FULL_CHUNK = 1 << 18, BYTES_PER_SLOT = 6 << 20 };

vxl_status vxl_chunker_begin(vxl_chunker *chunker, const vxl_source *source, size_t most_at_once,
                             int compression_level) {
    vxl_context *context = chunker->context;
    const size_t count = vxl_min_size(most_at_once, context->budget.held / BYTES_PER_SLOT + 1);
    chunker->levels = vxl_levels_for(source->size);
    chunker->ids = vxl_read_ids(context, source);
    if (!(chunker->slots = calloc(count, sizeof *chunker->slots)))
        return VXL_OUT_OF_MEMORY(context);
    for (; chunker->slot_count < count; chunker->slot_count++)
        chunker->slots[chunker->slot_count].coder.compression_level = compression_level;
    return VXL_OK;
}

void vxl_chunker_free(vxl_chunker *chunker) {
    for (size_t i = 0; i < chunker->slot_count; i++) {
        vxl_chunk *chunk = &chunker->slots[i];
        vxl_builder_free(&chunk->builder);
        vxl_chunk_coder_free(&chunk->coder);
        free(chunk->runs.at);
        free(chunk->ids.at);
    }
    free(chunker->slots);
}

static vxl_status list_ids(vxl_chunk *chunk) {
    vxl_id_runs *runs = &chunk->runs;
    chunk->ids.count = 0;
    if (runs->count == 0)
        return VXL_OK;
    /* So the bytes do not depend on where the source's own runs were cut. */
    runs->at[0].first = chunk->entry.first_cell;
    runs->at[runs->count - 1].last = chunk->last_cell;
    VXL_TRY(VXL_RESERVE(NULL, chunk->ids, runs->count));
    for (size_t i = 0; i < runs->count; i++)
        chunk->ids.at[chunk->ids.count++] = runs->at[i].id;
    vxl_sort_id_set(&chunk->ids);
    return VXL_OK;
}

static vxl_status encode_chunk(void *argument, size_t number, const vxl_hand *hand) {
    (void)hand;
    vxl_chunk *chunk = (vxl_chunk *)argument + number;
    VXL_TRY(vxl_builder_finish(&chunk->builder));
    VXL_TRY(list_ids(chunk));
    VXL_TRY(vxl_encode_chunk(&chunk->coder, &chunk->builder.tree, &chunk->runs));
    chunk->entry.bytes = (uint32_t)chunk->coder.packed.count;
    chunk->entry.checksum = vxl_crc32(0, chunk->coder.packed.at, chunk->coder.packed.count);
    return VXL_OK;
}

vxl_status vxl_chunker_flush(vxl_chunker *chunker) {
    const size_t count = chunker->ended_slots + chunker->is_open;
    chunker->ended_slots = 0;
    chunker->is_open = false;
    VXL_TRY(vxl_convey_all(chunker->context, encode_chunk, chunker->slots, count, chunker->context->threads));
    for (size_t i = 0; i < count; i++)
        VXL_TRY(chunker->take(chunker->user, &chunker->slots[i]));
    return VXL_OK;
}

vxl_status vxl_chunker_cut(vxl_chunker *chunker) {
    chunker->ended_slots += chunker->is_open;
    chunker->is_open = false;
    return chunker->ended_slots == chunker->slot_count ? vxl_chunker_flush(chunker) : VXL_OK;
}

vxl_status vxl_chunker_add(vxl_chunker *chunker, const vxl_subtree *die) {
    vxl_chunk *chunk = &chunker->slots[chunker->ended_slots];
    vxl_builder *builder = &chunk->builder;
    const uint64_t first_cell = vxl_morton_number(die->cube.corner);
    if (!chunker->is_open) {
        vxl_builder_begin(chunker->context, &(vxl_cube){.levels = chunker->levels}, builder);
        chunk->runs.count = 0;
        chunk->entry.first_cell = first_cell;
        chunker->is_open = true;
        chunker->chunk_count++;
    }
    chunk->last_cell = first_cell + vxl_cells_in(die->cube.levels) - 1;
    VXL_TRY(vxl_builder_add_subtree(builder, die));
    VXL_TRY(vxl_take_ids(&chunker->ids, &die->cube, &chunk->runs));
    if (chunk->runs.count > VXL_MOST_IN_CHUNK)
        return VXL_FAIL(chunker->context, VXL_ERROR_LIMIT, "one leaf has over a million changes of object");
    const bool is_full = builder->tree.leaf_count >= FULL_CHUNK ||
                         vxl_block_count(&builder->tree) >= FULL_CHUNK || chunk->runs.count >= FULL_CHUNK;
    return is_full ? vxl_chunker_cut(chunker) : VXL_OK;
}
