/* Tells which sides of a face are inside, from the winding number along a ray that follows one of the grid's
 * axes. */
#include "voxelize/fields/boundary/sides.h"

#include "voxelize/fields/boundary/intersection.h"

/* Whether the ray passes on the left of an edge that is given relative to it. The reversed edge gives the
 * exact opposite, also where the ray meets it, so a ray passes through just one of two neighbours. */
static bool is_left_of(const double from[2], const double to[2]) {
    const double area = from[0] * to[1] - from[1] * to[0];
    return area != 0 ? area > 0 : from[1] != to[1] ? from[1] > to[1] : from[0] < to[0];
}

/* Returns 1 if the line along the axis passes through the face from its back, -1 from its front, and else 0.
 * `ahead` then gets the distance to it. */
static int crossing_of(const vxl_face_set *faces, uint32_t face, const double point[3], int axis,
                       double *ahead) {
    double corners[3][2];
    for (int k = 0; k < 3; k++) {
        for (int i = 0; i < 2; i++)
            corners[k][i] =
                vxl_corner_of(faces->mesh, face, k)[(axis + 1 + i) % 3] - point[(axis + 1 + i) % 3];
    }
    const int lefts = is_left_of(corners[0], corners[1]) + is_left_of(corners[1], corners[2]) +
                      is_left_of(corners[2], corners[0]);
    const double *normal = faces->normals[face].at;
    if (lefts % 3 != 0 || normal[axis] == 0)
        return 0;
    *ahead = -vxl_height_above(point, vxl_corner_of(faces->mesh, face, 0), normal) / normal[axis];
    return lefts == 3 ? 1 : -1;
}

/* The winding numbers at `gap` before and after a point, and the flags for other faces between those. */
typedef struct windings {
    int32_t before, after;
    uint32_t flags;
} windings;

static windings windings_around(const vxl_face_set *faces, uint32_t face, const double point[3], int axis,
                                double gap) {
    vxl_bvh_search search = {&faces->bvh, vxl_widened_box(point, point, 0), INT64_MAX};
    search.box.low[axis] -= (float)gap;
    search.box.high[axis] = INFINITY;
    windings own = {0};
    for (const vxl_bvh_item *item; (item = vxl_next_item(&search));) {
        double ahead = 0;
        const int sign = crossing_of(faces, item->number, point, axis, &ahead);
        if (sign == 0 || ahead < -gap)
            continue;
        const int32_t change = sign * faces->mesh->faces.at[item->number].weight;
        own.before += change;
        own.after += ahead > gap ? change : 0;
        if (ahead <= gap && item->number != face)
            own.flags |=
                VXL_DOUBLED |
                (item->number < face && vxl_are_coplanar(faces, face, item->number) ? VXL_REPEATED : 0U);
    }
    return own;
}

/* Whether the polygon is so narrow that a ray from it may run in the crack between two bodies that touch. */
static bool is_sliver(const vxl_convex *polygon, double tolerance) {
    double area = 0;
    double reach = 0;
    for (int k = 1; k < polygon->count; k++) {
        double normal[3];
        vxl_area_normal(polygon->corners[0], polygon->corners[k - 1], polygon->corners[k], normal);
        area += sqrt(vxl_dot(normal, normal));
        reach = vxl_max(reach, vxl_squared_distance(polygon->corners[0], polygon->corners[k]));
    }
    return area < 2 * tolerance * sqrt(reach);
}

/* Whether the solid surrounds a point, by the corners of a small octahedron that follows no axis. */
static bool is_surrounded(const vxl_face_set *faces, const double point[3]) {
    static const double arms[3][3] = {{2, 3, 6}, {3, -6, 2}, {6, 2, -3}};
    for (int k = 0; k < 6; k++) {
        double corner[3];
        for (int axis = 0; axis < 3; axis++)
            corner[axis] = point[axis] + (k < 3 ? 1 : -1) * arms[k % 3][axis] * faces->tolerance;
        if (!vxl_is_point_inside(faces, corner))
            return false;
    }
    return true;
}

uint8_t vxl_sides_of(const vxl_face_set *faces, uint32_t face, const vxl_convex *polygon) {
    const vxl_point point = vxl_point_within(polygon);
    if (is_sliver(polygon, faces->tolerance) && is_surrounded(faces, point.at))
        return VXL_BURIED;
    const double *normal = faces->normals[face].at;
    int axis = 0;
    while (fabs(normal[axis]) < vxl_max_abs(normal))
        axis++;
    const windings own = windings_around(faces, face, point.at, axis, faces->tolerance / fabs(normal[axis]));
    const bool is_forward = normal[axis] > 0;
    return (uint8_t)(vxl_is_inside(is_forward ? own.before : own.after) * VXL_INSIDE_BEHIND |
                     vxl_is_inside(is_forward ? own.after : own.before) * VXL_INSIDE_IN_FRONT | own.flags);
}

bool vxl_is_point_inside(const vxl_face_set *faces, const double point[3]) {
    return vxl_is_inside(windings_around(faces, 0, point, 0, 0).after);
}

vxl_point vxl_point_within(const vxl_convex *polygon) {
    vxl_point point = {0};
    double total = 0;
    for (int k = 0; k < polygon->count; k++) {
        const double weight = sqrt(k + VXL_PI);
        for (int axis = 0; axis < 3; axis++)
            point.at[axis] += weight * (polygon->corners[k][axis] - polygon->corners[0][axis]);
        total += weight;
    }
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = polygon->corners[0][axis] + point.at[axis] / total;
    return point;
}
