#include "volume/leaves.h"

/* A place is a listed leaf's first word: x, y, z and levels, a byte each. */
enum { LEVELS_SHIFT = 24 };

static const uint32_t child_places[VXL_BLOCK_NODES] = {0x000000, 0x000001, 0x000100, 0x000101,
                                                       0x010000, 0x010001, 0x010100, 0x010101};

typedef struct lister {
    vxl_mask_cursor cursor;
    vxl_grain grain;
    vxl_listed_leaf *out;
} lister;

static inline void set_leaf(vxl_listed_leaf *leaf, uint32_t place, uint32_t colour) {
    const uint64_t both = place | (uint64_t)colour << 32;
    memcpy(leaf, &both, sizeof *leaf);
}

static void list_leaf(lister *list, uint32_t place, uint32_t levels, uint32_t colour) {
    if (list->grain == VXL_BY_LEAF || levels == 0) {
        set_leaf(list->out++, place | levels << LEVELS_SHIFT, colour);
        return;
    }
    for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++)
        list_leaf(list, place | child_places[child] << (levels - 1), levels - 1, colour);
}

/* Without a branch on the mask, which could not be predicted. It writes one leaf too many. */
static inline void list_last_block(lister *list, uint32_t level, uint32_t place) {
    const vxl_chunk *tree = list->cursor.tree;
    const uint32_t mask = tree->child_masks[list->cursor.block[level]++];
    const uint32_t *colours = tree->leaves ? tree->leaves + list->cursor.leaf[level] : &tree->only_leaf;
    const size_t if_own = tree->leaves ? SIZE_MAX : 0;
    vxl_listed_leaf *out = list->out;
    size_t count = 0;
#pragma GCC unroll 8
    for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
        const size_t is_filled = mask >> child & 1;
        set_leaf(&out[count], place | child_places[child], colours[count & if_own & (0 - is_filled)]);
        count += is_filled;
    }
    list->cursor.leaf[level] += count;
    list->out += count;
}

static void list_block(lister *list, uint32_t level, uint32_t place) {
    const vxl_chunk *tree = list->cursor.tree;
    const uint32_t below = tree->cube.levels - 1 - level;
    const size_t block = list->cursor.block[level]++;
    const uint32_t leaf_mask = vxl_leaf_mask_of(tree, level, block);
    for (uint32_t left = tree->child_masks[block]; left != 0; left &= left - 1) {
        const uint32_t child = vxl_lowest_bit(left);
        const uint32_t own = place | child_places[child] << below;
        if (leaf_mask >> child & 1)
            list_leaf(list, own, below, vxl_take_leaf(&list->cursor, level));
        else if (below > 1)
            list_block(list, level + 1, own);
        else
            list_last_block(list, level + 1, own);
    }
}

vxl_status vxl_list_leaves(vxl_context *context, const vxl_chunk *chunk, vxl_grain grain,
                           vxl_leaves *leaves) {
    leaves->count = 0;
    VXL_TRY(VXL_RESERVE(context, *leaves, 1 + (grain == VXL_BY_CELL ? chunk->voxels : vxl_count_leaves(chunk))));
    memcpy(leaves->corner, chunk->cube.corner, sizeof leaves->corner);
    lister list = {vxl_cursor_at_top(chunk), grain, leaves->at};
    if (vxl_is_one_leaf(chunk))
        list_leaf(&list, 0, chunk->cube.levels, chunk->only_leaf);
    else
        list_block(&list, 0, 0);
    leaves->count = (size_t)(list.out - leaves->at);
    return VXL_OK;
}
