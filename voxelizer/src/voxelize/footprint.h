/* Which level of a texture a triangle samples, and how. The mapping is affine, so one footprint serves all of
 * its cells. */
#pragma once

#include "scene/texture.h"
#include "voxelize/polygon.h"

/* The ellipse that a cell covers in the texture, in texels of the full-size level. */
typedef struct vxl_footprint {
    double major, minor;
    double direction[2]; /* of the major axis */
} vxl_footprint;

/* Returns the footprint of a cell on the subtriangle, and writes its UVs as back ends take them. */
vxl_footprint vxl_map_subtriangle(const vxl_subtriangle *sub, const vxl_sampler *sampler, vxl_slot slot,
                                  float uvs[3][2]);

typedef struct vxl_filter {
    uint32_t level;
    uint32_t taps; /* 0 takes the nearest texel */
    float tap_step[2];
    float sharpness[2]; /* 1 over the width of a tap, in texels */
} vxl_filter;

/* The filters for a triangle without an alpha test, and for one with. The texture need not be loaded yet. */
vxl_filter vxl_colour_filter(const vxl_texture *texture, const vxl_footprint *cell);
vxl_filter vxl_alpha_test_filter(const vxl_texture *texture, const vxl_footprint *cell);

/* The patch of texels that the filter reads for a triangle with these UVs. */
vxl_patch vxl_patch_for(const vxl_scene *scene, const vxl_sampler *sampler, const vxl_filter *filter,
                        float uvs[3][2]);

/* Where one triangle finds the texels of a level. */
typedef struct vxl_level_view {
    uint32_t first_texel; /* a patch's may be negative, in two's complement */
    uint16_t size[2];
    bool is_folded;
} vxl_level_view;

/* Finds the filter's level, or the triangle's patch of it if it is not stored whole. A triangle whose texels
 * cannot show in the result has no patch, and gets the finest whole level. */
vxl_level_view vxl_view_level(const vxl_scene *scene, const vxl_sampler *sampler, const vxl_filter *filter,
                              float uvs[3][2]);
