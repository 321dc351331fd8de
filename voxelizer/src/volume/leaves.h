/* A chunk as a plain list of leaves, or of cells, in Morton order. */
#pragma once

#include "volume/chunk.h"

typedef struct vxl_listed_leaf {
    uint8_t at[3]; /* its first cell, counted from the list's corner */
    uint8_t levels;
    uint32_t value;
} vxl_listed_leaf;

/* A zeroed list is empty. It can be reused for the next chunk, and its owner frees `at`. */
typedef struct vxl_leaves {
    vxl_listed_leaf *at;
    size_t count, capacity;
    uint32_t corner[3];
} vxl_leaves;

typedef enum vxl_list_unit { VXL_BY_LEAF, VXL_BY_CELL } vxl_list_unit;

/* Lists one channel of a chunk of at most 256 cells a side, or of any single leaf if listed by leaf. A label
 * can change within a leaf: listed by leaf, it is that of the leaf's first cell. */
vxl_status vxl_list_leaves(vxl_context *context, const vxl_chunk *chunk, uint32_t channel, vxl_list_unit unit,
                           vxl_leaves *leaves);

/* Several channels of a chunk. Zeroed, it is empty, and it can be reused for the next chunk. */
typedef struct vxl_listed_chunk {
    vxl_leaves leaves; /* with their colours */
    vxl_values
        channels[VXL_CHANNEL_COUNT]; /* the others, in the order of `leaves`; labels have no runs here */
    vxl_value_list own_values[VXL_CHANNEL_COUNT];
    vxl_leaves scratch;
} vxl_listed_chunk;

/* Lists a chunk as vxl_list_leaves() does, with its colours and those other channels. The result does not
 * point into the chunk. */
vxl_status vxl_list_chunk(vxl_context *context, const vxl_chunk *chunk, vxl_channel_set channels,
                          vxl_list_unit unit, vxl_listed_chunk *listed);
void vxl_listed_chunk_free(vxl_listed_chunk *listed);

static inline uint32_t vxl_listed_value(const vxl_listed_chunk *listed, uint32_t channel, size_t leaf) {
    return channel == VXL_CHANNEL_COLOUR ? listed->leaves.at[leaf].value
                                         : vxl_value_of_leaf(&listed->channels[channel], leaf);
}

static inline vxl_cube vxl_cube_of_leaf(const vxl_leaves *leaves, const vxl_listed_leaf *leaf) {
    const uint32_t *corner = leaves->corner;
    return (vxl_cube){{corner[0] + leaf->at[0], corner[1] + leaf->at[1], corner[2] + leaf->at[2]},
                      leaf->levels};
}

/* Returns the Morton number of the leaf's first cell, counted from the list's corner. */
static inline uint32_t vxl_place_in_chunk(const vxl_listed_leaf *leaf) {
    return vxl_interleave_bits(leaf->at[0], leaf->at[1], leaf->at[2]);
}

/* Whether two leaves of one list lie in the same cube of these levels. */
static inline bool vxl_share_cube(const vxl_listed_leaf *a, const vxl_listed_leaf *b, uint32_t levels) {
    return ((a->at[0] ^ b->at[0]) | (a->at[1] ^ b->at[1]) | (a->at[2] ^ b->at[2])) >> levels == 0;
}
