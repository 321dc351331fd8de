/* Joins a volume's chunks into one node array, level after level. */
#pragma once

#include "octree/levels.h"

/* Pulls the volume once if it knows its blocks or its chunks fit the context's budget; else once for counts
 * and once for nodes, which then go to the sink as they come. Refuses more than VXL_MAX_OCTREE_BYTES. `whole`
 * gets the counts. */
vxl_status vxl_join(vxl_context *context, vxl_volume *volume, vxl_node_sink *sink, vxl_chunk *whole);
