/* Flat convex polygons in cell space, and cutting them with planes. */
#pragma once

#include "base/vector.h"

#include <string.h>

enum { VXL_CONVEX_CORNERS = 24 };

typedef struct vxl_convex {
    int count;
    double corners[VXL_CONVEX_CORNERS][3];
} vxl_convex;

/* Adds a corner if there is room. A cut adds one, unless rounding has left the polygon slightly concave. */
static inline void vxl_add_corner(vxl_convex *polygon, const double corner[3]) {
    if (polygon->count < VXL_CONVEX_CORNERS)
        memcpy(polygon->corners[polygon->count++], corner, sizeof polygon->corners[0]);
}

/* The point between `a` and `b` at which a linear function with these values at them is zero. */
static inline void vxl_zero_between(const double a[3], const double b[3], double at_a, double at_b,
                                    double zero[3]) {
    const double share = at_a / (at_a - at_b);
    for (int axis = 0; axis < 3; axis++)
        zero[axis] = a[axis] + share * (b[axis] - a[axis]);
}

/* Gives the parts below and above a plane, from each corner's height above it. A part that has no corner off
 * the plane is empty, but a polygon that lies in the plane is above it. */
static inline void vxl_split_convex(const vxl_convex *whole, const double *heights, vxl_convex *below,
                                    vxl_convex *above) {
    bool reaches_below = false;
    bool reaches_above = false;
    below->count = above->count = 0;
    for (int k = 0, before = whole->count - 1; k < whole->count; before = k++) {
        if (heights[before] * heights[k] < 0) {
            double crossing[3];
            vxl_zero_between(whole->corners[before], whole->corners[k], heights[before], heights[k],
                             crossing);
            vxl_add_corner(below, crossing);
            vxl_add_corner(above, crossing);
        }
        if (heights[k] <= 0)
            vxl_add_corner(below, whole->corners[k]);
        if (heights[k] >= 0)
            vxl_add_corner(above, whole->corners[k]);
        reaches_below |= heights[k] < 0;
        reaches_above |= heights[k] > 0;
    }
    below->count = reaches_below ? below->count : 0;
    above->count = reaches_above || !reaches_below ? above->count : 0;
}

static inline void vxl_split_across(const vxl_convex *whole, int axis, double at, vxl_convex *below,
                                    vxl_convex *above) {
    double heights[VXL_CONVEX_CORNERS];
    for (int k = 0; k < whole->count; k++)
        heights[k] = whole->corners[k][axis] - at;
    vxl_split_convex(whole, heights, below, above);
}

/* The least and the greatest coordinate along an axis. */
static inline void vxl_span_of_convex(const vxl_convex *polygon, int axis, double *low, double *high) {
    *low = HUGE_VAL;
    *high = -HUGE_VAL;
    for (int k = 0; k < polygon->count; k++) {
        *low = vxl_min(*low, polygon->corners[k][axis]);
        *high = vxl_max(*high, polygon->corners[k][axis]);
    }
}
