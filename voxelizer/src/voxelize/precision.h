/* Checks whether a scene's floats are fine enough for a grid. */
#pragma once

#include "scene/scene.h"

typedef struct vxl_precision_check {
    const vxl_scene *scene;
    double voxel_size;
    const vxl_affine *world_to_cell;
    const int32_t *low, *high; /* the corners of the box of cells that may be filled */
} vxl_precision_check;

/* Warns if the scene's floats are coarse for the cells. Refuses if loading rounded the file's numbers to
 * floats that step by over half a cell, on triangles that reach the grid. */
vxl_status vxl_check_precision(vxl_context *context, const vxl_precision_check *check);
