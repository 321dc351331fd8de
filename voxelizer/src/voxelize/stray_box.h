/* The box around the main part of a model. It grows over what is near it, and what stays far may be stray. */
#pragma once

#include "scene/scene.h"

/* A point is far if it lies this many of the box's longest sides away. */
#define VXL_FAR_SIDES 5.0
/* As a share of the triangles or points, though a single one is always allowed. */
#define VXL_MOST_STRAYS 0.1

typedef struct vxl_stray_box {
    vxl_bounds rest;
    double reach;     /* a point within this of `rest` is near */
    double most_side; /* with a longer side, `rest` would leave nothing far */
    /* These three are about one pass over the model. */
    bool has_grown;
    double least_gap; /* of the far points, when each was met */
    uint64_t strays;
} vxl_stray_box;

static inline double vxl_longest_side(const vxl_bounds *box) {
    double sides[3];
    vxl_subtract(box->high, box->low, sides);
    return vxl_max_abs(sides);
}

static inline double vxl_gap_to(const vxl_bounds *box, const double point[3]) {
    double gap = 0;
    for (int axis = 0; axis < 3; axis++)
        gap = vxl_max(gap, vxl_max(box->low[axis] - point[axis], point[axis] - box->high[axis]));
    return gap;
}

static inline bool vxl_leaves_nothing_far(const vxl_stray_box *own) {
    return !(own->reach <= VXL_FAR_SIDES * own->most_side);
}

/* Extends the box over the points if all are near it, and returns whether they were. */
static inline bool vxl_extend_if_near(vxl_stray_box *own, const double *points, size_t count) {
    double gap = 0;
    for (size_t i = 0; i < count; i++)
        gap = vxl_max(gap, vxl_gap_to(&own->rest, points + 3 * i));
    if (gap == 0 || !(gap <= own->reach))
        return gap == 0;
    for (size_t i = 0; i < count; i++)
        vxl_bounds_extend(&own->rest, points + 3 * i);
    own->reach = VXL_FAR_SIDES * vxl_longest_side(&own->rest);
    own->has_grown = true;
    return true;
}

static inline bool vxl_extend_over_box(vxl_stray_box *own, const vxl_affine *to_world,
                                       const vxl_bounds *box) {
    double corners[8][3];
    for (int k = 0; k < 8; k++) {
        double corner[3];
        for (int axis = 0; axis < 3; axis++)
            corner[axis] = k >> axis & 1 ? box->high[axis] : box->low[axis];
        vxl_transform(to_world, corner, corners[k]);
    }
    return vxl_extend_if_near(own, (const double *)corners, 8);
}

static inline bool vxl_are_few(double strays, double total) {
    return strays <= vxl_max(1, VXL_MOST_STRAYS * total) && 2 * strays < total;
}
