/* Samples a triangle's alpha within a cell, at the same points as shaders/alpha_test.glsl. */
#pragma once

#include "voxelize/cpu/kernels/texture.h"

enum { SAMPLES = VXL_ALPHA_TEST_SAMPLES * VXL_ALPHA_TEST_SAMPLES };

typedef struct alpha_sampler {
    const vxl_alpha_test *alpha_test;
    sampling layers[2];
    float onto_plane[3]; /* scales a distance from the plane to a step onto it */
    bool faces_x;
    float inset;
} alpha_sampler;

/* Makes a sampler that serves alpha_left() only. */
KERNEL alpha_sampler alpha_lookup_of(const vxl_target *target, const vxl_alpha_test *alpha_test) {
    alpha_sampler made = {alpha_test};
    for (uint32_t i = 0; i < 2; i++) {
        const struct vxl_alpha_test_layer *layer = &alpha_test->layers[i];
        made.layers[i] = sampling_of(target, layer->first_texel, layer->size,
                                     alpha_test->rule >> i * 2 * VXL_SAMPLING_WRAP_BITS, layer->uvs);
    }
    return made;
}

KERNEL alpha_sampler alpha_sampler_of(const vxl_target *target, const triangle_frame *frame,
                                      const vxl_alpha_test *alpha_test) {
    alpha_sampler made = alpha_lookup_of(target, alpha_test);
    made.inset = 0.03F / at_least(frame->base, 0.3F);
    made.faces_x = fabsf(frame->normal[0]) > at_least(fabsf(frame->normal[1]), fabsf(frame->normal[2]));
    const int faced = made.faces_x ? 0 : fabsf(frame->normal[1]) > fabsf(frame->normal[2]) ? 1 : 2;
    made.onto_plane[faced] = fabsf(frame->normal[faced]) > 0.5F ? 1 / frame->normal[faced] : 1;
    return made;
}

/* The barycentric weights of one of a cell's samples. */
KERNEL weights sample_at(const triangle_frame *frame, const alpha_sampler *sampler, const cells *cell,
                         uint32_t number) {
    const float side = VXL_ALPHA_TEST_SAMPLES;
    const uint32_t row_number = number / VXL_ALPHA_TEST_SAMPLES;
    const float row = (float)row_number;
    const float column = (float)(number % VXL_ALPHA_TEST_SAMPLES);
    const float across = (column + (row + 0.5F) / side) / side;
    const float down = (row + (side - 0.5F - column) / side) / side;
    const float shares[3] = {across, sampler->faces_x ? across : down, down};
    floats point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = cell->low[axis] + (cell->high[axis] - cell->low[axis]) * shares[axis];
    const floats distance = dot(point, frame->normal);
    for (int axis = 0; axis < 3; axis++)
        point[axis] = lesser(greater(point[axis] - distance * sampler->onto_plane[axis], cell->low[axis]),
                             cell->high[axis]);
    const weights at = weights_at(frame, nearest_point(frame, point));
    return (weights){at.b + (1.0F / 3 - at.b) * sampler->inset, at.c + (1.0F / 3 - at.c) * sampler->inset};
}

/* The textures' alpha, or 0 where the surface is cut away. */
KERNEL floats alpha_left(const alpha_sampler *sampler, weights at) {
    floats alpha = alpha_of(nearest_texels(&sampler->layers[0], at));
    if (sampler->layers[1].texels)
        alpha *= alpha_of(nearest_texels(&sampler->layers[1], at));
    const float *own = sampler->alpha_test->alphas;
    return choose(alpha * interpolated(at, own[0], own[1], own[2]) >= 1, alpha, every(0));
}
