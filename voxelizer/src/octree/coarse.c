#include "octree/coarse.h"

#include <stdlib.h>

vxl_status vxl_check_level(vxl_context *context, const uint32_t size[3], uint32_t level) {
    if (level < 1 || level > vxl_levels_for(size))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "the octree has levels 1 to %u, and no level %u",
                        vxl_levels_for(size), level);
    return VXL_OK;
}

vxl_source vxl_coarser_grid(const vxl_source *fine, uint32_t levels) {
    const uint32_t dropped = vxl_levels_for(fine->size) - levels;
    vxl_source coarse = {
        .lattice = fine->lattice, .ids = fine->ids, .finer_id_levels = fine->finer_id_levels + dropped};
    for (int axis = 0; axis < 3; axis++)
        coarse.size[axis] = ((fine->size[axis] - 1) >> dropped) + 1;
    coarse.lattice.voxel_size *= 1U << dropped;
    memcpy(coarse.blocks, fine->blocks, levels * sizeof *coarse.blocks);
    return coarse;
}

static vxl_cube scaled_down(const vxl_coarse_source *coarse, const uint32_t corner[3], uint32_t levels) {
    const uint32_t shift = coarse->dropped;
    return (vxl_cube){{corner[0] >> shift, corner[1] >> shift, corner[2] >> shift}, levels - shift};
}

/* Of the die's blocks from that level down. */
static vxl_status average_blocks(vxl_coarse_source *coarse, uint32_t top_level) {
    const vxl_subtree *die = &coarse->die;
    const float *linear = coarse->transfer.linear;
    VXL_TRY(VXL_RESERVE(coarse->fine.context, coarse->of_blocks, vxl_block_count(die) + 1)); /* never NULL */
    vxl_mask_cursor cursor = vxl_cursor_at_top(die);
    for (uint32_t level = die->cube.levels; level-- > top_level;) {
        const size_t first = cursor.block[level];
        const size_t end = first + die->blocks[level];
        const vxl_mean *below = coarse->of_blocks.at + end;
        for (size_t block = first; block < end; block++) {
            const uint32_t leaf_mask = vxl_leaf_mask_of(die, level, block);
            vxl_mean mean = {{0}};
            for (uint32_t left = die->child_masks[block]; left != 0; left &= left - 1)
                vxl_add_eighth(&mean, leaf_mask >> vxl_lowest_bit(left) & 1
                                          ? vxl_mean_of_leaf(linear, vxl_take_leaf(&cursor, level))
                                          : *below++);
            coarse->of_blocks.at[block] = mean;
        }
    }
    return VXL_OK;
}

/* The leaves above the last level that is kept stay. On that one, parents become leaves too. */
static vxl_status find_leaves(vxl_coarse_source *coarse, vxl_subtree *kept) {
    const vxl_subtree *die = &coarse->die;
    const uint32_t level = kept->cube.levels - 1;
    VXL_TRY(average_blocks(coarse, level + 1));
    VXL_TRY(VXL_RESERVE(coarse->fine.context, coarse->leaves, kept->leaf_count));
    vxl_mask_cursor cursor = vxl_cursor_at_top(die);
    uint32_t *out = coarse->leaves.at;
    for (size_t i = 0; i < cursor.leaf[level]; i++)
        *out++ = die->leaves ? die->leaves[i] : die->only_leaf;
    const vxl_mean *below = coarse->of_blocks.at + cursor.block[level + 1];
    for (size_t block = cursor.block[level]; block < cursor.block[level + 1]; block++) {
        const uint32_t leaf_mask = vxl_leaf_mask_of(die, level, block);
        for (uint32_t left = die->child_masks[block]; left != 0; left &= left - 1)
            *out++ = leaf_mask >> vxl_lowest_bit(left) & 1 ? vxl_take_leaf(&cursor, level)
                                                           : vxl_leaf_of_mean(&coarse->transfer, below++);
    }
    kept->leaves = coarse->leaves.at;
    return VXL_OK;
}

/* The levels that stay are the start of the die's masks. */
static vxl_status cut_die(vxl_coarse_source *coarse, vxl_subtree *kept) {
    const vxl_subtree *die = &coarse->die;
    *kept = (vxl_subtree){scaled_down(coarse, die->cube.corner, die->cube.levels),
                          .child_masks = die->child_masks, .leaf_masks = die->leaf_masks,
                          .only_leaf = die->only_leaf};
    for (uint32_t level = 0, first = 0; level < kept->cube.levels; first += die->blocks[level++]) {
        const uint32_t height = kept->cube.levels - 1 - level;
        const uint8_t *leaf_masks = height == 0 ? die->child_masks : die->leaf_masks;
        const size_t leaves = leaf_masks ? vxl_count_bits_in(leaf_masks + first, die->blocks[level]) : 0;
        kept->blocks[level] = die->blocks[level];
        kept->leaf_count += (uint32_t)leaves;
        kept->voxels += leaves * vxl_cells_in(height);
    }
    const bool is_its_own_mean = !die->leaves && die->only_leaf > VXL_LEAF_RGB;
    return is_its_own_mean ? VXL_OK : find_leaves(coarse, kept);
}

static uint32_t bits_apart(const vxl_coarse_source *coarse, const uint32_t cell[3]) {
    const uint32_t *last = coarse->last_corner;
    return (last[0] ^ cell[0]) | (last[1] ^ cell[1]) | (last[2] ^ cell[2]);
}

static bool leaves_open_cell(const vxl_coarse_source *coarse, const uint32_t cell[3]) {
    return coarse->is_open && bits_apart(coarse, cell) >> coarse->dropped != 0;
}

static void fold_upwards(vxl_coarse_source *coarse, uint32_t height) {
    vxl_add_eighth(&coarse->means[height + 1], coarse->means[height]);
    coarse->means[height] = (vxl_mean){{0}};
}

/* The die must lie in the open cell, if there is one. */
static vxl_status add_to_cell(vxl_coarse_source *coarse) {
    const vxl_subtree *die = &coarse->die;
    const uint32_t apart = coarse->is_open ? bits_apart(coarse, die->cube.corner) : 0;
    for (uint32_t height = 0; apart >> height != 0; height++)
        fold_upwards(coarse, height);
    VXL_TRY(average_blocks(coarse, 0));
    coarse->means[die->cube.levels] = vxl_is_one_leaf(die)
                                          ? vxl_mean_of_leaf(coarse->transfer.linear, die->only_leaf)
                                          : coarse->of_blocks.at[0];
    memcpy(coarse->last_corner, die->cube.corner, sizeof coarse->last_corner);
    coarse->is_open = true;
    return VXL_OK;
}

static vxl_subtree close_cell(vxl_coarse_source *coarse) {
    for (uint32_t height = 0; height < coarse->dropped; height++)
        fold_upwards(coarse, height);
    const uint32_t leaf = vxl_leaf_of_mean(&coarse->transfer, &coarse->means[coarse->dropped]);
    coarse->means[coarse->dropped] = (vxl_mean){{0}};
    coarse->is_open = false;
    const vxl_cube cell = scaled_down(coarse, coarse->last_corner, coarse->dropped);
    return vxl_leaf_subtree(&cell, leaf);
}

/* It gives no subtree if it only adds to the open cell. */
static vxl_status use_die(vxl_coarse_source *coarse, vxl_subtree *subtree) {
    const vxl_subtree *die = &coarse->die;
    if (!vxl_is_one_leaf(die) || die->cube.levels < coarse->dropped)
        return die->cube.levels > coarse->dropped ? cut_die(coarse, subtree) : add_to_cell(coarse);
    const vxl_cube cube = scaled_down(coarse, die->cube.corner, die->cube.levels);
    *subtree = vxl_leaf_subtree(&cube, die->only_leaf);
    return VXL_OK;
}

static vxl_status next_coarse(vxl_source *source, vxl_detail detail, vxl_subtree *subtree) {
    (void)detail;
    vxl_coarse_source *coarse = (vxl_coarse_source *)source;
    vxl_subtree *die = &coarse->die;
    for (*subtree = (vxl_subtree){0}; subtree->voxels == 0; die->voxels = 0) {
        if (die->voxels == 0)
            VXL_TRY(vxl_next_die(&coarse->fine, die));
        if (die->voxels == 0 || leaves_open_cell(coarse, die->cube.corner)) {
            *subtree = coarse->is_open ? close_cell(coarse) : *subtree;
            break;
        }
        VXL_TRY(use_die(coarse, subtree));
    }
    return VXL_OK;
}

static vxl_status rewind_coarse(vxl_source *source) {
    vxl_coarse_source *coarse = (vxl_coarse_source *)source;
    coarse->die.voxels = 0;
    coarse->is_open = false;
    memset(coarse->means, 0, sizeof coarse->means);
    return coarse->fine.source.rewind(&coarse->fine.source);
}

static bool is_spent(const vxl_source *source) {
    return ((const vxl_coarse_source *)source)->fine.has_ended;
}

void vxl_coarse_begin(vxl_context *context, vxl_source *fine, uint32_t levels, vxl_stage stage,
                      vxl_coarse_source *coarse) {
    *coarse = (vxl_coarse_source){vxl_coarser_grid(fine, levels), vxl_dice_of(context, fine, stage),
                                  vxl_levels_for(fine->size) - levels};
    coarse->source.rewind = rewind_coarse;
    coarse->source.next = next_coarse;
    coarse->source.is_spent = is_spent;
    vxl_tabulate_transfer(&coarse->transfer);
}

void vxl_coarse_free(vxl_coarse_source *coarse) {
    vxl_dice_free(&coarse->fine);
    free(coarse->of_blocks.at);
    free(coarse->leaves.at);
}
