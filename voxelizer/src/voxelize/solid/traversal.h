/* A walk down the grid's octree in Morton order. Each cube gets the faces that come between the centres of
 * its cells, and the count at the first of those. So a cube without faces needs no more
 * work. */
#pragma once

#include "voxelize/solid/face_bins.h"

/* All that is needed to tell which of a cube's cells are inside. */
typedef struct vxl_traversal_node {
    vxl_cube cube;
    int32_t winding;         /* the closed mesh's winding number at its first cell */
    vxl_binned_faces binned; /* a part of the descent's */
    vxl_numbers faces;       /* the others */
} vxl_traversal_node;

/* Of both kinds. */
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
        uint32_t colour; /* for its cells, once it was asked for */
        /* Once it is split: */
        VXL_LIST(uint8_t) children_of_faces;
        int32_t windings[VXL_BLOCK_NODES];
        uint32_t next_child;
    } path[VXL_MAX_LEVELS];
    uint32_t depth; /* 0 at the end */
} vxl_traversal;

/* Goes to the root. Zero all but the first two fields before the first time. */
vxl_status vxl_traversal_rewind(vxl_context *context, vxl_traversal *traversal);
/* To the present cube's first child, or past it. Cubes in which no cell may be filled are left out. */
vxl_status vxl_traversal_split(vxl_context *context, vxl_traversal *traversal);
vxl_status vxl_traversal_skip(vxl_context *context, vxl_traversal *traversal);
void vxl_traversal_free(vxl_traversal *traversal);

static inline const vxl_traversal_node *vxl_current_node(const vxl_traversal *traversal) {
    return &traversal->path[traversal->depth - 1].node;
}

/* The colour of a face near the present cube. */
uint32_t vxl_interior_colour(vxl_traversal *traversal);
