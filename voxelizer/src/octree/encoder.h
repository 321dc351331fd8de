/* Encodes a volume as one array of nodes, level after level. */
#pragma once

#include "octree/octree.h"

typedef struct vxl_node_sink vxl_node_sink;
struct vxl_node_sink {
    /* Called once, before any put, with the whole tree's counts. */
    vxl_status (*begin)(vxl_node_sink *sink, const vxl_chunk *counts);
    /* Each node is put exactly once, in no particular order. */
    vxl_status (*put)(vxl_node_sink *sink, uint64_t first_node, const uint32_t *nodes, size_t count);
    uint32_t header_words; /* before the first node. Runs are aligned counting these. */
    vxl_run_list *id_runs; /* optional: gets the volume's ids */
};

/* Pulls the volume once if it knows its blocks or its chunks fit the context's budget. Otherwise it pulls it
 * once for the counts, and once more for the nodes, which then go to the sink as they come. Refuses more than
 * VXL_MAX_OCTREE_BYTES. `counts` gets the root cube, and its blocks and voxels. */
vxl_status vxl_encode_octree(vxl_context *context, vxl_volume *volume, vxl_node_sink *sink,
                             vxl_chunk *counts);
