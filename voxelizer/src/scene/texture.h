/* The layout of textures and their mipmaps among the scene's texels. */
#pragma once

#include "scene/scene.h"

enum { VXL_HALF_ALPHA = 128 };

/* Pending textures have a size but no levels yet, and an alpha that may still turn out to be ignored. Either
 * all of a scene's textures are pending, or none is. */
static inline bool vxl_has_pending_textures(const vxl_scene *scene) {
    return scene->textures.count > 0 && scene->textures.at[0].level_count == 0;
}

static inline uint64_t vxl_level_texels(const vxl_texture *texture, uint32_t level) {
    return (uint64_t)vxl_level_side(texture->width, level) * vxl_level_side(texture->height, level);
}

/* Whether a texture of this size has a mipmap level of that number. */
static inline bool vxl_has_level(const vxl_texture *texture, uint32_t level) {
    return (texture->width | texture->height) >> level != 0;
}

/* Sets the levels of a texture of known size. Those from `first_whole_level` on get room, starting at
 * `first_texel`. Returns where they end. */
uint64_t vxl_texture_lay_out(vxl_texture *texture, uint32_t first_whole_level, uint64_t first_texel);
/* The number of texels that the scene would have if all levels of all textures were whole. */
uint64_t vxl_count_all_texels(const vxl_scene *scene);
/* Fails if a scene cannot hold that many texels. */
vxl_status vxl_check_texel_count(vxl_context *context, uint64_t count);

/* Makes every mesh and texture ignore its alpha. */
vxl_status vxl_scene_make_opaque(vxl_context *context, vxl_scene *scene);

/* The nearest texel to a texture coordinate, along a side of this size. */
static inline uint32_t vxl_texel_along(double coordinate, uint32_t size, uint32_t wrap) {
    if (wrap == VXL_WRAP_MIRROR)
        coordinate = 1 - fabs(coordinate - 2 * floor(coordinate / 2) - 1);
    else if (wrap == VXL_WRAP_REPEAT)
        coordinate -= floor(coordinate);
    return (uint32_t)vxl_clamp(coordinate * size, 0, size - 1);
}
