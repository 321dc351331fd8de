#include "octree/dice.h"

typedef struct vxl_open_block open_block;
typedef struct vxl_branch branch;

static vxl_status rewind_dice(vxl_source *source) {
    vxl_dice *dice = (vxl_dice *)source;
    dice->voxels_done = 0;
    dice->has_ended = false;
    dice->depth = 0;
    dice->waiting.node = 0;
    return dice->whole->rewind(dice->whole);
}

static bool is_spent(const vxl_source *source) {
    return ((const vxl_dice *)source)->has_ended;
}

static vxl_status must_exceed(vxl_source *source, uint64_t bytes, bool *proven) {
    vxl_source *whole = ((vxl_dice *)source)->whole;
    return whole->must_exceed(whole, bytes, proven);
}

static void open_waiting(vxl_dice *dice) {
    const vxl_subtree *region = &dice->region;
    open_block block = {dice->waiting.cube, .first_node = dice->waiting.node & ~VXL_NODE_PARENT};
    if (region->nodes) {
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++)
            block.children_left |= (uint32_t)(region->nodes[block.first_node + child] != 0) << child;
    } else {
        const size_t index = dice->cursor.block[dice->depth]++;
        block.children_left = region->child_masks[index];
        block.leaf_mask = vxl_leaf_mask_of(region, dice->depth, index);
    }
    dice->path[dice->depth++] = block;
    dice->waiting.node = 0;
}

static void take_child(vxl_dice *dice) {
    open_block *block = &dice->path[dice->depth - 1];
    if (block->children_left == 0) {
        dice->depth--;
        return;
    }
    const uint32_t child = vxl_lowest_bit(block->children_left);
    block->children_left &= block->children_left - 1;
    dice->waiting = (branch){vxl_child_cube(&block->cube, child), VXL_NODE_PARENT};
    if (dice->region.nodes)
        dice->waiting.node = dice->region.nodes[block->first_node + child];
    else if (block->leaf_mask >> child & 1)
        dice->waiting.node = vxl_take_leaf(&dice->cursor, dice->depth - 1);
}

static vxl_status take_region(vxl_dice *dice) {
    vxl_subtree *region = &dice->region;
    *region = (vxl_subtree){0};
    if (!dice->whole->is_spent(dice->whole))
        VXL_TRY(dice->whole->next(dice->whole, VXL_NODES, region));
    dice->has_ended = region->voxels == 0;
    if (!dice->has_ended)
        dice->waiting = (branch){region->cube, vxl_is_one_leaf(region) ? region->only_leaf : VXL_NODE_PARENT};
    dice->cursor = vxl_cursor_at_top(region);
    return VXL_OK;
}

/* Leaves a leaf waiting, or a parent no larger than a die, unless the source has ended. */
static vxl_status find_branch(vxl_dice *dice) {
    while (!dice->has_ended) {
        if (dice->waiting.node & VXL_NODE_PARENT && dice->waiting.cube.levels > dice->levels)
            open_waiting(dice);
        else if (dice->waiting.node)
            break;
        else if (dice->depth > 0)
            take_child(dice);
        else
            VXL_TRY(take_region(dice));
    }
    return VXL_OK;
}

static vxl_status add_waiting(vxl_dice *dice) {
    const branch taken = dice->waiting;
    dice->waiting.node = 0;
    if (!(taken.node & VXL_NODE_PARENT))
        return vxl_builder_add_leaf(&dice->builder, &taken.cube, taken.node);
    return dice->region.nodes ? vxl_builder_add_nodes(&dice->builder, &taken.cube, dice->region.nodes,
                                                      taken.node & ~VXL_NODE_PARENT)
                              : vxl_builder_add_masks(&dice->builder, &taken.cube, &dice->cursor);
}

static vxl_status gather(vxl_dice *dice, vxl_subtree *die) {
    const vxl_cube cube = vxl_cube_around(dice->waiting.cube.corner, dice->levels);
    const bool is_whole = dice->waiting.cube.levels == dice->levels;
    vxl_builder_begin(dice->context, &cube, &dice->builder);
    do {
        VXL_TRY(add_waiting(dice));
        if (!is_whole)
            VXL_TRY(find_branch(dice));
    } while (dice->waiting.node && vxl_cube_holds(&cube, dice->waiting.cube.corner));
    if (vxl_builder_finish(&dice->builder) != VXL_OK)
        return VXL_OUT_OF_MEMORY(dice->context);
    *die = dice->builder.tree;
    return VXL_OK;
}

static vxl_status next_die(vxl_source *source, vxl_detail detail, vxl_subtree *die) {
    (void)detail;
    vxl_dice *dice = (vxl_dice *)source;
    *die = (vxl_subtree){0};
    VXL_TRY(find_branch(dice));
    if (dice->has_ended)
        return VXL_OK;
    const branch *first = &dice->waiting;
    const bool is_parent = first->node & VXL_NODE_PARENT;
    if (first->cube.levels < dice->levels || (is_parent && (dice->depth > 0 || dice->region.nodes))) {
        VXL_TRY(gather(dice, die));
    } else {
        *die = is_parent ? dice->region : vxl_leaf_subtree(&first->cube, first->node);
        dice->waiting.node = 0;
    }
    dice->voxels_done += die->voxels;
    return source->voxels == 0
               ? VXL_OK
               : vxl_progress(dice->context, dice->stage, (double)dice->voxels_done / (double)source->voxels);
}

vxl_dice vxl_dice_of(vxl_context *context, vxl_source *whole, vxl_stage stage) {
    vxl_dice dice = {*whole, context, whole, stage, vxl_die_levels(whole->size)};
    dice.source.bytes_to_hold = UINT64_MAX;
    dice.source.rewind = rewind_dice;
    dice.source.next = next_die;
    dice.source.is_spent = is_spent;
    dice.source.must_exceed = whole->must_exceed ? must_exceed : NULL;
    return dice;
}

void vxl_dice_free(vxl_dice *dice) {
    vxl_builder_free(&dice->builder);
}
