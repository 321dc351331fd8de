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

/* `cell_side` is that of the octree's cells, and `base` its cell at the volume's first. */
void find_outline(outline *shape, const vxl_octree_info *octree, uint32_t cell_side, const int32_t base[3]);
