/* A tree of boxes over a mesh's vertices. It finds the exact bounds of a turned instance from a few of them.
 */
#pragma once

#include "scene/scene.h"

/* Zeroed, it is not built. */
typedef struct vxl_extremes {
    struct vxl_sorted_point *points;
    struct vxl_point_box *boxes; /* the root is number 1, and the children of n are 2n and 2n + 1 */
    size_t point_count, leaf_count;
} vxl_extremes;

/* Over the vertices of the mesh's usable faces. Stays unbuilt if memory runs out. */
void vxl_extremes_build(const vxl_scene *scene, const vxl_mesh *mesh, vxl_extremes *extremes);
/* The largest dot product of any of them with `direction`. */
double vxl_extremes_reach(const vxl_extremes *extremes, const double direction[3]);
void vxl_extremes_free(vxl_extremes *extremes);
