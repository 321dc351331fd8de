#include "tileset/tile_chunks.h"

#include "volume/colour.h"

#include <stdlib.h>

vxl_tile_chunks vxl_tile_chunks_of(vxl_context *context, vxl_volume *volume, uint32_t tile_levels,
                                   uint32_t level_colour) {
    vxl_tile_chunks tiles = {vxl_rechunk(context, volume, VXL_STAGE_VOXELIZE), tile_levels, level_colour};
    tiles.chunks.levels = (uint32_t)vxl_min_size(tiles.chunks.levels, tile_levels);
    return tiles;
}

void vxl_tile_chunks_free(vxl_tile_chunks *tiles) {
    vxl_rechunker_free(&tiles->chunks);
    free(tiles->mixed_colours.at);
}

/* Averages the red, green and blue of the two colours, and keeps the leaf's other bits. */
static uint32_t mixed(uint32_t leaf, uint32_t level_colour) {
    return (leaf & ~(uint32_t)VXL_LEAF_RGB) | ((leaf >> 1 & 0x7F7F7FU) + (level_colour >> 1 & 0x7F7F7FU));
}

static vxl_status mix_in_level_colour(vxl_tile_chunks *tiles, vxl_chunk *chunk) {
    chunk->colour.uniform = mixed(chunk->colour.uniform, tiles->level_colour);
    if (!chunk->colour.by_leaf)
        return VXL_OK;
    const size_t count = vxl_count_leaves(chunk);
    VXL_TRY(VXL_RESERVE(tiles->chunks.context, tiles->mixed_colours, count));
    for (size_t i = 0; i < count; i++)
        tiles->mixed_colours.at[i] = mixed(chunk->colour.by_leaf[i], tiles->level_colour);
    chunk->colour.by_leaf = tiles->mixed_colours.at;
    return VXL_OK;
}

vxl_status vxl_next_tile_chunk(vxl_tile_chunks *tiles, vxl_chunk *chunk) {
    if (!tiles->has_begun)
        VXL_TRY(vxl_rechunker_rewind(&tiles->chunks));
    tiles->has_begun = true;
    if (tiles->parts_given == tiles->part_count) {
        VXL_TRY(vxl_next_chunk(&tiles->chunks, chunk));
        if (chunk->voxels > 0 && tiles->level_colour)
            VXL_TRY(mix_in_level_colour(tiles, chunk));
        if (chunk->voxels == 0 || !vxl_is_one_leaf(chunk) || chunk->cube.levels < tiles->tile_levels)
            return VXL_OK;
        tiles->large_leaf = *chunk;
        tiles->parts_given = 0;
        tiles->part_count = vxl_cells_in(chunk->cube.levels - tiles->tile_levels + 1);
    }
    const uint32_t cuts = tiles->large_leaf.cube.levels - tiles->tile_levels + 1;
    *chunk = vxl_part_of_leaf(tiles->large_leaf, cuts, tiles->parts_given++);
    return vxl_poll(tiles->chunks.context);
}
