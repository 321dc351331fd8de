/* Alpha within a cell, from the same samples as shaders/stencil.glsl takes. */
#pragma once

#include "voxelize/cpu/kernels/texture.h"

enum { SAMPLES = VXL_STENCIL_SAMPLES * VXL_STENCIL_SAMPLES };

typedef struct stencilling {
    const vxl_triangle_stencil *stencil;
    sampling layers[2];
    float
        onto_plane[3]; /* times a point's distance from the plane: its way there, along the axis faced most */
    bool faces_x;
    float inset;
} stencilling;

KERNEL stencilling stencilling_of(const vxl_canvas *canvas, const surface *s,
                                  const vxl_triangle_stencil *stencil) {
    stencilling made = {stencil, .inset = 0.03F / at_least(s->base, 0.3F)};
    for (uint32_t i = 0; i < 2; i++) {
        const struct vxl_stencil_layer *layer = &stencil->layers[i];
        made.layers[i] = sampling_of(canvas, layer->first_texel, layer->size,
                                     stencil->rule >> i * 2 * VXL_SAMPLING_WRAP_BITS, layer->uvs);
    }
    made.faces_x = fabsf(s->normal[0]) > at_least(fabsf(s->normal[1]), fabsf(s->normal[2]));
    const int faced = made.faces_x ? 0 : fabsf(s->normal[1]) > fabsf(s->normal[2]) ? 1 : 2;
    made.onto_plane[faced] = fabsf(s->normal[faced]) > 0.5F ? 1 / s->normal[faced] : 1;
    return made;
}

KERNEL weights sample_at(const surface *s, const stencilling *how, const cells *cell, uint32_t number) {
    const float side = VXL_STENCIL_SAMPLES;
    const uint32_t row_number = number / VXL_STENCIL_SAMPLES;
    const float row = (float)row_number;
    const float column = (float)(number % VXL_STENCIL_SAMPLES);
    const float across = (column + (row + 0.5F) / side) / side;
    const float down = (row + (side - 0.5F - column) / side) / side;
    const float shares[3] = {across, how->faces_x ? across : down, down};
    floats point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = cell->low[axis] + (cell->high[axis] - cell->low[axis]) * shares[axis];
    const floats distance = dot(point, s->normal);
    for (int axis = 0; axis < 3; axis++)
        point[axis] = lesser(greater(point[axis] - distance * how->onto_plane[axis], cell->low[axis]),
                             cell->high[axis]);
    const weights at = weights_at(s, nearest_footing(s, point));
    return (weights){at.b + (1.0F / 3 - at.b) * how->inset, at.c + (1.0F / 3 - at.c) * how->inset};
}

/* The textures' alpha, or 0 where the surface is cut away. */
KERNEL floats alpha_left(const stencilling *how, weights at) {
    floats alpha = alpha_of(nearest_texels(&how->layers[0], at));
    if (how->layers[1].texels)
        alpha *= alpha_of(nearest_texels(&how->layers[1], at));
    const float *own = how->stencil->alphas;
    return choose(alpha * interpolated(at, own[0], own[1], own[2]) >= 1, alpha, every(0));
}
