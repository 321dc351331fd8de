/* How well each side of a triangle is seen from outside the model, and from the cells next to its own. Each
 * lane takes one view. shaders/exposure.glsl does the same. */
#pragma once

#include "voxelize/cpu/kernels/fragment.h"
#include "voxelize/visibility.h"

enum { VIEW_VECTORS = VXL_VIEWS / LANES, FRONT = 0, BACK = 1 };

typedef struct triangle_in_views {
    /* How much one more of a pixel's x, y or depth raises it over the triangle's plane, towards the viewer who
     * looks down the depth. */
    floats rise[3][VIEW_VECTORS];
    ints cosines[VIEW_VECTORS], faces_viewer[VIEW_VECTORS];
    float a[3], ab[3], ac[3]; /* in the visibility's coordinates */
    const vxl_triangle_plane *plane;
} triangle_in_views;

KERNEL floats dot_in_views(const float (*vectors)[VXL_VIEWS], int k, const float other[3]) {
    floats parts[3];
    for (int axis = 0; axis < 3; axis++)
        memcpy(&parts[axis], &vectors[axis][k * LANES], sizeof *parts);
    return dot(parts, other);
}

KERNEL void set_up_views(const vxl_visibility *visibility, const vxl_triangle_records *triangle, triangle_in_views *made) {
    const vxl_triangle_shape *shape = triangle->shape;
    const float *normal = triangle->plane->normal;
    made->plane = triangle->plane;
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

/* Adds the exposures of the front and of the back, at the point with the barycentric weights b and c. A
 * depth map's nearest pixel is compared with the triangle's plane, not with the point, so that a wall is told
 * from one just behind it however large the pixels are. */
KERNEL void add_exposure(const vxl_visibility *visibility, const triangle_in_views *triangle, float b, float c,
                         uint32_t exposure[2]) {
    float point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = triangle->a[axis] + (b * triangle->ab[axis] + c * triangle->ac[axis]);
    const int32_t side = (int32_t)visibility->side;
    ints sums = {0}; /* the front's in the low half of each lane, and the back's in the high half */
    for (int k = 0; k < VIEW_VECTORS; k++) {
        floats at[3];
        for (int row = 0; row < 3; row++) {
            memcpy(&at[row], &visibility->views.to_view[row][3][k * LANES], sizeof *at);
            at[row] += dot_in_views(visibility->views.to_view[row], k, point);
        }
        const ints x = truncated(clamped(at[0], 0, (float)(side - 1)) + 0.5F);
        const ints y = truncated(clamped(at[1], 0, (float)(side - 1)) + 0.5F);
        const words pixel = gather(visibility->pixels, ((lane_numbers() + k * LANES) * side + y) * side + x);
        const floats beside = (as_floats(x) - at[0]) * triangle->rise[0][k] + (as_floats(y) - at[1]) * triangle->rise[1][k];
        const floats over = (as_floats((ints)(pixel & 0xFFFF)) - at[2]) * triangle->rise[2][k] + beside;
        const floats under = (at[2] - as_floats((ints)(VXL_FARTHEST - (pixel >> 16)))) * triangle->rise[2][k] - beside;
        const ints has_surface = pixel != 0;
        const ints from_over = triangle->cosines[k] & has_surface & (over < visibility->above) & (over > -visibility->below);
        const ints from_under = triangle->cosines[k] & has_surface & (under < visibility->above) & (under > -visibility->below);
        const ints faces = triangle->faces_viewer[k];
        sums += ((from_over | from_under << 16) & faces) | ((from_under | from_over << 16) & ~faces);
    }
    uint32_t both = 0;
    for (int lane = 0; lane < LANES; lane++)
        both += (uint32_t)sums[lane];
    exposure[FRONT] += both & 0xFFFF;
    exposure[BACK] += both >> 16;
}

/* Whether the triangle is seen mostly from behind. */
KERNEL bool is_seen_from_behind(const vxl_visibility *visibility, const triangle_in_views *triangle) {
    static const float points[4][2] = {{1.0F / 3, 1.0F / 3}, {1.0F / 6, 1.0F / 6}, {2.0F / 3, 1.0F / 6}, {1.0F / 6, 2.0F / 3}};
    const bool is_long = scalar_dot(triangle->ab, triangle->ab) > VXL_LONG_TRIANGLE * VXL_LONG_TRIANGLE;
    uint32_t exposure[2] = {0};
    for (int i = 0; i < (is_long ? 4 : 1); i++)
        add_exposure(visibility, triangle, points[i][0], points[i][1], exposure);
    return exposure[BACK] > 2 * exposure[FRONT] + VXL_EXPOSURE_TO_REVERSE;
}

/* The weight of what is seen from the next cell along an axis: 1 if that is empty. A filled coarse cell does
 * not prove that it is not. */
KERNEL float openness_of(const vxl_target *target, uint32_t place, uint32_t axis, bool from_below) {
    const vxl_visibility *visibility = target->placement->visibility;
    if (!visibility)
        return 1;
    int32_t cell[3];
    for (int i = 0; i < 3; i++)
        cell[i] = (target->corner[i] + (int32_t)(place >> i * VXL_PLACE_BITS & VXL_PLACE_MASK) + visibility->shift[i]) >>
                  visibility->coarse_levels;
    cell[axis] += from_below ? -1 : 1;
    const uint32_t bit = vxl_bit_of_coarse_cell(visibility, cell);
    if (bit == VXL_ABSENT || !vxl_is_coarse_cell_filled(visibility, bit))
        return 1;
    return visibility->coarse_levels > 0 ? VXL_WEIGHT_OF_UNLIKELY : 0;
}
