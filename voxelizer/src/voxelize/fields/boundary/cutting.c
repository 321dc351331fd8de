/* Cuts a face along the segments in which others meet it, by a binary space partition. Many segments are
 * first parted by planes across the grid's axes, since those of a convex curve would all lie on one side of
 * each. */
#include "voxelize/fields/boundary/cutting.h"

#include "voxelize/fields/boundary/sides.h"

enum { FEW_SEGMENTS = 8, DEEPEST = 128 };

typedef struct cutter {
    const vxl_face_set *faces;
    uint32_t face;
    vxl_segments *segments; /* a stack: the last ones belong to the polygon that is being cut */
    vxl_polygon_fn visit;
    void *user;
} cutter;

typedef struct plane {
    double origin[3], normal[3];
} plane;

static double height_of(const cutter *own, const plane *knife, const double point[3]) {
    return vxl_rounded_height(own->faces, point, knife->origin, knife->normal);
}

/* The plane through the segment that is upright on the face. Its normal is zeros if the segment has no
 * length. */
static plane plane_along(const cutter *own, const vxl_segment *segment) {
    plane knife;
    double along[3];
    memcpy(knife.origin, segment->ends[0], sizeof knife.origin);
    vxl_subtract(segment->ends[1], segment->ends[0], along);
    vxl_cross(own->faces->normals[own->face].at, along, knife.normal);
    const double length = sqrt(vxl_dot(knife.normal, knife.normal));
    for (int axis = 0; axis < 3; axis++)
        knife.normal[axis] = length > own->faces->tolerance ? knife.normal[axis] / length : 0;
    return knife;
}

/* Finds a plane across an axis that has a fair share of the segments wholly on each side, if there is one. */
static bool part_evenly(const cutter *own, size_t first, plane *knife) {
    const vxl_segment *segments = own->segments->at + first;
    const size_t count = own->segments->count - first;
    double mean[3] = {0};
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++)
            mean[axis] += (segments[i].ends[0][axis] + segments[i].ends[1][axis]) / (double)(2 * count);
    }
    size_t best = count / 8;
    for (int axis = 0; axis < 3; axis++) {
        size_t sides[2] = {0};
        for (size_t i = 0; i < count; i++) {
            const double(*ends)[3] = segments[i].ends;
            sides[0] += vxl_max(ends[0][axis], ends[1][axis]) < mean[axis] - own->faces->tolerance;
            sides[1] += vxl_min(ends[0][axis], ends[1][axis]) > mean[axis] + own->faces->tolerance;
        }
        if (vxl_min_size(sides[0], sides[1]) > best) {
            best = vxl_min_size(sides[0], sides[1]);
            *knife = (plane){{mean[0], mean[1], mean[2]}, {axis == 0, axis == 1, axis == 2}};
        }
    }
    return best > count / 8;
}

/* Pushes the parts of the segments from `first` up to `end` that lie on one side of the plane: 1 or -1. */
static vxl_status push_side(const cutter *own, size_t first, size_t end, const plane *knife, double side) {
    VXL_TRY(VXL_RESERVE(NULL, *own->segments, end - first));
    for (size_t i = first; i < end; i++) {
        vxl_segment segment = own->segments->at[i];
        const double heights[2] = {side * height_of(own, knife, segment.ends[0]),
                                   side * height_of(own, knife, segment.ends[1])};
        if (heights[0] <= 0 && heights[1] <= 0)
            continue;
        if (heights[0] * heights[1] < 0)
            vxl_zero_between(own->segments->at[i].ends[0], own->segments->at[i].ends[1], heights[0],
                             heights[1], segment.ends[heights[1] < 0]);
        own->segments->at[own->segments->count++] = segment;
    }
    return VXL_OK;
}

/* Cuts the polygon with the segments from `first` on. */
static vxl_status cut(const cutter *own, const vxl_convex *polygon, size_t first, int depth) {
    vxl_segments *segments = own->segments;
    if (segments->count - first > FEW_SEGMENTS &&
        vxl_is_buried_whole(own->faces, own->face, polygon, segments->at + first, segments->count - first))
        return VXL_OK;
    plane knife = {0};
    while (segments->count > first && vxl_sum_abs(knife.normal) == 0) {
        if (segments->count - first > FEW_SEGMENTS && part_evenly(own, first, &knife))
            break;
        vxl_segment *middle = &segments->at[(first + segments->count) / 2];
        knife = plane_along(own, middle);
        *middle = segments->at[--segments->count];
    }
    if (vxl_sum_abs(knife.normal) == 0 || depth == DEEPEST)
        return own->visit(own->user, polygon);
    double heights[VXL_CONVEX_CORNERS];
    for (int k = 0; k < polygon->count; k++)
        heights[k] = height_of(own, &knife, polygon->corners[k]);
    vxl_convex parts[2];
    vxl_split_convex(polygon, heights, &parts[0], &parts[1]);
    const size_t end = segments->count;
    for (int side = 0; side < 2; side++) {
        if (parts[side].count == 0)
            continue;
        segments->count = end;
        VXL_TRY(push_side(own, first, end, &knife, side ? 1 : -1));
        VXL_TRY(cut(own, &parts[side], end, depth + 1));
    }
    return VXL_OK;
}

vxl_status vxl_cut_face(const vxl_face_set *faces, uint32_t face, vxl_segments *segments,
                        vxl_polygon_fn visit, void *user) {
    segments->count = 0;
    const size_t end = vxl_first_contact(faces, face + 1ULL);
    for (size_t i = vxl_first_contact(faces, face); i < end; i++) {
        const uint32_t other = (uint32_t)faces->contacts.at[i];
        VXL_TRY(VXL_RESERVE(NULL, *segments, 3));
        if (other != face)
            segments->count += (size_t)vxl_trace_on(faces, face, other, segments->at + segments->count);
    }
    const cutter own = {faces, face, segments, visit, user};
    const vxl_convex whole = vxl_convex_of_face(faces, face);
    /* Only what lies within the face's own edges can cut it. They are moved out, so that a needle keeps its
     * cuts. */
    size_t first = 0;
    for (int k = 0; k < 3; k++) {
        vxl_segment edge;
        for (int i = 0; i < 2; i++)
            memcpy(edge.ends[i], whole.corners[(k + i) % 3], sizeof edge.ends[i]);
        plane border = plane_along(&own, &edge);
        for (int axis = 0; axis < 3; axis++)
            border.origin[axis] -= 2 * faces->tolerance * border.normal[axis];
        const size_t pushed_from = segments->count;
        if (vxl_sum_abs(border.normal) == 0)
            continue;
        VXL_TRY(push_side(&own, first, pushed_from, &border, 1));
        first = pushed_from;
    }
    return cut(&own, &whole, first, 0);
}
