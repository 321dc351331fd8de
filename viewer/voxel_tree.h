/* An octree, with the values that it does not keep itself. These functions print nothing, so any thread may
 * call them. */
#pragma once

#include "distances.h"

typedef struct voxel_tree {
    vxl_octree *octree;
    vxl_voxels *volume; /* the same voxels, if they have any of the VOLUME_CHANNELS; otherwise NULL */
    distance_scale scale;
} voxel_tree;

/* On failure, both leave the result zeroed. `most_bytes` is as `max_bytes` in vxl_level_options, but the
 * volume counts too. */
vxl_status load_tree(vxl_context *context, const char *path, uint64_t most_bytes, voxel_tree *tree);
vxl_status coarsen_tree(vxl_context *context, const voxel_tree *fine, uint32_t level, voxel_tree *coarse);
/* Leaves the tree zeroed. */
void free_tree(voxel_tree *tree);

vxl_octree_info tree_info(vxl_context *context, const voxel_tree *tree);
/* Works like vxl_octree_raycast(), but passes through the voxels that are not drawn. */
bool raycast_shape(const voxel_tree *tree, const double origin[3], const double direction[3], vxl_hit *hit);
/* Whether the cell is a voxel. With distances, the surface must pass through it too. */
bool has_surface_at(const voxel_tree *tree, const uint32_t cell[3]);
/* The name of the id lasts as long as the tree. */
voxel_values values_at(vxl_context *context, const voxel_tree *tree, const uint32_t cell[3]);
