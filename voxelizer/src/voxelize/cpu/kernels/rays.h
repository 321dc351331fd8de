/* The rays that cross a cell along each axis, and where they hit a triangle. shaders/rays.glsl does the same.
 * Positions count in cells from the corner a, so that no result depends on the chunk. */
#pragma once

#include "voxelize/cpu/kernels/fragment.h"

enum { RAY_VECTORS = VXL_RAYS / LANES };

/* Finds how the barycentric weights of b and c change along the two axes after this one. False if the
 * triangle does not take the rays along it: its normal must have at least that part. */
KERNEL bool find_slopes(const vxl_triangle_records *triangle, uint32_t axis, float least_facing, float b[2],
                        float c[2]) {
    const vxl_triangle_shape *shape = triangle->shape;
    const uint32_t u = (axis + 1) % 3;
    const uint32_t v = (axis + 2) % 3;
    const int32_t ab[2] = {shape->b[u] - shape->a[u], shape->b[v] - shape->a[v]};
    const int32_t ac[2] = {shape->c[u] - shape->a[u], shape->c[v] - shape->a[v]};
    const int64_t area = (int64_t)ab[0] * ac[1] - (int64_t)ab[1] * ac[0];
    if (fabsf(triangle->plane->normal[axis]) < least_facing || area == 0)
        return false;
    const float scale = VXL_FIXED_ONE / (float)area;
    b[0] = (float)ac[1] * scale;
    b[1] = (float)-ac[0] * scale;
    c[0] = (float)-ab[1] * scale;
    c[1] = (float)ab[0] * scale;
    return true;
}

/* A value that is linear across the axis: its slopes, and what each ray adds to it at the cell's corner. Each
 * lane takes one ray. */
typedef struct across_axis {
    floats at_rays[RAY_VECTORS];
    float slopes[2];
} across_axis;

typedef struct axis_rays {
    across_axis b, c, depth; /* two barycentric weights, and the place along the axis */
    uint32_t axis;
    bool faces_up;
} axis_rays;

typedef struct triangle_rays {
    axis_rays along[3];       /* for each axis whose rays it takes */
    uint32_t count, squarest; /* of those; and the one that it faces most */
    int32_t chunk_from_a[3];  /* in fixed point */
    float area_per_hit;
} triangle_rays;

/* The rays lie on a slightly turned grid, so that no two share a row or a column. */
KERNEL void spread_over_rays(float constant, across_axis *value) {
    for (int k = 0; k < RAY_VECTORS; k++) {
        const ints number = lane_numbers() + k * LANES;
        const floats u = (as_floats((number & 3) * 4 + (number >> 2)) + 0.5F) / VXL_RAYS + VXL_RAY_SHIFT;
        const floats v =
            (as_floats((number >> 2) * 4 + 3 - (number & 3)) + 0.5F) / VXL_RAYS - VXL_RAY_SHIFT / 2;
        value->at_rays[k] = u * value->slopes[0] + v * value->slopes[1] + constant;
    }
}

KERNEL void set_up_rays(const vxl_target *target, const vxl_triangle_records *triangle, triangle_rays *rays) {
    const float *normal = triangle->plane->normal;
    float facing = 0;
    float most_facing = 0;
    rays->count = rays->squarest = 0;
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; axis++) {
        rays->chunk_from_a[axis] = target->corner[axis] * VXL_FIXED_ONE - triangle->shape->a[axis];
        axis_rays *along = &rays->along[rays->count];
        if (!find_slopes(triangle, axis, VXL_LEAST_FACING, along->b.slopes, along->c.slopes))
            continue;
        along->axis = axis;
        along->faces_up = normal[axis] > 0;
        const float per_normal = 1 / normal[axis];
        along->depth.slopes[0] = -normal[(axis + 1) % 3] * per_normal;
        along->depth.slopes[1] = -normal[(axis + 2) % 3] * per_normal;
        spread_over_rays(0, &along->b);
        spread_over_rays(0, &along->c);
        spread_over_rays(triangle->plane->offset * per_normal, &along->depth);
        rays->squarest = fabsf(normal[axis]) > most_facing ? rays->count : rays->squarest;
        most_facing = at_least(fabsf(normal[axis]), most_facing);
        facing += fabsf(normal[axis]);
        rays->count++;
    }
    rays->area_per_hit = 1 / (VXL_RAYS * at_least(facing, 0.5F));
}

/* A cell's corner. The first two are repeated, so that the two after any axis are those across it. */
typedef struct cell_corner {
    float at[5];
} cell_corner;

/* `cell` counts from the chunk's corner. */
KERNEL cell_corner corner_at(const triangle_rays *rays, const int32_t cell[3]) {
    cell_corner corner;
    for (int axis = 0; axis < 3; axis++)
        corner.at[axis] = (float)(cell[axis] * VXL_FIXED_ONE + rays->chunk_from_a[axis]) * FIXED_STEP;
    corner.at[3] = corner.at[0];
    corner.at[4] = corner.at[1];
    return corner;
}

KERNEL cell_corner corner_of_cell(const triangle_rays *rays, uint32_t place) {
    return corner_at(rays, (int32_t[]){(int32_t)(place & VXL_PLACE_MASK),
                                       (int32_t)(place >> VXL_PLACE_BITS & VXL_PLACE_MASK),
                                       (int32_t)(place >> 2 * VXL_PLACE_BITS & VXL_PLACE_MASK)});
}

/* The rays are spread over a square of this side, in cells. */
KERNEL floats at_rays(const across_axis *value, const float *across, float side, int k) {
    return value->at_rays[k] * side + (value->slopes[0] * across[0] + value->slopes[1] * across[1]);
}

KERNEL weights weights_of_rays(const axis_rays *along, const cell_corner *corner, float side, int k) {
    const float *across = corner->at + along->axis + 1;
    return (weights){at_rays(&along->b, across, side, k), at_rays(&along->c, across, side, k)};
}

KERNEL floats least_weight(weights at) {
    return lesser(lesser(at.b, at.c), 1 - at.b - at.c);
}

/* One vector of rays through a cell. */
typedef struct ray_hits {
    weights at;
    ints is_hit, is_in_cell;
    words depths; /* in the form of vxl_layered_cell's; 0 for a ray that misses */
} ray_hits;

KERNEL ray_hits hits_of(const axis_rays *along, const cell_corner *corner, int k) {
    ray_hits hits = {weights_of_rays(along, corner, 1, k)};
    const float *from_axis = corner->at + along->axis;
    const floats from_middle = at_rays(&along->depth, from_axis + 1, 1, k) - (from_axis[0] + 0.5F);
    hits.is_hit = (least_weight(hits.at) >= -VXL_EDGE_NOISE) & (magnitude(from_middle) <= 1.5F);
    hits.is_in_cell = magnitude(from_middle) <= 0.5F + 2 * FIXED_STEP;
    const words rising = (words)truncated(clamped(from_middle + 2, 0, 3.5F) * VXL_DEPTH_STEPS);
    const uint32_t lead = along->faces_up ? VXL_FRONT_LEAD : VXL_FRONT_LEAD << 16;
    hits.depths = (rising - (rising << 16) + ((VXL_FARTHEST << 16) + lead)) & (words)hits.is_hit;
    return hits;
}

KERNEL words load_words(const uint32_t *from) {
    words loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

/* Whether nothing hides each hit: from the cell's upper side in a lane's low half, and from its lower in the
 * high half. */
KERNEL ints is_seen(const ray_hits *hits, words nearest) {
    const shorts own = (shorts)hits->depths + (uint16_t)VXL_DEPTH_TIE;
    return (ints)(greater_shorts(own, (shorts)nearest) == own) & hits->is_hit;
}

/* Spreads a mask with a bit for each ray over the lanes of one vector. */
KERNEL ints lanes_of_bits(uint32_t bits, int k) {
    return (((words){0} + bits) >> (words)(lane_numbers() + k * LANES) & 1) != 0;
}
