/* Triangles clipped to boxes, in cell space. */
#pragma once

#include "voxelize/triangle_cursor.h"

typedef struct vxl_box {
    double low[3], high[3];
} vxl_box;

typedef struct vxl_polygon_corner {
    double position[3];
    double weights[3]; /* barycentric, in the triangle that was clipped */
} vxl_polygon_corner;

typedef struct vxl_polygon {
    vxl_polygon_corner corners[VXL_POLYGON_CORNERS];
    int count;
} vxl_polygon;

/* One triangle of the fan that covers a clipped triangle. An unclipped triangle is its own only one. */
typedef struct vxl_subtriangle {
    const vxl_scene *scene;
    const vxl_cell_triangle *triangle;
    const vxl_polygon_corner *corners[3];
} vxl_subtriangle;

static inline vxl_box vxl_triangle_bounds(const vxl_cell_triangle *triangle) {
    const double(*corners)[3] = triangle->corners;
    vxl_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = vxl_min(corners[0][axis], vxl_min(corners[1][axis], corners[2][axis]));
        box.high[axis] = vxl_max(corners[0][axis], vxl_max(corners[1][axis], corners[2][axis]));
    }
    return box;
}

/* The box is inverted, and so meets no other, if the polygon has no corners. */
static inline vxl_box vxl_polygon_bounds(const vxl_polygon *polygon) {
    vxl_box box = {{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
    for (int k = 0; k < polygon->count; k++) {
        for (int axis = 0; axis < 3; axis++) {
            box.low[axis] = vxl_min(box.low[axis], polygon->corners[k].position[axis]);
            box.high[axis] = vxl_max(box.high[axis], polygon->corners[k].position[axis]);
        }
    }
    return box;
}

static inline bool vxl_box_holds(const vxl_box *outer, const vxl_box *inner) {
    bool holds = true;
    for (int axis = 0; axis < 3; axis++)
        holds &= inner->low[axis] >= outer->low[axis] && inner->high[axis] <= outer->high[axis];
    return holds;
}

static inline bool vxl_boxes_meet(const vxl_box *a, const vxl_box *b) {
    bool meet = true;
    for (int axis = 0; axis < 3; axis++)
        meet &= a->low[axis] <= b->high[axis] && b->low[axis] <= a->high[axis];
    return meet;
}

void vxl_polygon_from(const vxl_cell_triangle *triangle, vxl_polygon *polygon);
/* Two triangles that share an edge get the same points on it, so clipping opens no crack. */
void vxl_polygon_clip(vxl_polygon *polygon, const vxl_box *box);
/* The area normal of the part of a triangle, with these bounds, that is in the box. False if no part is. */
bool vxl_normal_within(const vxl_cell_triangle *triangle, const vxl_box *bounds, const vxl_box *box,
                       double normal[3]);
