/* Octrees written by hand or at random, with what voxelizing does not make: coarse leaves, shared subtrees
 * and translucent voxels. */
#pragma once

#include "support.h"

#define TO(block) (VXL_NODE_PARENT | 8 * (uint32_t)(block))
#define RED 0x7F0000FFU

/* Writes these nodes as the .svo of a cube of 2^levels cells a side. */
void write_tree(const char *path, uint32_t levels, const uint32_t *nodes, size_t block_count);
vxl_octree *tree_of(uint32_t levels, const uint32_t *nodes, size_t block_count);

/* Each level has `width` blocks for the level above to share. About `filled` of the nodes are not empty. */
void write_random_tree(const char *path, uint32_t levels, uint32_t width, double filled, bool translucent);
vxl_octree *random_tree(uint32_t levels, uint32_t width, double filled, bool translucent);

/* Returns a DAG of 16 blocks that repeats `last_block` throughout a cube of 65,536 cells a side. */
vxl_octree *endless_tree(const uint32_t last_block[8]);
