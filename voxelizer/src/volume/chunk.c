#include "volume/chunk.h"

#include <stdlib.h>
#include <string.h>

size_t vxl_count_bits_in(const uint8_t *masks, size_t count) {
    size_t bits = 0;
    for (; count >= sizeof(uint64_t); count -= sizeof(uint64_t), masks += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, masks, sizeof word);
        bits += vxl_count_bits(word);
    }
    for (size_t i = 0; i < count; i++)
        bits += vxl_count_bits(masks[i]);
    return bits;
}

void vxl_count_chunk(vxl_tree_counts *counts, const vxl_chunk *chunk) {
    const uint32_t trunk_levels = counts->levels - chunk->cube.levels;
    for (uint32_t level = vxl_shared_ancestors(counts->levels, counts->open_levels, counts->last_corner,
                                               chunk->cube.corner);
         level < counts->levels; level++)
        counts->blocks[level] += level < trunk_levels ? 1 : chunk->blocks[level - trunk_levels];
    counts->open_levels = trunk_levels;
    memcpy(counts->last_corner, chunk->cube.corner, sizeof counts->last_corner);
    counts->voxels += chunk->voxels;
}

vxl_status vxl_move_to_origin(vxl_context *context, const vxl_cube *cube, vxl_chunk *chunk,
                              vxl_run_list runs[VXL_CHANNEL_COUNT]) {
    const uint64_t origin = vxl_morton_number(cube->corner);
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        vxl_run_list *own = &runs[channel];
        own->count = 0;
        VXL_TRY(vxl_append_runs(context, own, chunk->channels[channel].runs, &chunk->cube, 0));
        for (size_t i = 0; i < own->count; i++) {
            own->at[i].first -= origin;
            own->at[i].last -= origin;
        }
        chunk->channels[channel].runs = vxl_runs_in(own);
    }
    for (int axis = 0; axis < 3; axis++)
        chunk->cube.corner[axis] -= cube->corner[axis];
    return VXL_OK;
}

void vxl_run_lists_free(vxl_run_list runs[VXL_CHANNEL_COUNT]) {
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        free(runs[channel].at);
}

vxl_mask_cursor vxl_cursor_at_top(const vxl_chunk *chunk) {
    vxl_mask_cursor cursor = {chunk};
    for (uint32_t level = 0; level + 1 < chunk->cube.levels; level++) {
        cursor.block[level + 1] = cursor.block[level] + chunk->blocks[level];
        if (chunk->leaf_masks)
            cursor.leaf[level + 1] =
                cursor.leaf[level] +
                vxl_count_bits_in(chunk->leaf_masks + cursor.block[level], chunk->blocks[level]);
    }
    return cursor;
}

/* Goes through the arrays of a packed chunk in order. */
typedef struct packing {
    const uint8_t *packed; /* NULL to measure only */
    uint8_t *to_fill;      /* equal to `packed` if the arrays are to be copied there */
    size_t bytes;          /* so far */
} packing;

/* Returns the array's place in the packed chunk, or NULL for an array that the chunk lacks. */
static const void *place_array(packing *into, const void *array, size_t bytes) {
    if (!array)
        return NULL;
    const size_t start = into->bytes;
    into->bytes += (bytes + 7) / 8 * 8;
    if (into->to_fill) {
        memcpy(into->to_fill + start, array, bytes);
        memset(into->to_fill + start + bytes, 0, into->bytes - start - bytes);
    }
    return into->packed ? into->packed + start : array;
}

static vxl_chunk place_arrays(packing *into, vxl_chunk chunk) {
    place_array(into, &chunk, sizeof chunk);
    for (vxl_values *values = chunk.channels; values < chunk.channels + VXL_CHANNEL_COUNT; values++) {
        values->by_leaf = place_array(into, values->by_leaf, vxl_count_leaves(&chunk) * sizeof(uint32_t));
        values->runs.at = place_array(into, values->runs.at, values->runs.count * sizeof(vxl_label_run));
    }
    chunk.child_masks = place_array(into, chunk.child_masks, vxl_block_count(&chunk));
    if (chunk.leaf_masks)
        chunk.leaf_masks = place_array(into, chunk.leaf_masks, vxl_upper_block_count(&chunk));
    return chunk;
}

static vxl_chunk without_runs_beyond(vxl_chunk chunk) {
    for (vxl_values *values = chunk.channels; values < chunk.channels + VXL_CHANNEL_COUNT; values++)
        values->runs = vxl_runs_meeting(values->runs, vxl_cells_of(&chunk.cube));
    return chunk;
}

size_t vxl_packed_bytes(const vxl_chunk *chunk) {
    packing measured = {0};
    place_arrays(&measured, without_runs_beyond(*chunk));
    return measured.bytes;
}

void vxl_pack_chunk(const vxl_chunk *chunk, void *packed) {
    place_arrays(&(packing){packed, packed}, without_runs_beyond(*chunk));
}

vxl_chunk vxl_unpack_chunk(const void *packed) {
    return place_arrays(&(packing){packed}, *(const vxl_chunk *)packed);
}
