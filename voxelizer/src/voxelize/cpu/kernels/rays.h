/* The rays that cross a cell along each axis, and where they hit a triangle. Each lane takes one ray.
 * shaders/rays.glsl does the same. Positions count in cells from the corner a, so that no result depends on
 * the chunk. */
#pragma once

#include "voxelize/cpu/kernels/fragment.h"

enum { RAY_VECTORS = VXL_RAYS / LANES };

/* A value that is linear across the axis: its factors, and what each ray adds to it at the cell's corner. */
typedef struct across_axis {
    floats at_rays[RAY_VECTORS];
    float by_u, by_v;
} across_axis;

typedef struct triangle_rays {
    across_axis b[3], c[3], depth[3]; /* by axis: two barycentric weights, and the place along the axis */
    uint32_t axes;                    /* a bit for each whose rays it takes; the arrays have only those */
    uint32_t fronts;                  /* a bit for each along which its front looks up */
    int32_t chunk_from_a[3];          /* in fixed point */
    float area_per_hit;
} triangle_rays;

/* The rays lie on a slightly turned grid, so that no two share a row or a column. */
KERNEL void set_up_across(float by_u, float by_v, float constant, across_axis *made) {
    made->by_u = by_u;
    made->by_v = by_v;
    for (int k = 0; k < RAY_VECTORS; k++) {
        const ints number = lane_numbers() + k * LANES;
        const floats u = (as_floats((number & 3) * 4 + (number >> 2)) + 0.5F) / VXL_RAYS + VXL_RAY_SHIFT;
        const floats v =
            (as_floats((number >> 2) * 4 + 3 - (number & 3)) + 0.5F) / VXL_RAYS - VXL_RAY_SHIFT / 2;
        made->at_rays[k] = u * by_u + v * by_v + constant;
    }
}

/* Takes the axes for which the normal has at least that part. Without `has_depths`, `depth` stays unset. */
KERNEL void set_up_rays(const vxl_target *target, const vxl_triangle_records *triangle, float least_facing,
                        bool has_depths, triangle_rays *rays) {
    const vxl_triangle_shape *shape = triangle->shape;
    const float *normal = triangle->plane->normal;
    float facing = 0;
    rays->axes = rays->fronts = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int u = (axis + 1) % 3;
        const int v = (axis + 2) % 3;
        rays->chunk_from_a[axis] = target->corner[axis] * VXL_FIXED_ONE - shape->a[axis];
        rays->fronts |= (uint32_t)(normal[axis] > 0) << axis;
        const int32_t ab[2] = {shape->b[u] - shape->a[u], shape->b[v] - shape->a[v]};
        const int32_t ac[2] = {shape->c[u] - shape->a[u], shape->c[v] - shape->a[v]};
        const int64_t area = (int64_t)ab[0] * ac[1] - (int64_t)ab[1] * ac[0];
        if (fabsf(normal[axis]) < least_facing || area == 0)
            continue;
        rays->axes |= 1U << axis;
        facing += fabsf(normal[axis]);
        const float scale = VXL_FIXED_ONE / (float)area;
        set_up_across((float)ac[1] * scale, (float)-ac[0] * scale, 0, &rays->b[axis]);
        set_up_across((float)-ab[1] * scale, (float)ab[0] * scale, 0, &rays->c[axis]);
        if (has_depths) {
            const float per_normal = 1 / normal[axis];
            set_up_across(-normal[u] * per_normal, -normal[v] * per_normal,
                          triangle->plane->offset * per_normal, &rays->depth[axis]);
        }
    }
    rays->area_per_hit = has_depths ? 1 / (VXL_RAYS * at_least(facing, 0.5F)) : 0;
}

/* A cell's corner. The first two are repeated, so that the two after any axis are those across it. */
typedef struct cell_corner {
    float at[5];
} cell_corner;

KERNEL cell_corner corner_of_cell(const triangle_rays *rays, uint32_t place) {
    cell_corner corner;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t fixed = (int32_t)(place >> axis * VXL_PLACE_BITS & VXL_PLACE_MASK) * VXL_FIXED_ONE;
        corner.at[axis] = (float)(fixed + rays->chunk_from_a[axis]) * FIXED_STEP;
    }
    corner.at[3] = corner.at[0];
    corner.at[4] = corner.at[1];
    return corner;
}

KERNEL floats at_rays(const across_axis *value, const cell_corner *corner, uint32_t axis, int k) {
    return value->at_rays[k] + (value->by_u * corner->at[axis + 1] + value->by_v * corner->at[axis + 2]);
}

KERNEL weights weights_of_rays(const triangle_rays *rays, const cell_corner *corner, uint32_t axis, int k) {
    return (weights){at_rays(&rays->b[axis], corner, axis, k), at_rays(&rays->c[axis], corner, axis, k)};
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

KERNEL ray_hits hits_of(const triangle_rays *rays, const cell_corner *corner, uint32_t axis, int k) {
    ray_hits hits = {weights_of_rays(rays, corner, axis, k)};
    const floats from_middle = at_rays(&rays->depth[axis], corner, axis, k) - (corner->at[axis] + 0.5F);
    hits.is_hit = (least_weight(hits.at) >= -VXL_EDGE_NOISE) & (magnitude(from_middle) <= 1.5F);
    hits.is_in_cell = magnitude(from_middle) <= 0.5F + 2 * FIXED_STEP;
    const words rising = (words)truncated(clamped(from_middle + 2, 0, 3.5F) * VXL_DEPTH_STEPS);
    const uint32_t lead = rays->fronts >> axis & 1 ? VXL_FRONT_LEAD : VXL_FRONT_LEAD << 16;
    hits.depths = ((rising | (VXL_FARTHEST - rising) << 16) + lead) & (words)hits.is_hit;
    return hits;
}

/* The depths that hide a ray's hits on one side of the cell each: the greater of each half. */
KERNEL words nearer(words a, words b) {
    const shorts is_a = (shorts)((shorts)a > (shorts)b);
    return (words)(((shorts)a & is_a) | ((shorts)b & ~is_a));
}

KERNEL words load_words(const uint32_t *from) {
    words loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

/* Whether nothing hides each hit from the cell's upper side, or from its lower. */
KERNEL ints is_seen(const ray_hits *hits, words nearest, bool from_below) {
    const uint32_t shift = from_below ? 16 : 0;
    return hits->is_hit & ((ints)(hits->depths >> shift & 0xFFFF) + (int32_t)VXL_DEPTH_TIE >=
                           (ints)(nearest >> shift & 0xFFFF));
}

/* Spreads a mask with a bit for each ray over the lanes of one vector. */
KERNEL ints lanes_of_bits(uint32_t bits, int k) {
    return (((words){0} + bits) >> (words)(lane_numbers() + k * LANES) & 1) != 0;
}
