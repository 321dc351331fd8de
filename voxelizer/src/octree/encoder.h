/* Encodes a volume as one array of nodes, level after level. */
#pragma once

#include "octree/levels.h"

/* Pulls the volume once if it knows its blocks or its chunks fit the context's budget. Otherwise it pulls it
 * once for the counts, and once more for the nodes, which then go to the sink as they come. Refuses more than
 * VXL_MAX_OCTREE_BYTES. `counts` gets the root cube, and its blocks and voxels. */
vxl_status vxl_encode_octree(vxl_context *context, vxl_volume *volume, vxl_node_sink *sink,
                             vxl_chunk *counts);
