/* The records in which back ends take a triangle: its shape, its shading data, its alpha test and its
 * plane. The shaders read the same layouts. */
#pragma once

#include "voxelize/footprint.h"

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

/* The shading data of a channel other than the colour. Its "colours" are a normal's x, y and z, mapped from
 * -1 to 1; or metallic as red; or roughness as green; or the emission divided by `gain`. */
typedef struct vxl_channel_shading {
    vxl_triangle_shading shading;
    float sharpness[2];
    float gain; /* at least 1 */
    uint32_t unused;
} vxl_channel_shading;

/* A triangle's plane before snapping, which keeps a decal in front of its wall however near that is. */
typedef struct vxl_triangle_plane {
    float normal[3]; /* of unit length, towards the front */
    float offset;    /* along it, from the snapped corner a to the plane, in cells */
} vxl_triangle_plane;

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

/* The slot of the map of the colour, or of a channel that may have one. */
vxl_slot vxl_slot_of_channel(uint32_t channel);
/* The filter with which a channel samples its texture, on a triangle with that footprint and no alpha test.
 */
vxl_filter vxl_filter_of_channel(const vxl_placement *placement, const vxl_texture *texture, uint32_t channel,
                                 const vxl_footprint *cell);

/* The shape's corners must be set. The first fills in its floats. The last writes a record for each of the
 * placement's `sampled` channels. */
void vxl_set_up_shading(const vxl_subtriangle *sub, vxl_triangle_shape *shape, vxl_triangle_shading *shading);
void vxl_set_up_alpha_test(const vxl_subtriangle *sub, vxl_alpha_test *alpha_test);
void vxl_set_up_plane(const vxl_subtriangle *sub, const vxl_triangle_shape *shape, vxl_triangle_plane *plane);
void vxl_set_up_channels(const vxl_subtriangle *sub, vxl_channel_shading *records);
/* Sets the colours and the gain of a record of metallic, roughness or emission. */
void vxl_set_up_factor(const vxl_appearance *appearance, uint32_t channel, vxl_channel_shading *record);
