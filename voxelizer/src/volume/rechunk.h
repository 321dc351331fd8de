/* A volume cut into chunks: cubes of one size, as child masks, however its own regions fall. So what a writer
 * makes of them cannot depend on the threads or the memory. A leaf of that size or more stays one leaf.
 * Shared chunks are written out for each parent. */
#pragma once

#include "volume/builder.h"

enum { VXL_CHUNK_LEVELS = 6, VXL_CHUNK_SIDE = 1 << VXL_CHUNK_LEVELS };

/* It must not move once it has been pulled. */
typedef struct vxl_rechunker {
    vxl_volume volume;
    vxl_context *context;
    vxl_volume *whole; /* its chunks may overlap, as long as their chunks are in order */
    vxl_stage stage;   /* for progress, which it reports if it knows the voxels */
    uint32_t levels;   /* of a chunk: fewer if the whole tree has */
    uint64_t voxels_done;
    bool has_ended;

    vxl_chunk region;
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
} vxl_rechunker;

vxl_rechunker vxl_rechunk(vxl_context *context, vxl_volume *whole, vxl_stage stage);
void vxl_rechunker_free(vxl_rechunker *chunks);

/* Before the first chunk is pulled: makes them no larger than tiles of these levels. */
static inline void vxl_rechunker_within(vxl_rechunker *chunks, uint32_t tile_levels) {
    chunks->levels = (uint32_t)vxl_min_size(chunks->levels, tile_levels);
}

static inline vxl_status vxl_next_chunk(vxl_rechunker *chunks, vxl_chunk *chunk) {
    return chunks->volume.next(&chunks->volume, VXL_VOXELS, chunk);
}

static inline uint32_t vxl_chunk_levels(const uint32_t size[3]) {
    return (uint32_t)vxl_min_size(vxl_levels_for(size), VXL_CHUNK_LEVELS);
}
