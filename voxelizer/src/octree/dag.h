/* Joins a volume's chunks into one node array in which identical chunks are stored once. */
#pragma once

#include "octree/levels.h"

/* As vxl_join(), but it pulls the volume once, and holds every distinct block until the end. The chunks may
 * share blocks already. */
vxl_status vxl_join_shared(vxl_context *context, vxl_volume *volume, vxl_node_sink *sink, vxl_chunk *whole);
