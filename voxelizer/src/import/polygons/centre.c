/* Positions stay doubles until a centre is taken off, so that map coordinates keep their digits. */
#include "import/polygons/polygons.h"

enum { CENTRE_SAMPLES = 4096 };

size_t vxl_centre_sample_step(size_t face_count) {
    return face_count / CENTRE_SAMPLES + 1;
}

void vxl_bounds_include_face(vxl_bounds *bounds, const double *points, const vxl_face *face) {
    const double *corners[3] = {points + 3 * (size_t)face->corners[0], points + 3 * (size_t)face->corners[1],
                                points + 3 * (size_t)face->corners[2]};
    double normal[3];
    vxl_area_normal(corners[0], corners[1], corners[2], normal);
    for (int k = 0; k < 3 && isnormal(vxl_sum_abs(normal)); k++)
        vxl_bounds_extend(bounds, corners[k]);
}

void vxl_subtract_centre(const double *points, size_t count, const double centre[3], float *positions) {
    for (size_t point = 0; point < count; point++) {
        for (size_t axis = 0; axis < 3; axis++) /* adding 0 makes -0 the same vertex */
            positions[3 * point + axis] = (float)(points[3 * point + axis] - centre[axis]) + 0.0F;
    }
}

void vxl_recentre(const double *points, size_t point_count, const vxl_face *faces, size_t face_count,
                  float *positions, double centre[3]) {
    vxl_bounds bounds = VXL_NO_BOUNDS;
    for (size_t face = 0; face < face_count; face += vxl_centre_sample_step(face_count))
        vxl_bounds_include_face(&bounds, points, &faces[face]);
    vxl_choose_centre(&bounds, centre);
    vxl_subtract_centre(points, point_count, centre, positions);
}
