#include "voxelize/fields/boundary/intersection.h"

/* One face's corners against another's plane. */
typedef struct heights {
    double of[3];
    int on_plane;
    bool crosses;
} heights;

static inline heights heights_above(const vxl_face_set *faces, uint32_t face, uint32_t plane) {
    heights own = {0};
    bool is_above = false;
    bool is_below = false;
    for (int k = 0; k < 3; k++) {
        own.of[k] = vxl_rounded_height(faces, vxl_corner_of(faces->mesh, face, k),
                                       vxl_corner_of(faces->mesh, plane, 0), faces->normals[plane].at);
        own.on_plane += own.of[k] == 0;
        is_above |= own.of[k] > 0;
        is_below |= own.of[k] < 0;
    }
    own.crosses = is_above & is_below;
    return own;
}

bool vxl_are_coplanar(const vxl_face_set *faces, uint32_t a, uint32_t b) {
    return heights_above(faces, a, b).on_plane == 3 || heights_above(faces, b, a).on_plane == 3;
}

/* Where a face meets a plane that it does not lie in. Returns false if that is at most a point. */
static bool find_segment(const vxl_face_set *faces, uint32_t face, const heights *own, vxl_segment *segment) {
    int count = 0;
    for (int k = 0; k < 3 && count < 2; k++) {
        const double *corner = vxl_corner_of(faces->mesh, face, k);
        const int next = (k + 1) % 3;
        if (own->of[k] == 0)
            memcpy(segment->ends[count++], corner, sizeof segment->ends[0]);
        else if (own->of[k] * own->of[next] < 0)
            vxl_zero_between(corner, vxl_corner_of(faces->mesh, face, next), own->of[k], own->of[next],
                             segment->ends[count++]);
    }
    return count == 2;
}

int vxl_trace_on(const vxl_face_set *faces, uint32_t face, uint32_t other, vxl_segment segments[3]) {
    for (int k = 0; k < 3; k++)
        segments[k].part = faces->mesh->faces.at[other].part;
    if (!vxl_are_coplanar(faces, face, other)) {
        const heights own = heights_above(faces, other, face);
        return find_segment(faces, other, &own, segments);
    }
    for (int k = 0; k < 3; k++) {
        for (int end = 0; end < 2; end++)
            memcpy(segments[k].ends[end], vxl_corner_of(faces->mesh, other, (k + end) % 3),
                   sizeof(vxl_point));
    }
    return 3;
}

/* Whether an edge of the face has all of a face in the same plane on its outer side. */
static bool has_edge_before(const vxl_face_set *faces, uint32_t face, uint32_t other) {
    for (int k = 0; k < 3; k++) {
        const double *from = vxl_corner_of(faces->mesh, face, k);
        double edge[3];
        double inward[3];
        vxl_subtract(vxl_corner_of(faces->mesh, face, (k + 1) % 3), from, edge);
        vxl_cross(faces->normals[face].at, edge, inward);
        double deepest = 0;
        for (int i = 0; i < 3; i++)
            deepest = vxl_max(deepest, vxl_height_above(vxl_corner_of(faces->mesh, other, i), from, inward));
        if (deepest * deepest <= faces->tolerance * faces->tolerance * vxl_dot(inward, inward))
            return true;
    }
    return false;
}

/* Whether two segments of one line have more than that length in common. If it is negative, a gap will do. */
static bool segments_overlap(const vxl_segment segments[2], double length) {
    const bool is_second_longer = vxl_squared_distance(segments[1].ends[0], segments[1].ends[1]) >
                                  vxl_squared_distance(segments[0].ends[0], segments[0].ends[1]);
    const vxl_segment *longer = &segments[is_second_longer];
    double along[3];
    vxl_subtract(longer->ends[1], longer->ends[0], along);
    const double squared = vxl_dot(along, along);
    const double first = vxl_height_above(segments[!is_second_longer].ends[0], longer->ends[0], along);
    const double second = vxl_height_above(segments[!is_second_longer].ends[1], longer->ends[0], along);
    return vxl_min(vxl_max(first, second), squared) - vxl_max(vxl_min(first, second), 0) >
           length * sqrt(squared);
}

bool vxl_are_in_contact(const vxl_face_set *faces, uint32_t a, uint32_t b) {
    const vxl_shell_face *first = &faces->mesh->faces.at[a];
    const vxl_shell_face *second = &faces->mesh->faces.at[b];
    int shared = 0;
    for (int k = 0; k < 9; k++)
        shared += first->corners[k / 3] == second->corners[k % 3];
    /* So many corners may lie in the other's plane without any contact. */
    const int may_touch = shared == 2 && first->part == second->part ? 2 : 1;
    const heights of_a = heights_above(faces, a, b);
    if (!of_a.crosses && of_a.on_plane <= may_touch && shared != 1)
        return false;
    const heights of_b = heights_above(faces, b, a);
    if (of_a.on_plane == 3 || of_b.on_plane == 3)
        return !has_edge_before(faces, a, b) && !has_edge_before(faces, b, a);
    vxl_segment segments[2];
    return (of_a.crosses || of_a.on_plane > may_touch) && (of_b.crosses || of_b.on_plane > may_touch) &&
           find_segment(faces, a, &of_a, &segments[0]) && find_segment(faces, b, &of_b, &segments[1]) &&
           /* A needle meets a face that it passes through in only a point. */
           segments_overlap(segments, shared > 0 ? faces->tolerance : -faces->tolerance);
}
