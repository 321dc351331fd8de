/* A rough shape of an octree: the cubes of one of its first levels. */
#pragma once

#include "camera.h"

#include <voxelizer/octree.h>

typedef void (*box_fn)(void *user, box part);

/* At most 32,768 boxes that hold every voxel. `cell_side` is that of the octree's cells. */
void visit_outline(const vxl_octree_info *octree, uint32_t cell_side, box_fn visit, void *user);
