/* The steps of vxl_recentre(), for faces that lie in several arrays. Samples stand for the whole: any point
 * within the model serves nearly as well as its middle. They come from faces, so that a stray unused vertex
 * costs no precision. */
#pragma once

#include "import/import.h"

size_t vxl_centre_sample_step(size_t face_count);
/* Unless the face has no area, or is not finite. */
void vxl_bounds_include_face(vxl_bounds *bounds, const double *points, const vxl_face *face);
void vxl_subtract_centre(const double *points, size_t count, const double centre[3], float *positions);
