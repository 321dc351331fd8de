/* Clips triangles to boxes, one plane at a time, after Sutherland and Hodgman. */
#include "voxelize/polygon.h"

#include <string.h>

void vxl_polygon_from(const vxl_cell_triangle *triangle, vxl_polygon *polygon) {
    polygon->count = 3;
    for (int k = 0; k < 3; k++) {
        const double *at = triangle->corners[k];
        polygon->corners[k] = (vxl_polygon_corner){{at[0], at[1], at[2]}, {k == 0, k == 1, k == 2}};
    }
}

/* The point where an edge crosses the plane. It is measured from the nearer end, so that it stays precise
 * however far away the other is. */
static vxl_polygon_corner crossing(const vxl_polygon_corner *inside, const vxl_polygon_corner *outside,
                                   int axis, double plane) {
    const bool inside_is_nearer =
        fabs(inside->position[axis] - plane) <= fabs(outside->position[axis] - plane);
    const vxl_polygon_corner *near = inside_is_nearer ? inside : outside;
    const vxl_polygon_corner *far = inside_is_nearer ? outside : inside;
    const double share = (plane - near->position[axis]) / (far->position[axis] - near->position[axis]);
    vxl_polygon_corner corner;
    for (int i = 0; i < 3; i++) {
        corner.position[i] = near->position[i] + share * (far->position[i] - near->position[i]);
        corner.weights[i] = near->weights[i] + share * (far->weights[i] - near->weights[i]);
    }
    corner.position[axis] = plane;
    return corner;
}

static void clip_to_plane(vxl_polygon *polygon, int axis, double plane, double inward) {
    bool inside[VXL_POLYGON_CORNERS];
    bool all_inside = true;
    for (int k = 0; k < polygon->count; k++) {
        inside[k] = (polygon->corners[k].position[axis] - plane) * inward >= 0;
        all_inside &= inside[k];
    }
    if (all_inside)
        return;
    vxl_polygon_corner kept[2 * VXL_POLYGON_CORNERS];
    int count = 0;
    for (int k = 0; k < polygon->count; k++) {
        const int next = k + 1 < polygon->count ? k + 1 : 0;
        if (inside[k])
            kept[count++] = polygon->corners[k];
        if (inside[k] != inside[next])
            kept[count++] = crossing(&polygon->corners[inside[k] ? k : next],
                                     &polygon->corners[inside[k] ? next : k], axis, plane);
    }
    polygon->count = count < VXL_POLYGON_CORNERS ? count : VXL_POLYGON_CORNERS;
    memcpy(polygon->corners, kept, (size_t)polygon->count * sizeof *kept);
}

void vxl_polygon_clip(vxl_polygon *polygon, const vxl_box *box) {
    for (int axis = 0; axis < 3; axis++) {
        clip_to_plane(polygon, axis, box->low[axis], 1);
        clip_to_plane(polygon, axis, box->high[axis], -1);
    }
}

bool vxl_normal_within(const vxl_cell_triangle *triangle, const vxl_box *bounds, const vxl_box *box,
                       double normal[3]) {
    if (vxl_box_holds(box, bounds)) {
        vxl_triangle_normal(triangle, normal);
        return true;
    }
    normal[0] = normal[1] = normal[2] = 0;
    if (!vxl_boxes_meet(box, bounds))
        return false;
    vxl_polygon polygon;
    vxl_polygon_from(triangle, &polygon);
    vxl_polygon_clip(&polygon, box);
    const vxl_polygon_corner *corners = polygon.corners;
    for (int k = 2; k < polygon.count; k++) {
        double part[3];
        vxl_area_normal(corners[0].position, corners[k - 1].position, corners[k].position, part);
        for (int axis = 0; axis < 3; axis++)
            normal[axis] += part[axis];
    }
    return polygon.count > 0;
}
