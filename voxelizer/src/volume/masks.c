#include "volume/masks.h"

size_t vxl_count_leaves(const vxl_chunk *tree) {
    if (vxl_is_one_leaf(tree))
        return 1;
    if (!tree->leaf_masks)
        return tree->voxels;
    const size_t upper = vxl_upper_block_count(tree);
    return vxl_count_bits_in(tree->leaf_masks, upper) +
           vxl_count_bits_in(tree->child_masks + upper, tree->blocks[tree->cube.levels - 1]);
}

vxl_mask_cursor vxl_cursor_at_top(const vxl_chunk *tree) {
    vxl_mask_cursor cursor = {tree};
    for (uint32_t level = 0; level + 1 < tree->cube.levels; level++) {
        cursor.block[level + 1] = cursor.block[level] + tree->blocks[level];
        if (tree->leaf_masks)
            cursor.leaf[level + 1] =
                cursor.leaf[level] +
                vxl_count_bits_in(tree->leaf_masks + cursor.block[level], tree->blocks[level]);
    }
    return cursor;
}

static size_t word_bytes(const vxl_chunk *tree) {
    const size_t leaves = tree->leaf_masks ? tree->leaf_count : tree->voxels;
    return tree->nodes ? vxl_node_bytes(tree) : tree->leaves ? leaves * sizeof(uint32_t) : 0;
}

static size_t child_mask_bytes(const vxl_chunk *tree) {
    return tree->nodes ? 0 : vxl_block_count(tree);
}

static size_t leaf_mask_bytes(const vxl_chunk *tree) {
    return tree->leaf_masks ? vxl_upper_block_count(tree) : 0;
}

size_t vxl_packed_bytes(const vxl_chunk *tree) {
    return word_bytes(tree) + child_mask_bytes(tree) + leaf_mask_bytes(tree);
}

void vxl_pack_arrays(const vxl_chunk *tree, void *packed) {
    uint8_t *masks = (uint8_t *)packed + word_bytes(tree);
    if (tree->nodes || tree->leaves)
        memcpy(packed, tree->nodes ? tree->nodes : tree->leaves, word_bytes(tree));
    if (tree->child_masks)
        memcpy(masks, tree->child_masks, child_mask_bytes(tree));
    if (tree->leaf_masks)
        memcpy(masks + child_mask_bytes(tree), tree->leaf_masks, leaf_mask_bytes(tree));
}

void vxl_use_packed(vxl_chunk *tree, const void *packed) {
    const uint8_t *masks = (const uint8_t *)packed + word_bytes(tree);
    tree->nodes = tree->nodes ? packed : NULL;
    tree->leaves = tree->leaves ? packed : NULL;
    tree->child_masks = tree->child_masks ? masks : NULL;
    tree->leaf_masks = tree->leaf_masks ? masks + child_mask_bytes(tree) : NULL;
}
