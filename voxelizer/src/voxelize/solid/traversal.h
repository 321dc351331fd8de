/* A traversal of the grid's octree in Morton order. Each node gets the faces that pass between its cells'
 * centres, and the winding number at the first centre. A node without faces is all inside or all outside. */
#pragma once

#include "volume/rechunk.h"
#include "voxelize/solid/crossings.h"

/* Most faces matter only to the one or two chunks that they lie in. They are sorted into bins by chunk once,
 * so that they need not be passed down. An entry is a chunk's Morton number << 32 | a face. */
typedef VXL_LIST(uint64_t) vxl_binned_faces;

/* All that is needed to tell which of a cube's cells are inside. */
typedef struct vxl_traversal_node {
    vxl_cube cube;
    int32_t winding;         /* at the centre of its first cell */
    vxl_binned_faces binned; /* its small faces: a slice of the root's list */
    vxl_numbers faces;       /* its other faces */
} vxl_traversal_node;

static inline size_t vxl_face_count(const vxl_traversal_node *node) {
    return node->binned.count + node->faces.count;
}

static inline uint32_t vxl_face_at(const vxl_traversal_node *node, size_t i) {
    return i < node->binned.count ? (uint32_t)node->binned.at[i] : node->faces.at[i - node->binned.count];
}

typedef struct vxl_traversal {
    const vxl_placement *placement;
    const vxl_shell *shell;
    struct vxl_traversal_level {
        vxl_traversal_node node;
        vxl_voxel_values values; /* of its interior; zeros until vxl_interior_values() needs them */
        /* These are set when the node is split. */
        vxl_bytes children_of_faces; /* for each of node.faces, a mask of the children that it reaches */
        int32_t windings[VXL_BLOCK_NODES];
        uint32_t next_child;
    } path[VXL_MAX_LEVELS];
    uint32_t depth; /* of the current node, from 1; 0 at the end */
} vxl_traversal;

/* Goes to the root. Before the first call, set the first two fields and zero the rest. */
vxl_status vxl_traversal_rewind(vxl_context *context, vxl_traversal *traversal);
/* These go to the current node's first child, and past the node. They leave out cubes outside the bounds. */
vxl_status vxl_traversal_split(vxl_context *context, vxl_traversal *traversal);
vxl_status vxl_traversal_skip(vxl_context *context, vxl_traversal *traversal);
void vxl_traversal_free(vxl_traversal *traversal);

/* Whether the cube lies wholly within the bounds, and is no larger than a leaf that the caller can take. */
bool vxl_may_be_one_leaf(const vxl_placement *placement, const vxl_wanted_cells *wanted,
                         const vxl_cube *cube);

static inline const vxl_traversal_node *vxl_current_node(const vxl_traversal *traversal) {
    assert(traversal->depth > 0);
    return &traversal->path[traversal->depth - 1].node;
}
