/* A rough shape of an octree: the cubes of the first level that has over a thousand, or its leaves. */
#pragma once

#include "camera.h"

#include <voxelizer/octree.h>

enum { MAX_OUTLINE_BOXES = 8192 };

/* The boxes hold every voxel. */
typedef struct outline {
    box boxes[MAX_OUTLINE_BOXES];
    int count;
    box bounds; /* of the boxes, if there are any */
} outline;

/* `cell_side` is the side of the octree's cells in the finest cells. `base` is the volume's first cell in the
 * octree. */
void find_outline(outline *shape, const vxl_octree_info *octree, uint32_t cell_side, const int32_t base[3]);
