#include "leaves.h"

#include <string.h>

enum { CHILDREN = 8, VALUES_PER_READ = 512 };

/* The values of one channel, for the voxels from `first` up to `end` in Morton order. */
typedef struct value_buffer {
    uint64_t first, end;
    uint32_t values[VALUES_PER_READ];
} value_buffer;

typedef struct rewriter {
    vxl_context *context;
    const voxel_tree *tree;
    vxl_octree_info info;
    leaf_format format;
    word_list *words;
    uint64_t voxel;       /* the number of the present leaf's first voxel */
    uint32_t last_record; /* its index, or 0 */
    value_buffer buffers[CHANNEL_COUNT];
} rewriter;

leaf_format format_for(uint32_t channel, uint32_t channels) {
    leaf_format format = {channel_of_voxels(channel),
                          .is_trimmed = has_channel(channels, VXL_CHANNEL_DISTANCE)};
    if (format.channel == VXL_CHANNEL_COLOUR && has_channel(channels, VXL_CHANNEL_EMISSION))
        format.record_words = RECORD_EMISSION + 1;
    else if (is_lit_channel(channel) && has_channel(channels, VXL_CHANNEL_NORMAL))
        format.record_words = RECORD_NORMAL + 1;
    return format;
}

/* The present leaf's value in one of the VOLUME_CHANNELS. */
static uint32_t value_of_leaf(rewriter *work, uint32_t channel) {
    if (!has_channel(work->info.channels, channel))
        return 0;
    value_buffer *buffer = &work->buffers[channel];
    if (work->voxel >= buffer->end) {
        const uint64_t left = work->info.voxels - work->voxel;
        const uint64_t count = left < VALUES_PER_READ ? left : VALUES_PER_READ;
        vxl_voxels_read_sparse(work->context, work->tree->volume, channel, work->voxel, count, NULL,
                               buffer->values);
        buffer->first = work->voxel;
        buffer->end = work->voxel + count;
    }
    return buffer->values[work->voxel - buffer->first];
}

/* Returns the node for the present leaf in that colour. Equal leaves in a row share a record. */
static uint32_t add_leaf(rewriter *work, uint32_t colour) {
    const uint32_t count = work->format.record_words;
    if (count == 0)
        return colour;
    const uint32_t record[MOST_RECORD_WORDS] = {
        colour, value_of_leaf(work, VXL_CHANNEL_NORMAL) & 0xFFFFFF,
        count > RECORD_EMISSION ? value_of_leaf(work, VXL_CHANNEL_EMISSION) : 0};
    if (work->last_record == 0 ||
        memcmp(work->words->at + work->last_record, record, count * sizeof *record) != 0)
        work->last_record = (uint32_t)append_words(work->words, record, count);
    return work->last_record;
}

/* `cube` has a node of the octree in place of a colour. Returns the new node. A leaf of several objects is
 * divided if ids are shown. */
static uint32_t rewrite(rewriter *work, const vxl_leaf *cube) {
    const uint32_t node = cube->colour;
    const uint32_t channel = work->format.channel;
    const bool is_parent = node & VXL_NODE_PARENT;
    uint32_t value = node;
    if (!is_parent && (channel != VXL_CHANNEL_ID || vxl_octree_leaf_id(work->tree->octree, cube, &value))) {
        value = has_channel(VOLUME_CHANNELS, channel) ? value_of_leaf(work, channel) : value;
        const bool is_drawn = is_in_shape(work->tree->scale, value_of_leaf(work, VXL_CHANNEL_DISTANCE));
        const uint32_t leaf = is_drawn ? add_leaf(work, false_colour(channel, value)) : 0;
        work->voxel += (uint64_t)cube->side * cube->side * cube->side;
        return leaf;
    }
    const size_t block = append_words(work->words, (uint32_t[CHILDREN]){0}, CHILDREN);
    const uint32_t half = cube->side / 2;
    bool is_empty = block > 0; /* the root keeps its block */
    for (uint32_t child = 0; child < CHILDREN && work->words->count < VXL_NODE_PARENT; child++) {
        const vxl_leaf part = {{cube->cell[0] + half * (child & 1), cube->cell[1] + half * (child >> 1 & 1),
                                cube->cell[2] + half * (child >> 2)},
                               half,
                               is_parent ? work->info.nodes[(node & ~VXL_NODE_PARENT) + child] : node};
        const uint32_t made = part.colour != 0 ? rewrite(work, &part) : 0;
        work->words->at[block + child] = made;
        is_empty &= made == 0;
    }
    if (is_empty && work->words->count < VXL_NODE_PARENT)
        work->words->count = block;
    return is_empty ? 0 : VXL_NODE_PARENT | (uint32_t)block;
}

bool rewrite_leaves(vxl_context *context, const voxel_tree *tree, leaf_format format, word_list *words) {
    rewriter work = {context, tree, tree_info(context, tree), format, words};
    rewrite(&work, &(vxl_leaf){.side = 1U << work.info.levels, .colour = VXL_NODE_PARENT});
    return words->count < VXL_NODE_PARENT;
}
