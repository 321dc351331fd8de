/* The records in which back ends take a triangle: its shape, its shading data and its alpha test. The shaders
 * read the same layouts. */
#pragma once

#include "voxelize/polygon.h"

/* The corners in fixed point. No side of their bounds exceeds 2^25. If the triangle has shading data or an
 * alpha test, the edge from a to b is the longest. */
typedef struct vxl_triangle_shape {
    int32_t a[3];
    float area; /* in cells, before snapping */
    int32_t b[3];
    float sharpness_u; /* of its texture: 1 over the width of a tap, in texels */
    int32_t c[3];
    float sharpness_v;
} vxl_triangle_shape;

typedef struct vxl_triangle_shading {
    uint16_t colours[3][3], unused; /* each corner's linear red, green and blue */
    uint32_t first_texel;           /* of the mipmap level that suits a cell, or a sample of the alpha test */
    uint16_t size[2];               /* of that level */
    uint8_t sampling;               /* see rules.h */
    uint8_t transparencies[3];      /* of the corners, in 255ths */
    float uvs[3][2];
    float tap_step[2];
} vxl_triangle_shading;

/* A sample has surface if the interpolated `alphas`, times the alphas of the textures there, reach 1. */
typedef struct vxl_alpha_test {
    float alphas[3]; /* of the corners, divided by the cutoff */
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
