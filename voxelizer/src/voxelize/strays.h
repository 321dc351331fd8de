/* Stray triangles or points: a few that lie so far from the rest of a model that they decide its bounds. */
#pragma once

#include "scene/scene.h"

/* Warns if there are any, and gives the bounds of the rest, turned by `up`. An ordinary model costs a few
 * multiplications, and a thin one a small sample of its triangles. */
vxl_status vxl_warn_of_strays(vxl_context *context, const vxl_scene *scene, uint32_t up, double voxel_size);
