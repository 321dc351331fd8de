/* Flat, painted rectangles, from which tests build walls, decals and layers. */
#pragma once

#include "support.h"

/* Linear colours. */
extern const float white[3], black[3], red[3], green[3], blue[3];

/* Adds a parallelogram with the rest of `mesh`. Its front faces along u × v. Its UVs run from 0 to 1. */
void add_sheet(vxl_scene *scene, const float corner[3], const float u[3], const float v[3],
               vxl_mesh_desc mesh);
/* Adds a square in the plane of this z, from `low` to `high` in x and y. It faces up z if `low` is the less.
 */
void add_square(vxl_scene *scene, float low, float high, float z, vxl_mesh_desc mesh);
/* Adds a cube, which faces out if `low` is the less, and in otherwise. */
void add_painted_cube(vxl_scene *scene, float low, float high, vxl_mesh_desc mesh);
