/* Octrees from nodes that come from outside. */
#pragma once

#include "octree/octree.h"

/* Validates nodes from outside, and puts them in level order. It takes over `nodes`, which is from malloc(),
 * even if it fails. */
vxl_status vxl_octree_from_nodes(vxl_context *context, const uint32_t size[3], uint32_t *nodes,
                                 uint32_t block_count, vxl_octree **octree);
