/* A volume's chunks, cut so that none crosses a tile's border and no leaf fills a whole tile, which a tile's
 * tree cannot store. */
#pragma once

#include "volume/rechunk.h"

/* It must not move once a chunk has been pulled. */
typedef struct vxl_tile_chunks {
    vxl_rechunker chunks;
    uint32_t tile_levels;
    uint32_t level_colour; /* a colour to mix into every leaf, or 0 */
    bool has_begun;
    vxl_chunk large_leaf; /* a leaf of a tile's size or more, which is given in parts */
    uint64_t parts_given, part_count;
    VXL_LIST(uint32_t) mixed_colours;
} vxl_tile_chunks;

vxl_tile_chunks vxl_tile_chunks_of(vxl_context *context, vxl_volume *volume, uint32_t tile_levels,
                                   uint32_t level_colour);
/* After the last chunk, it gives one with no voxels. */
vxl_status vxl_next_tile_chunk(vxl_tile_chunks *tiles, vxl_chunk *chunk);
void vxl_tile_chunks_free(vxl_tile_chunks *tiles);
