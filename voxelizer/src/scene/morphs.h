/* Moving a mesh's vertices with its morph targets. */
#pragma once

#include "scene/scene.h"

/* Writes x, y and z of each vertex's morphed position, and of its normal unless `normals` is NULL. `weights`
 * has one for each morph target. */
vxl_status vxl_morph_vertices(vxl_context *context, const vxl_scene *scene, const vxl_mesh *mesh,
                              const double *weights, double *positions, double *normals);
