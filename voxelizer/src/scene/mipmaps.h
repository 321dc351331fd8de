/* Mipmaps, averaged in linear light and weighted by alpha, so that what is cut away leaves no fringe. They
 * are made as the first level's rows arrive, so a level that is not kept takes only three rows. */
#pragma once

#include "scene/scene.h"

enum { VXL_LINEAR_ONE = 8191 };

typedef struct vxl_gamma_tables {
    uint16_t to_linear[256];
    uint8_t to_srgb[VXL_LINEAR_ONE + 1];
} vxl_gamma_tables;

typedef struct vxl_mip_level {
    uint32_t size[2];
    uint32_t done; /* the rows written so far */
    bool is_whole; /* `rows` is the level in the scene, and not just its latest rows */
    uint32_t *rows;
    const vxl_patch *patches;
    uint32_t patch_count, next_patch;
    uint32_t *open; /* the numbers of the patches that have the next row */
    uint32_t open_count;
} vxl_mip_level;

typedef struct vxl_mipmapper {
    vxl_texture *texture;
    uint32_t *texels;
    uint32_t least_alpha, alpha_in_all;
    vxl_mip_level levels[VXL_MAX_TEXTURE_LEVELS];
    vxl_gamma_tables tables;
} vxl_mipmapper;

/* Starts on a texture that has been laid out in the scene. A cut-out keeps the texels whose
 * alpha is at least `least_alpha`, of 255. False if memory ran out, which it cannot where all levels are
 * whole. Follow it with vxl_mipmapper_end() either way. */
bool vxl_mipmapper_begin(vxl_scene *scene, uint32_t texture, uint32_t least_alpha, vxl_mipmapper *mipmapper);
/* Returns where to write the first level's next row. */
uint32_t *vxl_mipmapper_row(const vxl_mipmapper *mipmapper);
/* Takes the row just written. After the last row, a texture that turned out opaque is marked so. */
void vxl_mipmapper_add_row(vxl_mipmapper *mipmapper);
void vxl_mipmapper_end(vxl_mipmapper *mipmapper);
