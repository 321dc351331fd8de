/* Encodes a volume as one array of nodes in which identical subtrees are stored once. */
#pragma once

#include "octree/encoder.h"

/* Stores identical subtrees once. It pulls the volume once, and holds every distinct block until the end. */
vxl_status vxl_encode_dag(vxl_context *context, vxl_volume *volume, vxl_node_sink *sink, vxl_chunk *counts);
