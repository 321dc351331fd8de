/* Gathers leaves and branches, in Morton order, into one chunk of child masks. */
#pragma once

#include "base/list.h"
#include "volume/masks.h"

/* Zeroed, it is ready for vxl_builder_begin(). Its lists keep their room from one chunk to the next. */
typedef struct vxl_builder {
    vxl_context *context;
    vxl_chunk tree; /* its counts so far */
    struct vxl_built_level {
        VXL_LIST(uint8_t) child_masks, leaf_masks;
        VXL_LIST(uint32_t) leaves; /* only counted while all are `tree.only_leaf` */
    } levels[VXL_MAX_LEVELS];
    bool leaves_differ;
    uint32_t open_levels, last_corner[3];
    VXL_LIST(uint32_t) words; /* the blocks that wait to be added; at the end, all the leaves */
    VXL_LIST(uint8_t) masks;
} vxl_builder;

void vxl_builder_begin(vxl_context *context, const vxl_cube *cube, vxl_builder *builder);
void vxl_builder_free(vxl_builder *builder);

/* Its cube must be smaller than the builder's. */
vxl_status vxl_builder_add_leaf(vxl_builder *builder, const vxl_cube *cube, uint32_t leaf);
/* The cursor's next block on the level of that cube, with all below it. */
vxl_status vxl_builder_add_masks(vxl_builder *builder, const vxl_cube *cube, vxl_mask_cursor *cursor);
/* One leaf, or a whole chunk of child masks. */
static inline vxl_status vxl_builder_add_chunk(vxl_builder *builder, const vxl_chunk *tree) {
    vxl_mask_cursor cursor = vxl_cursor_at_top(tree);
    return vxl_is_one_leaf(tree) ? vxl_builder_add_leaf(builder, &tree->cube, tree->only_leaf)
                                 : vxl_builder_add_masks(builder, &tree->cube, &cursor);
}
/* The block that starts at that node, with all below it. Shared blocks are copied for each parent. */
vxl_status vxl_builder_add_nodes(vxl_builder *builder, const vxl_cube *cube, const uint32_t *nodes,
                                 uint32_t first_node);

/* Completes `tree`, which lasts until the next beginning. Any thread may call it: it leaves no message. */
vxl_status vxl_builder_finish(vxl_builder *builder);
