/* Gathers chunks and parts of chunks, in Morton order, into one larger chunk. */
#pragma once

#include "volume/chunk.h"

/* A zeroed builder is ready for vxl_builder_begin(). Its lists are reused from one chunk to the next. */
typedef struct vxl_builder {
    vxl_context *context;
    vxl_chunk chunk; /* has only its counts until vxl_builder_finish() */
    struct vxl_built_level {
        vxl_bytes child_masks, leaf_masks;
        size_t leaf_count;
    } levels[VXL_MAX_LEVELS];
    struct vxl_built_channel {
        bool varies; /* values are listed only once two leaves differ */
        vxl_value_list by_level[VXL_MAX_LEVELS], all;
        vxl_run_list runs;
    } channels[VXL_CHANNEL_COUNT];
    uint32_t open_levels, last_corner[3]; /* the last cube's depth and its first cell */
    vxl_bytes masks;
} vxl_builder;

void vxl_builder_begin(vxl_context *context, const vxl_cube *cube, vxl_builder *builder);
void vxl_builder_free(vxl_builder *builder);

/* A chunk that is one leaf must be smaller than the builder's cube. */
vxl_status vxl_builder_add_chunk(vxl_builder *builder, const vxl_chunk *chunk);
/* Adds the cursor's next block on that cube's level, with all below it, and advances the cursor. */
vxl_status vxl_builder_add_branch(vxl_builder *builder, const vxl_cube *cube, vxl_mask_cursor *cursor);

/* Completes `chunk`, which lasts until vxl_builder_begin(). Any thread may call it, since it sets no message.
 * It fails only if memory runs out. */
vxl_status vxl_builder_finish(vxl_builder *builder);
