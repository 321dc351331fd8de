#include "batch/tiles/tile_dice.h"

#include <stdlib.h>

vxl_tile_dice vxl_tile_dice_of(vxl_context *context, vxl_source *source, uint32_t tile_levels,
                               uint32_t tint) {
    vxl_tile_dice tiles = {vxl_dice_of(context, source, VXL_STAGE_VOXELIZE), tile_levels, tint};
    vxl_dice_within(&tiles.dice, tile_levels);
    return tiles;
}

void vxl_tile_dice_free(vxl_tile_dice *tiles) {
    vxl_dice_free(&tiles->dice);
    free(tiles->tinted.at);
}

/* Half of each, by channel. */
static uint32_t mixed(uint32_t leaf, uint32_t tint) {
    return (leaf & ~(uint32_t)VXL_LEAF_RGB) | ((leaf >> 1 & 0x7F7F7FU) + (tint >> 1 & 0x7F7F7FU));
}

static vxl_status apply_tint(vxl_tile_dice *tiles, vxl_subtree *die) {
    die->only_leaf = mixed(die->only_leaf, tiles->tint);
    if (!die->leaves)
        return VXL_OK;
    const size_t count = vxl_count_leaves(die);
    VXL_TRY(VXL_RESERVE(tiles->dice.context, tiles->tinted, count));
    for (size_t i = 0; i < count; i++)
        tiles->tinted.at[i] = mixed(die->leaves[i], tiles->tint);
    die->leaves = tiles->tinted.at;
    return VXL_OK;
}

static vxl_subtree next_part(vxl_tile_dice *tiles) {
    const uint64_t number = tiles->parts_given++;
    vxl_cube cube = tiles->large_leaf.cube;
    while (cube.levels >= tiles->tile_levels)
        cube = vxl_child_cube(&cube, number >> 3 * (cube.levels - tiles->tile_levels) & 7);
    return vxl_leaf_subtree(&cube, tiles->large_leaf.only_leaf);
}

vxl_status vxl_next_tile_die(vxl_tile_dice *tiles, vxl_subtree *die) {
    if (!tiles->has_begun)
        VXL_TRY(tiles->dice.source.rewind(&tiles->dice.source));
    tiles->has_begun = true;
    if (tiles->parts_given == tiles->part_count) {
        VXL_TRY(vxl_next_die(&tiles->dice, die));
        if (die->voxels > 0 && tiles->tint)
            VXL_TRY(apply_tint(tiles, die));
        if (die->voxels == 0 || !vxl_is_one_leaf(die) || die->cube.levels < tiles->tile_levels)
            return VXL_OK;
        tiles->large_leaf = *die;
        tiles->parts_given = 0;
        tiles->part_count = vxl_cells_in(die->cube.levels - tiles->tile_levels + 1);
    }
    *die = next_part(tiles);
    return vxl_poll(tiles->dice.context);
}
