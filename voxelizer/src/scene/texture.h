/* Textures: their room in the scene, their texels and their mipmaps. */
#pragma once

#include "scene/scene.h"

/* Sets the levels of a texture of known size, starting at `first_texel`, and returns where they end. */
uint64_t vxl_texture_lay_out(vxl_texture *texture, uint64_t first_texel);
/* Room for more textures, and for texels up to `end`. */
vxl_status vxl_scene_reserve_textures(vxl_context *context, vxl_scene *scene, size_t count, uint64_t end);

/* Takes a filled first level, applies the meaning of its alpha, and makes the other levels. A cut-out keeps
 * the texels whose alpha is at least `least_alpha`, of 255. If all are opaque, the alpha becomes ignored. */
void vxl_texture_finish(vxl_texture *texture, uint32_t *texels, uint32_t least_alpha);

/* Makes every surface and texture ignore its alpha. */
vxl_status vxl_scene_make_opaque(vxl_context *context, vxl_scene *scene);

enum { VXL_HALF_ALPHA = 128 };
#define VXL_TEXEL_ALPHA 0xFF000000U
