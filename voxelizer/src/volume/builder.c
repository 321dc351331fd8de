#include "volume/builder.h"

#include <stdlib.h>

typedef struct vxl_built_level built_level;

void vxl_builder_begin(vxl_context *context, const vxl_cube *cube, vxl_builder *builder) {
    builder->context = context;
    builder->tree = (vxl_chunk){*cube};
    builder->leaves_differ = false;
    builder->open_levels = 0;
    for (built_level *level = builder->levels; level < builder->levels + cube->levels; level++)
        level->child_masks.count = level->leaf_masks.count = level->leaves.count = 0;
}

void vxl_builder_free(vxl_builder *builder) {
    for (built_level *level = builder->levels; level < builder->levels + VXL_MAX_LEVELS; level++) {
        free(level->child_masks.at);
        free(level->leaf_masks.at);
        free(level->leaves.at);
    }
    free(builder->words.at);
    free(builder->masks.at);
}

/* Empty ones, at the level's end. */
static vxl_status add_blocks(vxl_builder *builder, uint32_t level, size_t count) {
    built_level *own = &builder->levels[level];
    VXL_TRY(VXL_RESERVE(builder->context, own->child_masks, count));
    memset(own->child_masks.at + own->child_masks.count, 0, count);
    own->child_masks.count += count;
    builder->tree.blocks[level] += (uint32_t)count;
    if (level + 1 == builder->tree.cube.levels)
        return VXL_OK;
    VXL_TRY(VXL_RESERVE(builder->context, own->leaf_masks, count));
    memset(own->leaf_masks.at + own->leaf_masks.count, 0, count);
    own->leaf_masks.count += count;
    return VXL_OK;
}

static void repeat(uint32_t leaf, uint32_t *out, size_t count) {
    for (size_t i = 0; i < count; i++)
        out[i] = leaf;
}

static vxl_status spell_out_leaves(vxl_builder *builder) {
    for (built_level *level = builder->levels; level < builder->levels + builder->tree.cube.levels; level++) {
        VXL_TRY(vxl_list_reserve(builder->context, &level->leaves.at, &level->leaves.capacity, 0,
                                 level->leaves.count, sizeof(uint32_t)));
        repeat(builder->tree.only_leaf, level->leaves.at, level->leaves.count);
    }
    builder->leaves_differ = true;
    return VXL_OK;
}

static bool all_are(uint32_t leaf, const uint32_t *leaves, size_t count) {
    size_t same = 0;
    while (same < count && leaves[same] == leaf)
        same++;
    return same == count;
}

/* Without `leaves`, all are `first`. */
static vxl_status add_leaves(vxl_builder *builder, uint32_t level, uint32_t first, const uint32_t *leaves,
                             size_t count) {
    vxl_chunk *tree = &builder->tree;
    built_level *own = &builder->levels[level];
    tree->only_leaf = tree->voxels == 0 ? first : tree->only_leaf;
    if (!builder->leaves_differ && (first != tree->only_leaf || (leaves && !all_are(first, leaves, count))))
        VXL_TRY(spell_out_leaves(builder));
    if (builder->leaves_differ) {
        VXL_TRY(VXL_RESERVE(builder->context, own->leaves, count));
        if (leaves)
            memcpy(own->leaves.at + own->leaves.count, leaves, count * sizeof *leaves);
        else
            repeat(first, own->leaves.at + own->leaves.count, count);
    }
    own->leaves.count += count;
    tree->leaf_count += (uint32_t)count;
    tree->voxels += (uint64_t)count << 3 * (tree->cube.levels - 1 - level);
    return VXL_OK;
}

/* Makes the blocks above a cube. Afterwards `open_levels` is the level of the cube's own block. */
static vxl_status extend_trunk(vxl_builder *builder, const vxl_cube *cube) {
    const uint32_t levels = builder->tree.cube.levels;
    const uint32_t shared =
        vxl_shared_ancestors(levels, builder->open_levels, builder->last_corner, cube->corner);
    memcpy(builder->last_corner, cube->corner, sizeof builder->last_corner);
    builder->open_levels = levels - cube->levels;
    for (uint32_t level = shared > 0 ? shared - 1 : 0; level < builder->open_levels; level++) {
        if (level >= shared)
            VXL_TRY(add_blocks(builder, level, 1));
        const built_level *own = &builder->levels[level];
        own->child_masks.at[own->child_masks.count - 1] |=
            (uint8_t)(1U << vxl_child_holding(cube->corner, levels - 1 - level));
    }
    return VXL_OK;
}

vxl_status vxl_builder_add_leaf(vxl_builder *builder, const vxl_cube *cube, uint32_t leaf) {
    VXL_TRY(extend_trunk(builder, cube));
    const built_level *above = &builder->levels[builder->open_levels - 1];
    if (cube->levels > 0)
        above->leaf_masks.at[above->leaf_masks.count - 1] |=
            (uint8_t)(1U << vxl_child_holding(cube->corner, cube->levels));
    return add_leaves(builder, builder->open_levels - 1, leaf, NULL, 1);
}

vxl_status vxl_builder_add_masks(vxl_builder *builder, const vxl_cube *cube, vxl_mask_cursor *cursor) {
    VXL_TRY(extend_trunk(builder, cube));
    const vxl_chunk *from = cursor->tree;
    size_t blocks = 1;
    for (uint32_t height = cube->levels; height > 0 && blocks > 0; height--) {
        const uint32_t their_level = from->cube.levels - height;
        const uint32_t level = builder->tree.cube.levels - height;
        const built_level *own = &builder->levels[level];
        const size_t first = cursor->block[their_level];
        VXL_TRY(add_blocks(builder, level, blocks));
        memcpy(own->child_masks.at + own->child_masks.count - blocks, from->child_masks + first, blocks);
        const size_t children = vxl_count_bits_in(from->child_masks + first, blocks);
        size_t leaf_count = height == 1 ? children : 0;
        if (height > 1 && from->leaf_masks) {
            memcpy(own->leaf_masks.at + own->leaf_masks.count - blocks, from->leaf_masks + first, blocks);
            leaf_count = vxl_count_bits_in(from->leaf_masks + first, blocks);
        }
        const uint32_t *leaves = from->leaves ? from->leaves + cursor->leaf[their_level] : NULL;
        if (leaf_count > 0)
            VXL_TRY(add_leaves(builder, level, leaves ? leaves[0] : from->only_leaf, leaves, leaf_count));
        cursor->block[their_level] += blocks;
        cursor->leaf[their_level] += leaf_count;
        blocks = children - leaf_count;
    }
    return VXL_OK;
}

/* The blocks that start at the waiting nodes from `first` on. Their children then wait in turn. */
static vxl_status add_level_of_nodes(vxl_builder *builder, uint32_t level, const uint32_t *nodes,
                                     size_t first) {
    enum { BLOCKS_AT_ONCE = 256 };
    const built_level *own = &builder->levels[level];
    for (const size_t end = builder->words.count; first < end; first += BLOCKS_AT_ONCE) {
        const size_t count = vxl_min_size(end - first, BLOCKS_AT_ONCE);
        VXL_TRY(add_blocks(builder, level, count));
        VXL_TRY(VXL_RESERVE(builder->context, builder->words, count * VXL_BLOCK_NODES));
        uint32_t *parents = builder->words.at + builder->words.count;
        uint32_t leaves[BLOCKS_AT_ONCE * VXL_BLOCK_NODES] = {0};
        size_t leaf_count = 0;
        for (size_t i = 0, at = own->child_masks.count - count; i < count; i++, at++) {
            const uint32_t *block = nodes + (builder->words.at[first + i] & ~VXL_NODE_PARENT);
            uint32_t filled = 0;
            uint32_t leaf_mask = 0;
            for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
                const uint32_t is_leaf = (int32_t)block[child] > 0;
                *parents = leaves[leaf_count] = block[child];
                parents += block[child] / VXL_NODE_PARENT;
                leaf_count += is_leaf;
                filled |= (uint32_t)(block[child] != 0) << child;
                leaf_mask |= is_leaf << child;
            }
            own->child_masks.at[at] = (uint8_t)filled;
            if (level + 1 < builder->tree.cube.levels)
                own->leaf_masks.at[at] = (uint8_t)leaf_mask;
        }
        builder->words.count = (size_t)(parents - builder->words.at);
        if (leaf_count > 0)
            VXL_TRY(add_leaves(builder, level, leaves[0], leaves, leaf_count));
    }
    return VXL_OK;
}

vxl_status vxl_builder_add_nodes(vxl_builder *builder, const vxl_cube *cube, const uint32_t *nodes,
                                 uint32_t first_node) {
    VXL_TRY(extend_trunk(builder, cube));
    builder->words.count = 0;
    VXL_TRY(VXL_RESERVE(builder->context, builder->words, 1));
    builder->words.at[builder->words.count++] = first_node;
    size_t first = 0;
    for (uint32_t level = builder->open_levels; first < builder->words.count; level++) {
        const size_t end = builder->words.count;
        VXL_TRY(add_level_of_nodes(builder, level, nodes, first));
        first = end;
    }
    return VXL_OK;
}

vxl_status vxl_builder_finish(vxl_builder *builder) {
    vxl_chunk *tree = &builder->tree;
    const size_t blocks = vxl_block_count(tree);
    builder->words.count = 0;
    VXL_TRY(VXL_RESERVE(NULL, builder->masks, blocks + vxl_upper_block_count(tree)));
    VXL_TRY(VXL_RESERVE(NULL, builder->words, builder->leaves_differ ? tree->leaf_count : 0));
    uint8_t *masks = builder->masks.at;
    for (const built_level *level = builder->levels; level < builder->levels + tree->cube.levels; level++) {
        if (level->child_masks.count > 0)
            memcpy(masks, level->child_masks.at, level->child_masks.count);
        if (level->leaf_masks.count > 0)
            memcpy(masks + blocks, level->leaf_masks.at, level->leaf_masks.count);
        masks += level->child_masks.count;
        if (builder->leaves_differ && level->leaves.count > 0) {
            memcpy(builder->words.at + builder->words.count, level->leaves.at,
                   level->leaves.count * sizeof(uint32_t));
            builder->words.count += level->leaves.count;
        }
    }
    tree->child_masks = builder->masks.at;
    tree->leaf_masks = tree->leaf_count < tree->voxels ? builder->masks.at + blocks : NULL;
    tree->leaves = builder->leaves_differ ? builder->words.at : NULL;
    return VXL_OK;
}
