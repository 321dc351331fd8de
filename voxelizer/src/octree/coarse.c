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
    vxl_source coarse = {.lattice = fine->lattice};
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

static uint32_t bits_apart(const vxl_coarse_source *coarse, const uint32_t cell[3]) {
    const uint32_t *last = coarse->last_cell;
    return (last[0] ^ cell[0]) | (last[1] ^ cell[1]) | (last[2] ^ cell[2]);
}

static bool leaves_open_cell(const vxl_coarse_source *coarse, const uint32_t cell[3]) {
    return coarse->is_open && bits_apart(coarse, cell) >> coarse->dropped != 0;
}

static void fold_upwards(vxl_coarse_source *coarse, uint32_t height) {
    vxl_add_eighth(&coarse->means[height + 1], coarse->means[height]);
    coarse->means[height] = (vxl_mean){{0}};
}

/* It must lie in the open cell, if there is one. */
static void add_to_cell(vxl_coarse_source *coarse, const vxl_cube *cube, uint32_t leaf) {
    const uint32_t apart = coarse->is_open ? bits_apart(coarse, cube->corner) : 0;
    for (uint32_t height = 1; apart >> height != 0; height++)
        fold_upwards(coarse, height);
    vxl_add_eighth(&coarse->means[cube->levels + 1], vxl_mean_of_leaf(coarse->linear, leaf));
    memcpy(coarse->last_cell, cube->corner, sizeof coarse->last_cell);
    coarse->is_open = true;
}

static vxl_subtree close_cell(vxl_coarse_source *coarse) {
    for (uint32_t height = 1; height < coarse->dropped; height++)
        fold_upwards(coarse, height);
    const uint32_t leaf = vxl_leaf_of_mean(&coarse->means[coarse->dropped]);
    coarse->means[coarse->dropped] = (vxl_mean){{0}};
    coarse->is_open = false;
    const vxl_cube cell = scaled_down(coarse, coarse->last_cell, coarse->dropped);
    return vxl_leaf_subtree(&cell, leaf);
}

static vxl_status build_open_cell(vxl_coarse_source *coarse) {
    const vxl_subtree cell = close_cell(coarse);
    return vxl_builder_add_leaf(&coarse->builder, &cell.cube, cell.only_leaf);
}

static vxl_status add_leaves(vxl_coarse_source *coarse) {
    const vxl_leaves *leaves = &coarse->leaves;
    for (const vxl_listed_leaf *leaf = leaves->at; leaf < leaves->at + leaves->count; leaf++) {
        const vxl_cube cube = vxl_cube_of_leaf(leaves, leaf);
        if (leaves_open_cell(coarse, cube.corner))
            VXL_TRY(build_open_cell(coarse));
        if (cube.levels < coarse->dropped) {
            add_to_cell(coarse, &cube, leaf->colour);
            continue;
        }
        const vxl_cube kept = scaled_down(coarse, cube.corner, cube.levels);
        VXL_TRY(vxl_builder_add_leaf(&coarse->builder, &kept, leaf->colour));
    }
    return VXL_OK;
}

/* A die that is no larger than a coarse cell only adds to the open one, and gives no subtree. */
static vxl_status use_die(vxl_coarse_source *coarse, const vxl_subtree *die, vxl_subtree *subtree) {
    vxl_context *context = coarse->fine.context;
    const vxl_cube cube = scaled_down(coarse, die->cube.corner, die->cube.levels);
    if (vxl_is_one_leaf(die) && die->cube.levels >= coarse->dropped) {
        *subtree = vxl_leaf_subtree(&cube, die->only_leaf);
        return VXL_OK;
    }
    VXL_TRY(vxl_list_leaves(context, die, VXL_BY_LEAF, &coarse->leaves));
    if (die->cube.levels <= coarse->dropped)
        return add_leaves(coarse);
    vxl_builder_begin(context, &cube, &coarse->builder);
    VXL_TRY(add_leaves(coarse));
    if (coarse->is_open)
        VXL_TRY(build_open_cell(coarse));
    if (vxl_builder_finish(&coarse->builder) != VXL_OK)
        return VXL_OUT_OF_MEMORY(context);
    *subtree = coarse->builder.tree;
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
        VXL_TRY(use_die(coarse, die, subtree));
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
    vxl_tabulate_linear(coarse->linear);
}

void vxl_coarse_free(vxl_coarse_source *coarse) {
    vxl_dice_free(&coarse->fine);
    vxl_builder_free(&coarse->builder);
    free(coarse->leaves.at);
}
