/* Rewrites an octree's leaves for drawing: in false colour, with the normal and the emission, or without a
 * distance band. */
#pragma once

#include "list.h"
#include "voxel_tree.h"

/* The words of a record, as shaders/voxels.glsl reads them. The normal's top byte says how many times the
 * voxel's cell is doubled, in a tileset's coarser tiles. */
enum { RECORD_COLOUR, RECORD_NORMAL, RECORD_EMISSION, MOST_RECORD_WORDS };

typedef struct leaf_format {
    uint32_t channel; /* that gives the colour */
    /* If this is 0, a leaf is a colour. Otherwise it is the index, in the nodes' own array, of a record of so
     * many words. */
    uint32_t record_words;
    bool is_trimmed; /* the voxels have distances, and those outside the shape are left out */
} leaf_format;

/* The format that shows `channel` of voxels that have this set of channels. */
leaf_format format_for(uint32_t channel, uint32_t channels);

static inline bool is_same_format(leaf_format a, leaf_format b) {
    return a.channel == b.channel && a.record_words == b.record_words && a.is_trimmed == b.is_trimmed;
}

/* Whether an octree's own nodes have this format, so that nothing need be rewritten. */
static inline bool is_plain_format(leaf_format format) {
    return is_same_format(format, (leaf_format){VXL_CHANNEL_COLOUR});
}

/* Fills an empty list with the tree's blocks, the root's first, and with its records in between. A channel
 * that the tree lacks is 0. Returns false if there are more words than a node can index. The caller frees the
 * list either way. */
bool rewrite_leaves(vxl_context *context, const voxel_tree *tree, leaf_format format, word_list *words);
