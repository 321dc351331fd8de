/* An octree in memory: a volume encoded as the nodes of a .svo file. */
#pragma once

#include "volume/volume.h"

/* The nodes are always valid: only blocks in use, level after level, and none empty but perhaps the first. */
struct vxl_octree {
    uint32_t size[3];
    vxl_lattice lattice;
    vxl_chunk counts; /* the root cube, and its blocks and voxels */
    uint32_t *nodes;
    /* Nodes hold only the colour, so ids are kept beside them. */
    bool has_ids;
    vxl_run_list id_runs;
    vxl_id_names id_names;
    vxl_channel_set offered_channels; /* of the volume that it was made from; only for vxl_octree_info */
};

static inline vxl_status vxl_octree_too_large(vxl_context *context) {
    return VXL_FAIL(
        context, VXL_ERROR_LIMIT,
        "the octree would exceed the 4 GiB limit of the .svo format; write a .svoz, which has no such "
        "limit, or a tileset with " VXL_NAME("batch") ", or use fewer cells");
}

static inline const uint32_t *vxl_children_of(const vxl_octree *octree, uint32_t parent) {
    return octree->nodes + (parent & ~VXL_NODE_PARENT);
}

/* Returns the node of a cube within the root: a parent, the leaf that holds the cube, or 0. */
static inline uint32_t vxl_node_of(const vxl_octree *octree, const vxl_cube *cube) {
    uint32_t node = VXL_NODE_PARENT;
    for (uint32_t height = octree->counts.cube.levels; height > cube->levels && node & VXL_NODE_PARENT;
         height--)
        node = vxl_children_of(octree, node)[vxl_child_holding(cube->corner, height - 1)];
    return node;
}

/* Fills in the caller's struct. The volume must know its voxels and blocks. `nodes` may be NULL. */
vxl_status vxl_report_info(vxl_context *context, const vxl_volume *volume, const uint32_t *nodes,
                           vxl_octree_info *info);
/* Returns the octree's grid, channels and totals, as a volume that cannot be pulled. */
vxl_volume vxl_describe_octree(const vxl_octree *octree);
