/* Estimates the area and the middle of a fragment, which is the part of a triangle in one cell.
 * shaders/fragment.glsl explains the method and the frame. Positions count in cells from the corner a, so
 * that no result depends on the chunk. */
#pragma once

#include "voxelize/cpu/kernels/kernels.h"

#define FIXED_STEP (1.0F / VXL_FIXED_ONE)

typedef struct triangle_frame {
    int32_t chunk_from_a[3]; /* in fixed point */
    float low[3], high[3];
    float normal[3];
    float to_along[3], to_up[3];
    float apex, per_rise, per_fall; /* the last two are 1 over the base's share before and after the apex */
    float spine_start[3], spine_per_cell[3];
    float area, base, height;
    float sideways_share; /* see shaders/fragment.glsl */
} triangle_frame;

KERNEL float at_least(float value, float floor) {
    return value > floor ? value : floor;
}

KERNEL float scalar_dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

KERNEL void unpack_place(uint32_t place, int32_t cell[3]) {
    for (int axis = 0; axis < 3; axis++)
        cell[axis] = (int32_t)(place >> axis * VXL_PLACE_BITS & VXL_PLACE_MASK);
}

KERNEL bool is_in_one_cell(const vxl_triangle_shape *shape) {
    int32_t differing = 0;
    for (int axis = 0; axis < 3; axis++)
        differing |= vxl_min_int(shape->a[axis], vxl_min_int(shape->b[axis], shape->c[axis])) ^
                     (vxl_max_int(shape->a[axis], vxl_max_int(shape->b[axis], shape->c[axis])) - 1);
    return differing >> VXL_FIXED_BITS == 0;
}

KERNEL void set_up_frame(const vxl_target *target, const vxl_triangle_shape *shape, triangle_frame *frame) {
    int32_t ab[3];
    int32_t ac[3];
    float base[3];
    float side[3];
    for (int axis = 0; axis < 3; axis++) {
        ab[axis] = shape->b[axis] - shape->a[axis];
        ac[axis] = shape->c[axis] - shape->a[axis];
        base[axis] = (float)ab[axis] * FIXED_STEP;
        side[axis] = (float)ac[axis] * FIXED_STEP;
        const float padding = (ab[axis] | ac[axis]) == 0 ? 0.5F : 0;
        frame->low[axis] = ((float)vxl_min_int(0, vxl_min_int(ab[axis], ac[axis])) - padding) * FIXED_STEP;
        frame->high[axis] = ((float)vxl_max_int(0, vxl_max_int(ab[axis], ac[axis])) + padding) * FIXED_STEP;
        frame->chunk_from_a[axis] = target->corner[axis] * VXL_FIXED_ONE - shape->a[axis];
    }
    float normal[3];
    for (int axis = 0; axis < 3; axis++) {
        const int u = (axis + 1) % 3;
        const int v = (axis + 2) % 3;
        normal[axis] = (float)((int64_t)ab[u] * ac[v] - (int64_t)ab[v] * ac[u]) * (FIXED_STEP * FIXED_STEP);
    }
    const float base_squared = at_least(scalar_dot(base, base), 1e-12F);
    const float per_base_squared = 1 / base_squared;
    const float per_normal_squared = 1 / at_least(scalar_dot(normal, normal), 1e-20F);
    const float per_normal = sqrtf(per_normal_squared);
    frame->area = shape->area;
    frame->base = sqrtf(base_squared);
    frame->height = sqrtf(scalar_dot(normal, normal) * per_base_squared);
    frame->apex = 1 - at_least(1 - at_least(scalar_dot(side, base) * per_base_squared, 0), 0);
    frame->per_rise = 1 / at_least(frame->apex, 1e-9F);
    frame->per_fall = 1 / at_least(1 - frame->apex, 1e-9F);
    for (int axis = 0; axis < 3; axis++) {
        const int u = (axis + 1) % 3;
        const int v = (axis + 2) % 3;
        frame->normal[axis] = normal[axis] * per_normal;
        frame->to_along[axis] = base[axis] * per_base_squared;
        frame->to_up[axis] = (normal[u] * base[v] - normal[v] * base[u]) * per_normal_squared;
    }
    const float longest = at_least(fabsf(base[0]), at_least(fabsf(base[1]), fabsf(base[2])));
    const float alignment =
        at_least(longest * per_base_squared * frame->base - VXL_DIAGONAL, 0) * (1 / (1 - VXL_DIAGONAL));
    frame->sideways_share = 1 - at_least(1 - frame->height * frame->height, 0) * alignment;
    for (int axis = 0; axis < 3 && frame->height < VXL_THIN_HEIGHT; axis++) {
        frame->spine_start[axis] = (side[axis] - frame->apex * base[axis]) / 3;
        frame->spine_per_cell[axis] = ab[axis] == 0 ? 1e9F : 1 / base[axis];
    }
}

/* A cell, and the part of it that is within the triangle's bounds. */
typedef struct cells {
    floats corner[3], low[3], high[3];
} cells;

KERNEL cells cells_at(const triangle_frame *frame, words places) {
    cells found;
    for (int axis = 0; axis < 3; axis++) {
        const ints fixed = (ints)(places >> axis * VXL_PLACE_BITS & VXL_PLACE_MASK) << VXL_FIXED_BITS;
        found.corner[axis] = as_floats(fixed + frame->chunk_from_a[axis]) * FIXED_STEP;
        found.low[axis] = greater(found.corner[axis], every(frame->low[axis]));
        found.high[axis] = lesser(found.corner[axis] + 1, every(frame->high[axis]));
    }
    return found;
}

KERNEL floats share_before(const triangle_frame *frame, floats along) {
    along = clamped(along, 0, 1);
    return choose(along < frame->apex, along * along * frame->per_rise,
                  1 - (1 - along) * (1 - along) * frame->per_fall);
}

KERNEL floats area_between(const triangle_frame *frame, floats from, floats to) {
    return frame->area * greater(share_before(frame, to) - share_before(frame, from), every(0));
}

KERNEL floats thin_area(const triangle_frame *frame, const cells *cell) {
    floats enters = every(-INFINITY);
    floats leaves = every(INFINITY);
    for (int axis = 0; axis < 3; axis++) {
        const floats one_side = (cell->corner[axis] - frame->spine_start[axis]) * frame->spine_per_cell[axis];
        const floats other_side = one_side + frame->spine_per_cell[axis];
        enters = greater(enters, lesser(one_side, other_side));
        leaves = lesser(leaves, greater(one_side, other_side));
    }
    return area_between(frame, enters, leaves);
}

/* How much a value with this gradient varies over boxes whose sides have these squares. */
KERNEL floats spread_over(const floats squares[3], const float gradient[3]) {
    const float squared[3] = {gradient[0] * gradient[0], gradient[1] * gradient[1],
                              gradient[2] * gradient[2]};
    return root(greater(dot(squares, squared), every(1e-20F)));
}

/* The area of the section that the triangle's plane cuts through a box. */
KERNEL floats section_of(const triangle_frame *frame, const floats centre[3], const floats sides[3]) {
    const floats depths[3] = {fabsf(frame->normal[0]) * sides[0], fabsf(frame->normal[1]) * sides[1],
                              fabsf(frame->normal[2]) * sides[2]};
    const floats depth = depths[0] + depths[1] + depths[2];
    const floats deepest = greater(greater(depths[0], depths[1]), greater(depths[2], every(1e-9F)));
    const floats slope = greater(depth - deepest, every(1e-9F));
    const floats rise =
        lesser(greater(0.5F * depth - magnitude(dot(centre, frame->normal)), every(0)), slope);
    return sides[0] * sides[1] * sides[2] * rise / (slope * deepest);
}

KERNEL floats broad_area(const triangle_frame *frame, const cells *cell) {
    floats centre[3];
    floats sides[3];
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = 0.5F * (cell->low[axis] + cell->high[axis]);
        sides[axis] = greater(cell->high[axis] - cell->low[axis], every(FIXED_STEP));
    }
    const floats section = section_of(frame, centre, sides);
    const floats along = dot(centre, frame->to_along);
    const floats up = dot(centre, frame->to_up);
    const floats b = along - frame->apex * up;
    const floats shares[3] = {up, b, 1 - b - up};
    /* The base is the longest edge, so no corner's share changes faster than that of c. */
    const ints is_well_inside = lesser(up, lesser(b, shares[2])) * frame->height > 0.5F;
    if (in_all_lanes(is_well_inside))
        return section;

    const floats squares[3] = {sides[0] * sides[0], sides[1] * sides[1], sides[2] * sides[2]};
    float gradients[3][3];
    for (int axis = 0; axis < 3; axis++) {
        gradients[0][axis] = frame->to_up[axis];
        gradients[1][axis] = frame->to_along[axis] - frame->apex * frame->to_up[axis];
        gradients[2][axis] = gradients[1][axis] + frame->to_up[axis];
    }
    floats covered = section;
    floats whole = every(1);
    for (int edge = 0; edge < 3; edge++) {
        const floats spread = spread_over(squares, gradients[edge]);
        covered *= lesser(greater(0.5F * spread + shares[edge], every(0)), spread);
        whole *= spread;
    }
    const floats reach = 0.5F * spread_over(squares, frame->to_along);
    return choose(is_well_inside, section,
                  lesser(covered / whole, area_between(frame, along - reach, along + reach)));
}

KERNEL floats area_in(const triangle_frame *frame, const cells *cell) {
    return frame->height < VXL_THIN_HEIGHT ? thin_area(frame, cell) : broad_area(frame, cell);
}

/* A point of the triangle, as shares of its base and of its height. */
typedef struct frame_point {
    floats along, up;
} frame_point;

/* The barycentric weights of the corners b and c. */
typedef struct weights {
    floats b, c;
} weights;

KERNEL frame_point nearest_point(const triangle_frame *frame, const floats point[3]) {
    const floats along = clamped(dot(point, frame->to_along), 0, 1);
    const floats roof = lesser(greater(along, every(1e-9F)) * frame->per_rise,
                               greater(1 - along, every(1e-9F)) * frame->per_fall);
    return (frame_point){along, lesser(greater(dot(point, frame->to_up), every(0)), roof)};
}

KERNEL weights weights_at(const triangle_frame *frame, frame_point place) {
    return (weights){place.along - frame->apex * place.up, place.up};
}

KERNEL weights within_triangle(weights at) {
    const floats b = clamped(at.b, 0, 1);
    return (weights){b, lesser(greater(at.c, every(0)), 1 - b)};
}

KERNEL floats interpolated(weights at, float a, float b, float c) {
    return a + at.b * (b - a) + at.c * (c - a);
}

/* A point of the triangle near the middle of its fragment in the cell. */
KERNEL frame_point fragment_middle(const triangle_frame *frame, const cells *cell) {
    floats centre[3];
    for (int axis = 0; axis < 3; axis++)
        centre[axis] = 0.5F * (cell->low[axis] + cell->high[axis]);
    return nearest_point(frame, centre);
}

/* The width, from 0 to 1, of a texture footprint around that point that stays in the cell. */
KERNEL floats width_at(const triangle_frame *frame, const cells *cell, frame_point place) {
    const floats middle[3] = {cell->corner[0] + 0.5F, cell->corner[1] + 0.5F, cell->corner[2] + 0.5F};
    const floats along = (place.along - dot(middle, frame->to_along)) * frame->base;
    const floats up = (place.up - dot(middle, frame->to_up)) * (frame->height * frame->sideways_share);
    return greater(1 - 2 * root(along * along + up * up), every(0.01F));
}
