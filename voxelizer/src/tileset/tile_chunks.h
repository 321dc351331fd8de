/* A source cut so that nothing crosses a tile's border or fills a whole tile, which a tree cannot store. */
#pragma once

#include "volume/rechunk.h"

/* It must not move once it has been pulled. */
typedef struct vxl_tile_chunks {
    vxl_rechunker chunks;
    uint32_t tile_levels;
    uint32_t tint; /* a colour to mix into every leaf, or 0 */
    bool has_begun;
    vxl_chunk large_leaf;
    uint64_t parts_given, part_count; /* of that */
    VXL_LIST(uint32_t) tinted;
} vxl_tile_chunks;

vxl_tile_chunks vxl_tile_chunks_of(vxl_context *context, vxl_volume *source, uint32_t tile_levels,
                                   uint32_t tint);
/* At the end, `voxels` is 0. */
vxl_status vxl_next_tile_chunk(vxl_tile_chunks *tiles, vxl_chunk *chunk);
void vxl_tile_chunks_free(vxl_tile_chunks *tiles);
