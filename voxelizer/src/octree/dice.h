/* A source cut into dice: cubes of one size, as child masks, however its own regions fall. So what a writer
 * makes of them cannot depend on the threads or the memory. A leaf of that size or more stays one leaf.
 * Shared subtrees are written out for each parent. */
#pragma once

#include "octree/builder.h"

enum { VXL_DIE_LEVELS = 6, VXL_DIE_SIDE = 1 << VXL_DIE_LEVELS };

/* It must not move once it has been pulled. */
typedef struct vxl_dice {
    vxl_source source;
    vxl_context *context;
    vxl_source *whole; /* its subtrees may overlap, as long as their dice are in order */
    vxl_stage stage;   /* for progress, which it reports if it knows the voxels */
    uint32_t levels;   /* of a die: fewer if the whole tree has */
    uint64_t voxels_done;
    bool has_ended;

    vxl_subtree region;
    vxl_mask_cursor cursor;
    struct vxl_open_block {
        vxl_cube cube;
        uint32_t children_left, leaf_mask, first_node;
    } path[VXL_MAX_LEVELS];
    uint32_t depth;
    struct vxl_branch {
        vxl_cube cube;
        uint32_t node; /* 0 if there is none. A parent in child masks has no index. */
    } waiting;
    vxl_builder builder;
} vxl_dice;

vxl_dice vxl_dice_of(vxl_context *context, vxl_source *whole, vxl_stage stage);
void vxl_dice_free(vxl_dice *dice);

/* Before the first die is pulled: makes them no larger than tiles of these levels. */
static inline void vxl_dice_within(vxl_dice *dice, uint32_t tile_levels) {
    dice->levels = (uint32_t)vxl_min_size(dice->levels, tile_levels);
}

static inline vxl_status vxl_next_die(vxl_dice *dice, vxl_subtree *die) {
    return dice->source.next(&dice->source, VXL_NODES, die);
}

static inline uint32_t vxl_die_levels(const uint32_t size[3]) {
    return (uint32_t)vxl_min_size(vxl_levels_for(size), VXL_DIE_LEVELS);
}
