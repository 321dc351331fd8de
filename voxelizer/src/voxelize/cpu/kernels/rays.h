/* The rays that cross a cell along each axis, and where they hit a triangle. shaders/rays.glsl does the same.
 * Positions count in cells from the corner a, so that no result depends on the chunk. */
#pragma once

#include "voxelize/cpu/kernels/fragment.h"
#include "voxelize/cpu/kernels/queue.h"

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
    uint32_t depth_bias; /* makes the high half count down, and gives the front its lead */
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
        along->depth_bias = (VXL_FARTHEST << 16) + (along->faces_up ? VXL_FRONT_LEAD : VXL_FRONT_LEAD << 16);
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

/* The places of cells' corners along one axis. `counts` are in cells from the chunk's corner. */
KERNEL floats corners_along(const int32_t chunk_from_a[3], uint32_t axis, ints counts) {
    return as_floats(counts * VXL_FIXED_ONE + chunk_from_a[axis]) * FIXED_STEP;
}

KERNEL floats corners_of_places(const int32_t chunk_from_a[3], uint32_t axis, words places) {
    return corners_along(chunk_from_a, axis, (ints)(places >> axis * VXL_PLACE_BITS & VXL_PLACE_MASK));
}

KERNEL floats at_corners(const float slopes[2], floats u, floats v) {
    return slopes[0] * u + slopes[1] * v;
}

/* The barycentric weights at the hits of the rays through a square of this side, in cells. `corner` is its
 * first cell. */
KERNEL weights weights_of_rays(const triangle_rays *rays, const axis_rays *along, const int32_t corner[3],
                               float side, int k) {
    const uint32_t axes[2] = {(along->axis + 1) % 3, (along->axis + 2) % 3};
    const floats u = corners_along(rays->chunk_from_a, axes[0], corner[axes[0]] + (ints){0});
    const floats v = corners_along(rays->chunk_from_a, axes[1], corner[axes[1]] + (ints){0});
    return (weights){along->b.at_rays[k] * side + at_corners(along->b.slopes, u, v),
                     along->c.at_rays[k] * side + at_corners(along->c.slopes, u, v)};
}

/* An axis's three values at the corner of each cell in a queue, and the place of the cell's middle along it.
 */
typedef struct queued_corners {
    union {
        floats vectors[QUEUE_VECTORS];
        float at[QUEUE_VECTORS * LANES];
    } b, c, depth, middle;
} queued_corners;

KERNEL void find_corners(const triangle_rays *rays, const axis_rays *along, const queued_words *places,
                         size_t vectors, queued_corners *restrict corners) {
    for (size_t k = 0; k < vectors; k++) {
        const floats u = corners_of_places(rays->chunk_from_a, (along->axis + 1) % 3, places->vectors[k]);
        const floats v = corners_of_places(rays->chunk_from_a, (along->axis + 2) % 3, places->vectors[k]);
        corners->b.vectors[k] = at_corners(along->b.slopes, u, v);
        corners->c.vectors[k] = at_corners(along->c.slopes, u, v);
        corners->depth.vectors[k] = at_corners(along->depth.slopes, u, v);
        corners->middle.vectors[k] =
            corners_of_places(rays->chunk_from_a, along->axis, places->vectors[k]) + 0.5F;
    }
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

KERNEL ray_hits hits_of(const axis_rays *along, const queued_corners *corners, size_t cell, int k) {
    ray_hits hits = {{along->b.at_rays[k] + corners->b.at[cell], along->c.at_rays[k] + corners->c.at[cell]}};
    const floats from_middle = along->depth.at_rays[k] + corners->depth.at[cell] - corners->middle.at[cell];
    hits.is_hit = (least_weight(hits.at) >= -VXL_EDGE_NOISE) & (magnitude(from_middle) <= 1.5F);
    hits.is_in_cell = magnitude(from_middle) <= 0.5F + 2 * FIXED_STEP;
    const words rising = (words)(from_middle + VXL_DEPTH_OFFSET) & 0xFFFF;
    hits.depths = (rising + along->depth_bias - (rising << 16)) & (words)hits.is_hit;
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
