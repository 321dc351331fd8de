#include "tileset/globe.h"

/* The defining constants of the WGS84 ellipsoid. */
#define EQUATORIAL_RADIUS 6378137.0
#define FLATTENING (1 / 298.257223563)

vxl_affine vxl_frame_at(const vxl_geolocation *location) {
    if (!location->is_given)
        return VXL_IDENTITY;
    const double longitude = location->longitude * (VXL_PI / 180);
    const double latitude = location->latitude * (VXL_PI / 180);
    const double heading = location->heading * (VXL_PI / 180);
    const double east[3] = {-sin(longitude), cos(longitude), 0};
    const double up[3] = {cos(latitude) * cos(longitude), cos(latitude) * sin(longitude), sin(latitude)};
    double north[3];
    vxl_cross(up, east, north);
    const double squared_eccentricity = FLATTENING * (2 - FLATTENING);
    const double prime_vertical = EQUATORIAL_RADIUS / sqrt(1 - squared_eccentricity * up[2] * up[2]);
    vxl_affine frame;
    for (int axis = 0; axis < 3; axis++) {
        double *row = frame.rows[axis];
        row[0] = cos(heading) * east[axis] - sin(heading) * north[axis];
        row[1] = sin(heading) * east[axis] + cos(heading) * north[axis];
        row[2] = up[axis];
        row[3] = (prime_vertical * (axis == 2 ? 1 - squared_eccentricity : 1) + location->height) * up[axis];
    }
    return frame;
}

json_t *vxl_describe_transform(const vxl_affine *frame) {
    json_t *numbers = json_array();
    for (int column = 0; column < 4; column++) {
        for (int row = 0; row < 4; row++)
            numbers = vxl_json_longer(numbers, json_real(row < 3 ? frame->rows[row][column] : column == 3));
    }
    return numbers;
}

json_t *vxl_moved_box(const vxl_affine *frame, const json_t *box) {
    json_t *moved = json_array();
    for (size_t first = 0; first < 12; first += 3) {
        double vector[3];
        for (size_t axis = 0; axis < 3; axis++)
            vector[axis] = json_number_value(json_array_get(box, first + axis));
        for (size_t axis = 0; axis < 3; axis++) {
            const double *row = frame->rows[axis];
            moved = vxl_json_longer(moved, json_real(vxl_dot(row, vector) + (first == 0 ? row[3] : 0)));
        }
    }
    return moved;
}
