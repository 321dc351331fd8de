/* Snapping to fixed point, and the short way there that nearly all triangles take. */
#pragma once

#include "pipeline/cursor.h"

#include <string.h>

/* Geometry is cut this far outside the largest grid, which bounds the integers. The cut does not depend on
 * the region, so regions agree along their seams. */
enum { VXL_GUARD_LOW = -32000, VXL_GUARD_HIGH = VXL_MAX_SIDE - VXL_GUARD_LOW };

/* x, y, z and a spare. */
typedef int32_t vxl_fixed_point __attribute__((vector_size(4 * sizeof(int32_t))));

/* Halves round down, as the grid's size does. The offset makes truncation a floor. The point must be within
 * the guard band, or the result is merely some point outside it. */
static inline vxl_fixed_point vxl_snapped(const vxl_wide_point *cell) {
    typedef int32_t whole_pair __attribute__((vector_size(2 * sizeof(int32_t))));
    typedef uint32_t wrapping __attribute__((vector_size(sizeof(vxl_fixed_point))));
    enum { OFFSET = 1 << 26 };
    const whole_pair xy = __builtin_convertvector(OFFSET + 0.5 - cell->xy * VXL_FIXED_ONE, whole_pair);
    const whole_pair z = __builtin_convertvector(OFFSET + 0.5 - cell->z * VXL_FIXED_ONE, whole_pair);
    return (vxl_fixed_point)(OFFSET - (wrapping)(vxl_fixed_point){xy[0], xy[1], z[0], z[1]});
}

static inline bool vxl_on_any_axis(vxl_fixed_point condition) {
    const vxl_fixed_point on_axes = condition & (vxl_fixed_point){-1, -1, -1};
    uint64_t halves[2];
    memcpy(halves, &on_axes, sizeof halves);
    return (halves[0] | halves[1]) != 0;
}

/* Snaps the cursor's face without passing it. False if the result does not hold, since the face may have no
 * area, may need cutting to the guard band, or lies in a cell boundary. */
static inline bool vxl_snap_ordinary(const vxl_cursor *cursor, vxl_fixed_point fixed[3]) {
    vxl_wide_point corners[3];
    vxl_cursor_corners(cursor, corners);
    vxl_fixed_point is_special = {0};
    for (int k = 0; k < 3; k++) {
        fixed[k] = vxl_snapped(&corners[k]);
        is_special |=
            (fixed[k] <= VXL_GUARD_LOW * VXL_FIXED_ONE) | (fixed[k] >= VXL_GUARD_HIGH * VXL_FIXED_ONE);
    }
    is_special |= ((fixed[0] & (VXL_FIXED_ONE - 1)) | (fixed[0] ^ fixed[1]) | (fixed[0] ^ fixed[2])) == 0;
    return !cursor->may_flatten && !vxl_on_any_axis(is_special);
}
