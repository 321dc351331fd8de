/* Bounds and areas of a mesh's instances in the world. */
#pragma once

#include "scene/extremes.h"

/* What is kept about one mesh from each of its instances to the next. It starts zeroed. */
typedef struct vxl_mesh_memo {
    uint32_t walks; /* over all of its faces */
    vxl_extremes extremes;
} vxl_mesh_memo;

/* Adds the instance, whose mesh is measured, to the scene's totals, and returns the bounds that it gets. */
vxl_bounds vxl_instance_measure(vxl_scene *scene, const vxl_instance *instance, vxl_mesh_memo *memo);
/* The same for `count` of the scene's instances, on the context's threads where that pays. `memos` has one
 * for each mesh. `found` gets each instance's own totals. */
void vxl_instances_measure(vxl_context *context, vxl_scene *scene, size_t first, size_t count,
                           vxl_mesh_memo *memos, vxl_totals *found);
