/* How well each side of a triangle is seen from outside the model, and from the cells next to its own. Each
 * lane takes one view. shaders/exposure.glsl does the same. */
#pragma once

#include "voxelize/cpu/kernels/fragment.h"
#include "voxelize/visibility.h"

enum { VIEW_VECTORS = VXL_VIEWS / LANES, FRONT = 0, BACK = 1 };

typedef struct triangle_in_views {
    /* How much one more of a pixel's x, y or depth raises it over the triangle's plane, towards the viewer
     * who looks down the depth. */
    floats rise[3][VIEW_VECTORS];
    ints cosines[VIEW_VECTORS], faces_viewer[VIEW_VECTORS];
    float a[3], ab[3], ac[3]; /* in the visibility's coordinates */
    float below;              /* as in vxl_visibility */
} triangle_in_views;

KERNEL floats in_views(const float values[VXL_VIEWS], int k) {
    floats loaded;
    memcpy(&loaded, values + k * LANES, sizeof loaded);
    return loaded;
}

KERNEL floats dot_in_views(const float (*vectors)[VXL_VIEWS], int k, const float other[3]) {
    return in_views(vectors[0], k) * other[0] + in_views(vectors[1], k) * other[1] +
           in_views(vectors[2], k) * other[2];
}

KERNEL void set_up_views(const vxl_visibility *visibility, const vxl_triangle_records *triangle,
                         triangle_in_views *made) {
    const vxl_triangle_shape *shape = triangle->shape;
    const float *normal = triangle->plane->normal;
    /* Surface with alpha may be missing from the depth maps, which then show what lies behind it. */
    made->below = has_alpha(triangle) ? INFINITY : visibility->below;
    for (int axis = 0; axis < 3; axis++) {
        made->a[axis] = (float)((shape->a[axis] >> VXL_FIXED_BITS) + visibility->shift[axis]) +
                        (float)(shape->a[axis] & (VXL_FIXED_ONE - 1)) * FIXED_STEP;
        made->ab[axis] = (float)(shape->b[axis] - shape->a[axis]) * FIXED_STEP;
        made->ac[axis] = (float)(shape->c[axis] - shape->a[axis]) * FIXED_STEP;
    }
    for (int k = 0; k < VIEW_VECTORS; k++) {
        const floats cosine = dot_in_views(visibility->views.directions, k, normal);
        made->faces_viewer[k] = cosine > 0;
        made->cosines[k] = truncated(magnitude(cosine) * VXL_COSINE_STEPS);
        for (int row = 0; row < 3; row++) {
            const floats rise = dot_in_views(visibility->views.from_view[row], k, normal);
            made->rise[row][k] = choose(made->faces_viewer[k], rise, -rise);
        }
    }
}

typedef struct exposure {
    uint32_t sides[2];
    uint32_t uncovered_front; /* the front's, ignoring surface within VXL_COVER_HEIGHT of it */
} exposure;

/* Finds the exposures of the front and of the back, with one point of the triangle for each view. A
 * depth map's nearest pixel is compared with the triangle's plane, not with the point, so that a wall is told
 * from one just behind it however large the pixels are. */
KERNEL exposure exposure_of(const vxl_visibility *visibility, const triangle_in_views *triangle,
                            const weights points[VIEW_VECTORS]) {
    const int32_t side = (int32_t)visibility->side;
    ints sums = {0}; /* the front's in the low half of each lane, and the back's in the high half */
    ints uncovered = {0};
    for (int k = 0; k < VIEW_VECTORS; k++) {
        floats point[3];
        floats at[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] =
                triangle->a[axis] + (points[k].b * triangle->ab[axis] + points[k].c * triangle->ac[axis]);
        for (int row = 0; row < 3; row++) {
            const float(*factors)[VXL_VIEWS] = visibility->views.to_view[row];
            at[row] = in_views(factors[0], k) * point[0] + in_views(factors[1], k) * point[1] +
                      in_views(factors[2], k) * point[2] + in_views(factors[3], k);
        }
        const ints x = truncated(clamped(at[0], 0, (float)(side - 1)) + 0.5F);
        const ints y = truncated(clamped(at[1], 0, (float)(side - 1)) + 0.5F);
        const words pixel = gather(visibility->pixels, ((lane_numbers() + k * LANES) * side + y) * side + x);
        const floats beside =
            (as_floats(x) - at[0]) * triangle->rise[0][k] + (as_floats(y) - at[1]) * triangle->rise[1][k];
        const floats over = (as_floats((ints)(pixel & 0xFFFF)) - at[2]) * triangle->rise[2][k] + beside;
        const floats under =
            (at[2] - as_floats((ints)(VXL_FARTHEST - (pixel >> 16)))) * triangle->rise[2][k] - beside;
        const ints from_over = triangle->cosines[k] & (over < visibility->above) & (over > -triangle->below);
        const ints from_under =
            triangle->cosines[k] & (under < visibility->above) & (under > -triangle->below);
        const ints faces = triangle->faces_viewer[k];
        sums += ((from_over | from_under << 16) & faces) | ((from_under | from_over << 16) & ~faces);
        const floats over_front = choose(faces, over, under);
        uncovered += triangle->cosines[k] & (over_front < visibility->above + VXL_COVER_HEIGHT) &
                     (over_front > -triangle->below);
    }
    uint32_t both = 0;
    uint32_t uncovered_front = 0;
    for (int lane = 0; lane < LANES; lane++) {
        both += (uint32_t)sums[lane];
        uncovered_front += (uint32_t)uncovered[lane];
    }
    return (exposure){{both & 0xFFFF, both >> 16}, uncovered_front};
}

/* The underside of the ground is more exposed than its top, so any exposure of the front keeps the normal as
 * it is. */
KERNEL bool is_only_back_seen(const exposure *found) {
    return found->sides[FRONT] < VXL_SOME_EXPOSURE && found->sides[BACK] >= VXL_EXPOSURE_TO_REVERSE;
}

/* Whether the triangle is seen only from behind, at points that are spread all over it. */
KERNEL bool is_seen_from_behind(const vxl_visibility *visibility, const triangle_in_views *triangle) {
    weights points[VIEW_VECTORS];
    for (int k = 0; k < VIEW_VECTORS; k++) {
        const ints number = lane_numbers() + k * LANES;
        const floats b = (as_floats(number & 3) + 0.3F) / 4;
        const floats c = (as_floats(number >> 2) + 0.3F) / 4;
        points[k] = (weights){choose(b + c > 1, 1 - b, b), choose(b + c > 1, 1 - c, c)};
    }
    const exposure found = exposure_of(visibility, triangle, points);
    return is_only_back_seen(&found);
}

/* The weight of what is seen from the next cell along an axis: 1 if that is empty. A filled coarse cell does
 * not prove that it is not. */
KERNEL float openness_of(const vxl_target *target, uint32_t place, uint32_t axis, bool from_below) {
    const vxl_visibility *visibility = target->placement->visibility;
    if (!visibility)
        return 1;
    int32_t cell[3];
    unpack_place(place, cell);
    for (int i = 0; i < 3; i++)
        cell[i] = (target->corner[i] + cell[i] + visibility->shift[i]) >> visibility->coarse_levels;
    cell[axis] += from_below ? -1 : 1;
    const uint32_t bit = vxl_bit_of_coarse_cell(visibility, cell);
    if (bit == VXL_ABSENT || !vxl_is_coarse_cell_filled(visibility, bit))
        return 1;
    return visibility->coarse_levels > 0 ? VXL_WEIGHT_OF_UNLIKELY : 0;
}
