/* The records in which back ends take a triangle: its shape, its shading data and its alpha test. The shaders
 * read the same layouts. */
#pragma once

#include "voxelize/polygon.h"

/* With a shading or an alpha test, the edge from a to b is the longest. No side of its bounds exceeds 2^25.
 * Both layouts are also GLSL's. */
typedef struct vxl_triangle_shape {
    int32_t a[3];
    float area; /* before rounding */
    int32_t b[3];
    float sharpness_u; /* of its texture: 1 over the width of a tap, in texels */
    int32_t c[3];
    float sharpness_v;
} vxl_triangle_shape;

typedef struct vxl_triangle_shading {
    uint16_t of_a_and_b[3][2]; /* linear colour, by channel */
    uint16_t of_c[4];
    uint32_t
        first_texel;  /* of the mipmap level that suits a cell, or with an alpha test one of its samples */
    uint16_t size[2]; /* of that level */
    uint8_t sampling; /* see rules.h */
    uint8_t transparencies[3]; /* of the corners, in 255ths */
    float uvs[3][2];
    float tap_step[2];
} vxl_triangle_shading;

/* Where a triangle has surface: at the samples where its alphas times its textures' reach 1. */
typedef struct vxl_alpha_test {
    float alphas[3]; /* of the corners, over the cutoff */
    uint32_t rule;   /* see rules.h */
    struct vxl_alpha_test_layer {
        float uvs[3][2];
        uint32_t first_texel;
        uint16_t size[2]; /* 0 if there is no such texture */
    } layers[2];
} vxl_alpha_test;

/* The first also fills in the shape's floats. */
void vxl_set_up_shading(const vxl_subtriangle *sub, vxl_triangle_shape *shape, vxl_triangle_shading *shading);
void vxl_set_up_alpha_test(const vxl_subtriangle *sub, vxl_alpha_test *alpha_test);
