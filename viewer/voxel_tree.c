#include "voxel_tree.h"

#include <math.h>

/* With its volume, a tree takes up to about this many times the bytes of its nodes. */
enum { BYTES_PER_NODE_BYTE = 3 };

static vxl_status add_octree(vxl_context *context, voxel_tree *tree) {
    tree->scale = measure_distances(context, tree->volume);
    const vxl_status status = vxl_octree_build(context, tree->volume, &tree->octree);
    if (status != VXL_OK)
        free_tree(tree);
    return status;
}

/* It tries an octree first, since most files need no more than that. */
vxl_status load_tree(vxl_context *context, const char *path, uint64_t most_bytes, voxel_tree *tree) {
    *tree = (voxel_tree){0};
    vxl_level_options options = {.struct_size = sizeof options, .max_bytes = most_bytes};
    vxl_status status = vxl_octree_load(context, path, &options, &tree->octree);
    if (status != VXL_OK)
        return status;
    const vxl_octree_info info = tree_info(context, tree);
    if (!(info.channels & VOLUME_CHANNELS))
        return VXL_OK;
    free_tree(tree);
    options.level = info.levels;
    options.max_bytes = (most_bytes + BYTES_PER_NODE_BYTE - 1) / BYTES_PER_NODE_BYTE;
    status = vxl_voxels_load(context, path, &options, &tree->volume);
    return status == VXL_OK ? add_octree(context, tree) : status;
}

vxl_status coarsen_tree(vxl_context *context, const voxel_tree *fine, uint32_t level, voxel_tree *coarse) {
    *coarse = (voxel_tree){0};
    if (!fine->volume)
        return vxl_octree_coarsen(context, fine->octree, level, &coarse->octree);
    const vxl_status status = vxl_voxels_coarsen(context, fine->volume, level, &coarse->volume);
    return status == VXL_OK ? add_octree(context, coarse) : status;
}

void free_tree(voxel_tree *tree) {
    vxl_octree_destroy(tree->octree);
    vxl_voxels_destroy(tree->volume);
    *tree = (voxel_tree){0};
}

vxl_octree_info tree_info(vxl_context *context, const voxel_tree *tree) {
    vxl_octree_info info = {.struct_size = sizeof info};
    vxl_octree_get_info(context, tree->octree, &info);
    return info;
}

static uint32_t distance_in(const voxel_tree *tree, const uint32_t cell[3]) {
    return vxl_voxels_cell(tree->volume, VXL_CHANNEL_DISTANCE, cell[0], cell[1], cell[2]);
}

bool raycast_shape(const voxel_tree *tree, const double origin[3], const double direction[3], vxl_hit *hit) {
    const double least_step = 1e-6 / (fabs(direction[0]) + fabs(direction[1]) + fabs(direction[2]));
    for (double passed = 0;;) {
        const double start[3] = {origin[0] + passed * direction[0], origin[1] + passed * direction[1],
                                 origin[2] + passed * direction[2]};
        if (!vxl_octree_raycast(tree->octree, start, direction, hit))
            return false;
        hit->distance += passed;
        if (is_in_shape(tree->scale, distance_in(tree, hit->cell)))
            return true;
        double exit = INFINITY;
        for (int axis = 0; axis < 3; axis++) {
            if (direction[axis] != 0)
                exit = fmin(exit, (hit->cell[axis] + (direction[axis] > 0) - origin[axis]) / direction[axis]);
        }
        passed = fmax(exit, passed) * (1 + 1e-12) + least_step;
    }
}

bool has_surface_at(const voxel_tree *tree, const uint32_t cell[3]) {
    return vxl_octree_cell(tree->octree, cell[0], cell[1], cell[2]) != 0 &&
           fabsf(float_of(distance_in(tree, cell))) <= tree->scale.cell;
}

voxel_values values_at(vxl_context *context, const voxel_tree *tree, const uint32_t cell[3]) {
    voxel_values values = {tree_info(context, tree).channels};
    for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++)
        values.of[channel] = vxl_voxels_cell(tree->volume, channel, cell[0], cell[1], cell[2]);
    values.of[VXL_CHANNEL_COLOUR] = vxl_octree_cell(tree->octree, cell[0], cell[1], cell[2]);
    values.of[VXL_CHANNEL_ID] = vxl_octree_id(tree->octree, cell[0], cell[1], cell[2]);
    values.name = vxl_octree_id_name(tree->octree, values.of[VXL_CHANNEL_ID]);
    return values;
}
