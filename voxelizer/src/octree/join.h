/* Joins a source's subtrees into one node array, level after level. */
#pragma once

#include "octree/source.h"

typedef struct vxl_node_sink vxl_node_sink;
struct vxl_node_sink {
    /* Called once, before any put, with the whole tree's counts. */
    vxl_status (*begin)(vxl_node_sink *sink, const vxl_subtree *whole);
    /* Each node is put exactly once, in no particular order. */
    vxl_status (*put)(vxl_node_sink *sink, uint64_t first_node, const uint32_t *nodes, size_t count);
};

/* Pulls the source once if its nodes fit the context's hold limit; else once for counts and once for nodes.
 * Refuses more than VXL_MAX_OCTREE_BYTES. `whole` gets the counts. */
vxl_status vxl_join(vxl_context *context, vxl_source *source, vxl_node_sink *sink, vxl_subtree *whole);
