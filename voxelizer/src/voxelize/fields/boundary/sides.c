/* Tells which sides of a face are inside, from the winding number along a ray that follows one of the grid's
 * axes. */
#include "voxelize/fields/boundary/sides.h"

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

/* A ray from just before a point, and what it has found so far. */
typedef struct ray {
    const double *point;
    int axis;
    double gap;                 /* how far before and after the point the winding numbers are taken */
    uint32_t face;              /* that the point lies on, if any */
    const vxl_segment *ignored; /* the parts of these are not counted */
    size_t ignored_count;
    int32_t before, after;
    uint32_t flags; /* for other faces within the gap */
} ray;

static bool is_ignored(const ray *own, uint32_t part) {
    for (size_t i = 0; i < own->ignored_count; i++) {
        if (own->ignored[i].part == part)
            return true;
    }
    return false;
}

/* Of faces in one place, the first that bounds space stands for all. */
static bool stands_for(const vxl_face_set *faces, uint32_t other, uint32_t face) {
    return (other < face || !vxl_bounds_space(faces, face)) && vxl_are_coplanar(faces, face, other);
}

/* Only the bodies whose boxes hold the start can count, so the ray ends with the last of those. */
static void trace(const vxl_face_set *faces, ray *own) {
    const vxl_bvh_search start = {&faces->body_bvh, vxl_widened_box(own->point, own->point, own->gap),
                                  INT64_MAX};
    vxl_bvh_search search = {&faces->bvh, vxl_widened_box(own->point, own->point, 0), INT64_MAX};
    float *end = &search.box.high[own->axis];
    search.box.low[own->axis] = start.box.low[own->axis];
    *end = start.box.high[own->axis];
    vxl_bvh_search bodies = start;
    for (const vxl_bvh_item *body; (body = vxl_next_item(&bodies));)
        *end = body->box.high[own->axis] > *end ? body->box.high[own->axis] : *end;
    for (const vxl_bvh_item *item; (item = vxl_next_item(&search));) {
        const vxl_shell_face *face = &faces->mesh->faces.at[item->number];
        if (face->weight != 0 ? !vxl_search_meets(&start, &faces->bodies[face->part].box)
                              : !faces->sheets_enclose)
            continue;
        double ahead = 0;
        const int sign = crossing_of(faces, item->number, own->point, own->axis, &ahead);
        if (sign == 0 || ahead < -own->gap || is_ignored(own, face->part))
            continue;
        own->before += sign * face->weight;
        own->after += ahead > own->gap ? sign * face->weight : 0;
        if (ahead <= own->gap && own->face != VXL_ABSENT && item->number != own->face)
            own->flags |= VXL_DOUBLED | (stands_for(faces, item->number, own->face) ? VXL_REPEATED : 0U);
    }
}

/* A ray from a point of a face, along the axis that is nearest to its normal. */
static ray ray_from(const vxl_face_set *faces, uint32_t face, const double point[3]) {
    const double *normal = faces->normals[face].at;
    int axis = 0;
    while (fabs(normal[axis]) < vxl_max_abs(normal))
        axis++;
    return (ray){point, axis, faces->tolerance / fabs(normal[axis]), face};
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
    ray own = ray_from(faces, face, point.at);
    trace(faces, &own);
    const bool is_forward = faces->normals[face].at[own.axis] > 0;
    return (uint8_t)(vxl_is_inside(is_forward ? own.before : own.after) * VXL_INSIDE_BEHIND |
                     vxl_is_inside(is_forward ? own.after : own.before) * VXL_INSIDE_IN_FRONT | own.flags);
}

bool vxl_is_buried_whole(const vxl_face_set *faces, uint32_t face, const vxl_convex *polygon,
                         const vxl_segment *cuts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (faces->bodies[cuts[i].part].volume < 0)
            return false;
    }
    const vxl_point point = vxl_point_within(polygon);
    ray own = ray_from(faces, face, point.at);
    own.ignored = cuts;
    own.ignored_count = count;
    trace(faces, &own);
    return own.before > 0 && own.after > 0 && own.flags == 0;
}

bool vxl_is_point_inside(const vxl_face_set *faces, const double point[3]) {
    ray own = {point, .face = VXL_ABSENT};
    trace(faces, &own);
    return vxl_is_inside(own.after);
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
