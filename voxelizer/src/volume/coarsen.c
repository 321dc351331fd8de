#include "volume/coarsen.h"

#include <stdlib.h>

vxl_status vxl_check_level(vxl_context *context, const uint32_t size[3], uint32_t level) {
    if (level < 1 || level > vxl_levels_for(size))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "the octree has levels 1 to %u, and no level %u",
                        vxl_levels_for(size), level);
    return VXL_OK;
}

vxl_volume vxl_coarser_grid(const vxl_volume *fine, uint32_t levels) {
    const uint32_t dropped = vxl_levels_for(fine->size) - levels;
    vxl_volume coarse = {
        .lattice = fine->lattice, .ids = fine->ids, .finer_id_levels = fine->finer_id_levels + dropped};
    for (int axis = 0; axis < 3; axis++)
        coarse.size[axis] = ((fine->size[axis] - 1) >> dropped) + 1;
    coarse.lattice.voxel_size *= 1U << dropped;
    memcpy(coarse.blocks, fine->blocks, levels * sizeof *coarse.blocks);
    return coarse;
}

static vxl_cube scaled_down(const vxl_coarse_volume *coarse, const uint32_t corner[3], uint32_t levels) {
    const uint32_t shift = coarse->dropped;
    return (vxl_cube){{corner[0] >> shift, corner[1] >> shift, corner[2] >> shift}, levels - shift};
}

/* Of the chunk's blocks from that level down. */
static vxl_status average_blocks(vxl_coarse_volume *coarse, uint32_t top_level) {
    const vxl_chunk *chunk = &coarse->chunk;
    const float *linear = coarse->transfer.linear;
    VXL_TRY(
        VXL_RESERVE(coarse->fine.context, coarse->of_blocks, vxl_block_count(chunk) + 1)); /* never NULL */
    vxl_mask_cursor cursor = vxl_cursor_at_top(chunk);
    for (uint32_t level = chunk->cube.levels; level-- > top_level;) {
        const size_t first = cursor.block[level];
        const size_t end = first + chunk->blocks[level];
        const vxl_mean *below = coarse->of_blocks.at + end;
        for (size_t block = first; block < end; block++) {
            const uint32_t leaf_mask = vxl_leaf_mask_of(chunk, level, block);
            vxl_mean mean = {{0}};
            for (uint32_t left = chunk->child_masks[block]; left != 0; left &= left - 1)
                vxl_add_eighth(&mean, leaf_mask >> vxl_lowest_bit(left) & 1
                                          ? vxl_mean_of_leaf(linear, vxl_take_leaf(&cursor, level))
                                          : *below++);
            coarse->of_blocks.at[block] = mean;
        }
    }
    return VXL_OK;
}

/* The leaves above the last level that is kept stay. On that one, parents become leaves too. */
static vxl_status find_leaves(vxl_coarse_volume *coarse, vxl_chunk *kept) {
    const vxl_chunk *chunk = &coarse->chunk;
    const uint32_t level = kept->cube.levels - 1;
    VXL_TRY(average_blocks(coarse, level + 1));
    VXL_TRY(VXL_RESERVE(coarse->fine.context, coarse->leaves, kept->leaf_count));
    vxl_mask_cursor cursor = vxl_cursor_at_top(chunk);
    uint32_t *out = coarse->leaves.at;
    for (size_t i = 0; i < cursor.leaf[level]; i++)
        *out++ = chunk->leaves ? chunk->leaves[i] : chunk->only_leaf;
    const vxl_mean *below = coarse->of_blocks.at + cursor.block[level + 1];
    for (size_t block = cursor.block[level]; block < cursor.block[level + 1]; block++) {
        const uint32_t leaf_mask = vxl_leaf_mask_of(chunk, level, block);
        for (uint32_t left = chunk->child_masks[block]; left != 0; left &= left - 1)
            *out++ = leaf_mask >> vxl_lowest_bit(left) & 1 ? vxl_take_leaf(&cursor, level)
                                                           : vxl_leaf_of_mean(&coarse->transfer, below++);
    }
    kept->leaves = coarse->leaves.at;
    return VXL_OK;
}

/* The levels that stay are the start of the chunk's masks. */
static vxl_status cut_chunk(vxl_coarse_volume *coarse, vxl_chunk *kept) {
    const vxl_chunk *chunk = &coarse->chunk;
    *kept = (vxl_chunk){scaled_down(coarse, chunk->cube.corner, chunk->cube.levels),
                        .child_masks = chunk->child_masks, .leaf_masks = chunk->leaf_masks,
                        .only_leaf = chunk->only_leaf};
    for (uint32_t level = 0, first = 0; level < kept->cube.levels; first += chunk->blocks[level++]) {
        const uint32_t height = kept->cube.levels - 1 - level;
        const uint8_t *leaf_masks = height == 0 ? chunk->child_masks : chunk->leaf_masks;
        const size_t leaves = leaf_masks ? vxl_count_bits_in(leaf_masks + first, chunk->blocks[level]) : 0;
        kept->blocks[level] = chunk->blocks[level];
        kept->leaf_count += (uint32_t)leaves;
        kept->voxels += leaves * vxl_cells_in(height);
    }
    const bool is_its_own_mean = !chunk->leaves && chunk->only_leaf > VXL_LEAF_RGB;
    return is_its_own_mean ? VXL_OK : find_leaves(coarse, kept);
}

static uint32_t bits_apart(const vxl_coarse_volume *coarse, const uint32_t cell[3]) {
    const uint32_t *last = coarse->last_corner;
    return (last[0] ^ cell[0]) | (last[1] ^ cell[1]) | (last[2] ^ cell[2]);
}

static bool leaves_open_cell(const vxl_coarse_volume *coarse, const uint32_t cell[3]) {
    return coarse->is_open && bits_apart(coarse, cell) >> coarse->dropped != 0;
}

static void fold_upwards(vxl_coarse_volume *coarse, uint32_t height) {
    vxl_add_eighth(&coarse->means[height + 1], coarse->means[height]);
    coarse->means[height] = (vxl_mean){{0}};
}

/* The chunk must lie in the open cell, if there is one. */
static vxl_status add_to_cell(vxl_coarse_volume *coarse) {
    const vxl_chunk *chunk = &coarse->chunk;
    const uint32_t apart = coarse->is_open ? bits_apart(coarse, chunk->cube.corner) : 0;
    for (uint32_t height = 0; apart >> height != 0; height++)
        fold_upwards(coarse, height);
    VXL_TRY(average_blocks(coarse, 0));
    coarse->means[chunk->cube.levels] = vxl_is_one_leaf(chunk)
                                            ? vxl_mean_of_leaf(coarse->transfer.linear, chunk->only_leaf)
                                            : coarse->of_blocks.at[0];
    memcpy(coarse->last_corner, chunk->cube.corner, sizeof coarse->last_corner);
    coarse->is_open = true;
    return VXL_OK;
}

static vxl_chunk close_cell(vxl_coarse_volume *coarse) {
    for (uint32_t height = 0; height < coarse->dropped; height++)
        fold_upwards(coarse, height);
    const uint32_t leaf = vxl_leaf_of_mean(&coarse->transfer, &coarse->means[coarse->dropped]);
    coarse->means[coarse->dropped] = (vxl_mean){{0}};
    coarse->is_open = false;
    const vxl_cube cell = scaled_down(coarse, coarse->last_corner, coarse->dropped);
    return vxl_leaf_chunk(&cell, leaf);
}

/* It gives no chunk if it only adds to the open cell. */
static vxl_status use_chunk(vxl_coarse_volume *coarse, vxl_chunk *made) {
    const vxl_chunk *chunk = &coarse->chunk;
    if (!vxl_is_one_leaf(chunk) || chunk->cube.levels < coarse->dropped)
        return chunk->cube.levels > coarse->dropped ? cut_chunk(coarse, made) : add_to_cell(coarse);
    const vxl_cube cube = scaled_down(coarse, chunk->cube.corner, chunk->cube.levels);
    *made = vxl_leaf_chunk(&cube, chunk->only_leaf);
    return VXL_OK;
}

static vxl_status next_coarse(vxl_volume *volume, vxl_detail detail, vxl_chunk *made) {
    (void)detail;
    vxl_coarse_volume *coarse = (vxl_coarse_volume *)volume;
    vxl_chunk *chunk = &coarse->chunk;
    for (*made = (vxl_chunk){0}; made->voxels == 0; chunk->voxels = 0) {
        if (chunk->voxels == 0)
            VXL_TRY(vxl_next_chunk(&coarse->fine, chunk));
        if (chunk->voxels == 0 || leaves_open_cell(coarse, chunk->cube.corner)) {
            *made = coarse->is_open ? close_cell(coarse) : *made;
            break;
        }
        VXL_TRY(use_chunk(coarse, made));
    }
    return VXL_OK;
}

static vxl_status rewind_coarse(vxl_volume *volume) {
    vxl_coarse_volume *coarse = (vxl_coarse_volume *)volume;
    coarse->chunk.voxels = 0;
    coarse->is_open = false;
    memset(coarse->means, 0, sizeof coarse->means);
    return coarse->fine.volume.rewind(&coarse->fine.volume);
}

static bool is_spent(const vxl_volume *volume) {
    return ((const vxl_coarse_volume *)volume)->fine.has_ended;
}

void vxl_coarse_begin(vxl_context *context, vxl_volume *fine, uint32_t levels, vxl_stage stage,
                      vxl_coarse_volume *coarse) {
    *coarse = (vxl_coarse_volume){vxl_coarser_grid(fine, levels), vxl_rechunk(context, fine, stage),
                                  vxl_levels_for(fine->size) - levels};
    coarse->volume.rewind = rewind_coarse;
    coarse->volume.next = next_coarse;
    coarse->volume.is_spent = is_spent;
    vxl_tabulate_transfer(&coarse->transfer);
}

void vxl_coarse_free(vxl_coarse_volume *coarse) {
    vxl_rechunker_free(&coarse->fine);
    free(coarse->of_blocks.at);
    free(coarse->leaves.at);
}
