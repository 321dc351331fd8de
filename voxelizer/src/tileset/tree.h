/* Building the tree of a tileset's nodes from its list of tiles, level by level from the finest. */
#pragma once

#include "tileset/content.h"

typedef VXL_LIST(vxl_made_tile) vxl_made_tiles;

typedef struct vxl_tile_node {
    vxl_bounds box;
    double error;
    uint64_t key;  /* its Morton number within its level */
    uint32_t tile; /* an index into the tiles, or VXL_ABSENT */
    uint32_t first_child, child_count;
    uint32_t nodes_in_file; /* itself and its descendants in the same .json file */
    bool begins_file;
    uint32_t file; /* the number of the subtree's file that it begins */
} vxl_tile_node;

/* Children lie side by side, before their parents. The root is the last. */
typedef VXL_LIST(vxl_tile_node) vxl_tile_nodes;

/* The geometric error of a node above all levels. Clients refine a node from 16 pixels of error, so they
 * refine this one unless it is under a quarter of a pixel wide. */
static inline double vxl_error_without_content(const vxl_bounds *box, double below) {
    return vxl_max(64 * 2 * box->radius, below);
}

/* Sorts `tiles`, which must not be empty, and appends the tree to `nodes`. */
vxl_status vxl_build_tile_tree(vxl_context *context, const vxl_tile_options *options,
                               const vxl_layout *layout, vxl_made_tiles *tiles, vxl_tile_nodes *nodes);
