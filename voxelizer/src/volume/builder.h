/* Gathers chunks and parts of chunks, in Morton order, into one larger chunk. */
#pragma once

#include "volume/chunk.h"

typedef VXL_LIST(uint32_t) vxl_value_list;

/* Zeroed, it is ready for vxl_builder_begin(). Its lists keep their room from one chunk to the next. */
typedef struct vxl_builder {
    vxl_context *context;
    vxl_chunk chunk; /* only its counts, until it is finished */
    struct vxl_built_level {
        vxl_bytes child_masks, leaf_masks;
        size_t leaf_count;
    } levels[VXL_MAX_LEVELS];
    struct vxl_built_channel {
        bool varies; /* until it does, its values are not listed */
        vxl_value_list by_level[VXL_MAX_LEVELS], all;
        vxl_run_list runs;
    } channels[VXL_CHANNEL_COUNT];
    uint32_t open_levels, last_corner[3]; /* of the cube last added: the blocks above it, and its place */
    vxl_bytes masks;
} vxl_builder;

void vxl_builder_begin(vxl_context *context, const vxl_cube *cube, vxl_builder *builder);
void vxl_builder_free(vxl_builder *builder);

/* A chunk that is one leaf must be smaller than the builder's cube. */
vxl_status vxl_builder_add_chunk(vxl_builder *builder, const vxl_chunk *chunk);
/* Adds the cursor's next block on the level of that cube, with all below it, and moves the cursor past them.
 */
vxl_status vxl_builder_add_branch(vxl_builder *builder, const vxl_cube *cube, vxl_mask_cursor *cursor);

/* Completes `chunk`, which lasts until the next beginning. It does not touch the context, so any thread may
 * call it. It fails only if memory runs out. */
vxl_status vxl_builder_finish(vxl_builder *builder);
