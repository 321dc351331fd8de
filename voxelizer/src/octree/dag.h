/* Joins a source's subtrees into one node array in which identical subtrees are stored once. */
#pragma once

#include "octree/levels.h"

/* As vxl_join(), but it pulls the source once, and holds every distinct block until the end. The subtrees may
 * share blocks already. */
vxl_status vxl_join_shared(vxl_context *context, vxl_source *source, vxl_node_sink *sink, vxl_subtree *whole);
