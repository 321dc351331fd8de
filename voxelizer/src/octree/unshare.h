/* A stored octree as a source in which no block has two parents. It is never whole in memory. */
#pragma once

#include "base/list.h"
#include "octree/octree.h"

bool vxl_shares_blocks(const vxl_octree *octree);

typedef struct vxl_unshared_source {
    vxl_source source;
    vxl_context *context;
    const vxl_octree *octree;
    struct vxl_open_block {
        vxl_cube cube;
        uint32_t first_node, next_child;
    } path[VXL_MAX_LEVELS];
    uint32_t depth;
    uint64_t voxels_done;
    VXL_LIST(uint32_t) nodes; /* of the subtree last pulled */
} vxl_unshared_source;

vxl_unshared_source vxl_octree_unshared(vxl_context *context, const vxl_octree *octree);
void vxl_unshared_free(vxl_unshared_source *unshared);
