#include "volume/leaves.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* A place is a listed leaf's first word: x, y, z and levels, a byte each. */
enum { LEVELS_SHIFT = 24 };

static const uint32_t child_places[VXL_BLOCK_NODES] = {0x000000, 0x000001, 0x000100, 0x000101,
                                                       0x010000, 0x010001, 0x010100, 0x010101};

typedef struct lister {
    vxl_mask_cursor cursor;
    const vxl_values *values;
    vxl_list_unit unit;
    vxl_listed_leaf *out;
} lister;

static inline void set_leaf(vxl_listed_leaf *leaf, uint32_t place, uint32_t value) {
    const uint64_t both = place | (uint64_t)value << 32;
    memcpy(leaf, &both, sizeof *leaf);
}

static void list_leaf(lister *list, uint32_t place, uint32_t levels, uint32_t value) {
    if (list->unit == VXL_BY_LEAF || levels == 0) {
        set_leaf(list->out++, place | levels << LEVELS_SHIFT, value);
        return;
    }
    for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++)
        list_leaf(list, place | child_places[child] << (levels - 1), levels - 1, value);
}

/* Avoids branching on the unpredictable mask, and so may write one leaf past the list's end. */
static inline void list_last_block(lister *list, uint32_t level, uint32_t place) {
    const uint32_t mask = list->cursor.chunk->child_masks[list->cursor.block[level]++];
    const uint32_t *by_leaf = list->values->by_leaf;
    const uint32_t *values = by_leaf ? by_leaf + list->cursor.leaf[level] : &list->values->uniform;
    const size_t if_own = by_leaf ? SIZE_MAX : 0;
    vxl_listed_leaf *out = list->out;
    size_t count = 0;
#pragma GCC unroll 8
    for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
        const size_t is_filled = mask >> child & 1;
        set_leaf(&out[count], place | child_places[child], values[count & if_own & (0 - is_filled)]);
        count += is_filled;
    }
    list->cursor.leaf[level] += count;
    list->out += count;
}

static void list_block(lister *list, uint32_t level, uint32_t place) {
    const vxl_chunk *chunk = list->cursor.chunk;
    const uint32_t below = chunk->cube.levels - 1 - level;
    const size_t block = list->cursor.block[level]++;
    const uint32_t leaf_mask = vxl_leaf_mask_of(chunk, level, block);
    for (uint32_t left = chunk->child_masks[block]; left != 0; left &= left - 1) {
        const uint32_t child = vxl_lowest_bit(left);
        const uint32_t own = place | child_places[child] << below;
        if (leaf_mask >> child & 1)
            list_leaf(list, own, below, vxl_value_of_leaf(list->values, list->cursor.leaf[level]++));
        else if (below > 1)
            list_block(list, level + 1, own);
        else
            list_last_block(list, level + 1, own);
    }
}

static void fill_in_labels(vxl_runs runs, vxl_cell_range cells, vxl_leaves *leaves) {
    runs = vxl_runs_meeting(runs, cells);
    size_t run = 0;
    for (size_t i = 0; i < leaves->count && run < runs.count; i++) {
        const uint64_t cell = cells.first + vxl_place_in_chunk(&leaves->at[i]);
        while (run < runs.count && runs.at[run].last < cell)
            run++;
        if (run < runs.count && runs.at[run].first <= cell)
            leaves->at[i].value = runs.at[run].value;
    }
}

vxl_status vxl_list_leaves(vxl_context *context, const vxl_chunk *chunk, uint32_t channel, vxl_list_unit unit,
                           vxl_leaves *leaves) {
    assert(chunk->cube.levels <= 8 || (vxl_is_one_leaf(chunk) && unit == VXL_BY_LEAF));
    leaves->count = 0;
    VXL_TRY(VXL_RESERVE(context, *leaves,
                        1 + (unit == VXL_BY_CELL ? (size_t)chunk->voxels : vxl_count_leaves(chunk))));
    memcpy(leaves->corner, chunk->cube.corner, sizeof leaves->corner);
    lister list = {vxl_cursor_at_top(chunk), &chunk->channels[channel], unit, leaves->at};
    if (vxl_is_one_leaf(chunk))
        list_leaf(&list, 0, chunk->cube.levels, list.values->uniform);
    else
        list_block(&list, 0, 0);
    leaves->count = (size_t)(list.out - leaves->at);
    fill_in_labels(list.values->runs, vxl_cells_of(&chunk->cube), leaves);
    return VXL_OK;
}

static vxl_status list_channel(vxl_context *context, const vxl_chunk *chunk, uint32_t channel,
                               vxl_list_unit unit, vxl_listed_chunk *listed) {
    const vxl_values *values = &chunk->channels[channel];
    listed->channels[channel] = (vxl_values){.uniform = values->uniform};
    if (!values->by_leaf && values->runs.count == 0)
        return VXL_OK;
    const size_t count = listed->leaves.count;
    VXL_TRY(VXL_RESERVE(context, listed->own_values[channel], count));
    uint32_t *out = listed->own_values[channel].at;
    listed->channels[channel].by_leaf = out;
    if (values->by_leaf && !chunk->leaf_masks) { /* all leaves are on one level, and so in Morton order */
        memcpy(out, values->by_leaf, count * sizeof *out);
        return VXL_OK;
    }
    VXL_TRY(vxl_list_leaves(context, chunk, channel, unit, &listed->scratch));
    for (size_t i = 0; i < count; i++)
        out[i] = listed->scratch.at[i].value;
    return VXL_OK;
}

vxl_status vxl_list_chunk(vxl_context *context, const vxl_chunk *chunk, vxl_channel_set channels,
                          vxl_list_unit unit, vxl_listed_chunk *listed) {
    VXL_TRY(vxl_list_leaves(context, chunk, VXL_CHANNEL_COLOUR, unit, &listed->leaves));
    for (uint32_t channel = VXL_CHANNEL_COLOUR + 1; channels >> channel != 0; channel++) {
        if (vxl_has_channel(channels, channel))
            VXL_TRY(list_channel(context, chunk, channel, unit, listed));
    }
    return VXL_OK;
}

void vxl_listed_chunk_free(vxl_listed_chunk *listed) {
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        free(listed->own_values[channel].at);
    free(listed->leaves.at);
    free(listed->scratch.at);
}
