/* Bounds and areas of a mesh's instances in the world. */
#pragma once

#include "scene/scene.h"

/* A tree of boxes over a mesh's vertices, which finds the exact bounds of a rotated instance from a few of
 * them. Zeroed, it is not built. */
typedef struct vxl_extremes {
    struct vxl_sorted_point *points;
    vxl_bounds *boxes; /* the root is number 1, and the children of n are 2n and 2n + 1 */
    size_t point_count, leaf_count;
} vxl_extremes;

/* Builds the tree over the vertices of the mesh's usable faces. It stays unbuilt if memory runs out. */
void vxl_extremes_build(const vxl_scene *scene, const vxl_mesh *mesh, vxl_extremes *extremes);
/* The largest dot product of any of those vertices with `direction`. The tree must be built. */
double vxl_extremes_reach(const vxl_extremes *extremes, const double direction[3]);
void vxl_extremes_free(vxl_extremes *extremes);

/* What measuring remembers of a mesh from one of its instances to the next. It starts zeroed. */
typedef struct vxl_mesh_memo {
    uint32_t walks; /* how often all of its faces have been measured */
    vxl_extremes extremes;
} vxl_mesh_memo;

/* Adds the instance to the scene's totals, and returns its bounds. Its mesh must be measured. */
vxl_bounds vxl_instance_measure(vxl_scene *scene, const vxl_instance *instance, vxl_mesh_memo *memo);
/* Measures `count` of the scene's instances from `first` on, on the context's threads where that pays.
 * `memos` has an element for each mesh, and `found` gets each instance's own totals. */
void vxl_instances_measure(vxl_context *context, vxl_scene *scene, size_t first, size_t count,
                           vxl_mesh_memo *memos, vxl_totals *found);
