/* Subtrees in the form of child masks: their arrays' sizes, and walking them. Each level is in Morton order,
 * so a walk in that order meets each level's blocks and leaves one after another, and needs no index. */
#pragma once

#include "base/bits.h"
#include "volume/volume.h"

#include <string.h>

static inline size_t vxl_count_bits_in(const uint8_t *masks, size_t count) {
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

static inline size_t vxl_block_count(const vxl_chunk *tree) {
    return vxl_node_bytes(tree) / VXL_BLOCK_BYTES;
}

/* Those above the last level. It must have a level. */
static inline size_t vxl_upper_block_count(const vxl_chunk *tree) {
    return vxl_block_count(tree) - tree->blocks[tree->cube.levels - 1];
}

/* Which of a block's filled children are leaves; it may have the empty ones too. */
static inline uint32_t vxl_leaf_mask_of(const vxl_chunk *tree, uint32_t level, size_t block) {
    return level + 1 == tree->cube.levels ? UINT8_MAX : tree->leaf_masks ? tree->leaf_masks[block] : 0;
}

size_t vxl_count_leaves(const vxl_chunk *tree);

/* On each level, the next block and the next leaf. */
typedef struct vxl_mask_cursor {
    const vxl_chunk *tree;
    size_t block[VXL_MAX_LEVELS], leaf[VXL_MAX_LEVELS];
} vxl_mask_cursor;

vxl_mask_cursor vxl_cursor_at_top(const vxl_chunk *tree);

static inline uint32_t vxl_take_leaf(vxl_mask_cursor *cursor, uint32_t level) {
    const size_t index = cursor->leaf[level]++;
    return cursor->tree->leaves ? cursor->tree->leaves[index] : cursor->tree->only_leaf;
}

/* A chunk's arrays, of either form, side by side. */
size_t vxl_packed_bytes(const vxl_chunk *tree);
void vxl_pack_arrays(const vxl_chunk *tree, void *packed);
/* Points those that it has to their copies. */
void vxl_use_packed(vxl_chunk *tree, const void *packed);
