/* Triangulating polygons, and turning positions in doubles into floats without losing precision. */
#pragma once

#include "import/import.h"

/* Whether the fan from the first corner never folds back. `corners` index the x, y, z in `points`. */
bool vxl_fan_covers_polygon(const double *points, const uint32_t *corners, size_t count);

/* Writes count - 2 triangles, as indices into `corners`, wound like the polygon. A polygon that crosses
 * itself gets triangles too, but they may cover more. Fails without a message if memory runs out, or with
 * VXL_ERROR_LIMIT for more than 65,536 corners. */
vxl_status vxl_triangulate(const double *points, const uint32_t *corners, size_t count, vxl_face *triangles);

/* Writes `points` as float `positions` relative to a centre near the faces, and gives that centre. */
void vxl_recentre(const double *points, size_t point_count, const vxl_face *faces, size_t face_count,
                  float *positions, double centre[3]);

/* These are the steps of vxl_recentre(), for faces that lie in several arrays. A sample of the faces is
 * enough, since any point within the model serves nearly as well as its middle. Sampling faces, not vertices,
 * keeps a stray unused vertex from costing precision. */
size_t vxl_centre_sample_step(size_t face_count);
/* Extends the bounds by the face's corners, unless it has no area or is not finite. */
void vxl_bounds_include_face(vxl_bounds *bounds, const double *points, const vxl_face *face);
void vxl_subtract_centre(const double *points, size_t count, const double centre[3], float *positions);
