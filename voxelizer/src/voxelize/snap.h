/* Snaps vertices to fixed point, with a fast path for the ordinary triangles, which are nearly all. */
#pragma once

#include "voxelize/triangle_cursor.h"

#include <string.h>

_Static_assert(VXL_GUARD_HIGH == VXL_MAX_SIDE - VXL_GUARD_LOW, "the guard band surrounds the largest grid");

/* The lanes are x, y, z and an unused one. */
typedef int32_t vxl_fixed_point __attribute__((vector_size(4 * sizeof(int32_t))));
typedef uint32_t vxl_wrapping_point __attribute__((vector_size(sizeof(vxl_fixed_point))));

/* Rounds a point to fixed point. Halves round down, as the grid's size does, and the offset makes truncation
 * a floor. A point outside the guard band gives some other point outside it. */
static inline vxl_fixed_point vxl_snapped(const vxl_wide_point *cell) {
    typedef int32_t whole_pair __attribute__((vector_size(2 * sizeof(int32_t))));
    const whole_pair xy =
        __builtin_convertvector(VXL_SNAP_OFFSET + 0.5 - cell->xy * VXL_FIXED_ONE, whole_pair);
    const whole_pair z = __builtin_convertvector(VXL_SNAP_OFFSET + 0.5 - cell->z * VXL_FIXED_ONE, whole_pair);
    return (vxl_fixed_point)(VXL_SNAP_OFFSET -
                             (vxl_wrapping_point)(vxl_fixed_point){xy[0], xy[1], z[0], z[1]});
}

/* Whether x, y or z is negative, as the lane of a true comparison is. */
static inline bool vxl_on_any_axis(vxl_fixed_point condition) {
#if defined(__SSE2__)
    typedef float singles __attribute__((vector_size(sizeof condition)));
    return __builtin_ia32_movmskps((singles)condition) & 7;
#else
    const vxl_fixed_point on_axes = (condition >> 31) & (vxl_fixed_point){-1, -1, -1};
    uint64_t halves[2];
    memcpy(halves, &on_axes, sizeof halves);
    return (halves[0] | halves[1]) != 0;
#endif
}

/* Transforms a vertex by a cursor's `columns`, and snaps it. */
static inline vxl_fixed_point vxl_snapped_vertex(const vxl_wide_point columns[4], const float *vertex) {
#if defined(__AVX__)
    typedef double whole_point
        __attribute__((vector_size(sizeof(vxl_wide_point)), aligned(sizeof(vxl_pair)), may_alias));
    const whole_point *whole = (const whole_point *)columns;
    const whole_point cell =
        whole[0] * (double)vertex[0] + whole[1] * (double)vertex[1] + whole[2] * (double)vertex[2] + whole[3];
    return (vxl_fixed_point)(VXL_SNAP_OFFSET -
                             (vxl_wrapping_point) __builtin_convertvector(
                                 VXL_SNAP_OFFSET + 0.5 - cell * VXL_FIXED_ONE, vxl_fixed_point));
#else
    const vxl_wide_point cell = vxl_placed_vertex(columns, vertex);
    return vxl_snapped(&cell);
#endif
}

/* Whether a face may need clipping to the guard band, or lies in a cell boundary. */
static inline bool vxl_is_special(const vxl_fixed_point fixed[3]) {
    const uint32_t low = (uint32_t)(VXL_GUARD_LOW * VXL_FIXED_ONE + 1);
    const uint32_t high = VXL_GUARD_HIGH * VXL_FIXED_ONE - 1;
    vxl_fixed_point is_special =
        ((fixed[0] & (VXL_FIXED_ONE - 1)) | (fixed[0] ^ fixed[1]) | (fixed[0] ^ fixed[2])) == 0;
    for (int k = 0; k < 3; k++)
        is_special |=
            (vxl_fixed_point)(((vxl_wrapping_point)fixed[k] - low) | (high - (vxl_wrapping_point)fixed[k]));
    return vxl_on_any_axis(is_special);
}

/* Snaps faces from the cursor's span until one is special or may have no area, and returns how many. A face's
 * three points are laid out as a vxl_triangle_shape whose floats are 0. */
typedef size_t (*vxl_snap_fn)(vxl_triangle_cursor *cursor, size_t room, void *points);

/* The vxl_snap_fn. It is inline, so that it is compiled for each instruction set. */
static inline size_t vxl_snap_ordinary(vxl_triangle_cursor *cursor, size_t room, void *points) {
    enum { FACES_AHEAD = 12 };
    vxl_wide_point columns[4];
    memcpy(columns, cursor->columns, sizeof columns);
    const vxl_face *faces = cursor->faces + cursor->face;
    const float *vertices = cursor->vertices;
    const size_t stride = cursor->mesh->stride;
    const size_t left = cursor->may_flatten ? 0 : cursor->end_face - cursor->face;
    size_t count = 0;
    for (const size_t most = vxl_min_size(left, room); count < most; count++) {
        vxl_fixed_point fixed[3];
        for (int k = 0; k < 3 && count + FACES_AHEAD < left; k++)
            __builtin_prefetch(vertices + faces[count + FACES_AHEAD].corners[k] * stride);
        for (int k = 0; k < 3; k++)
            fixed[k] = vxl_snapped_vertex(columns, vertices + faces[count].corners[k] * stride);
        if (vxl_is_special(fixed))
            break;
        for (size_t k = 0; k < 3; k++)
            memcpy((char *)points + (3 * count + k) * sizeof *fixed, &fixed[k], sizeof *fixed);
    }
    cursor->face += (uint32_t)count;
    return count;
}
