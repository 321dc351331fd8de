/* Patches: the rectangles that a job keeps of a texture's finer levels, where few triangles sample those.
 *
 * A patch's rows lie as far apart as its level is wide, so it is sampled like a whole level that starts
 * somewhere else. Patches of equally wide levels lie side by side to fill those rows. */
#pragma once

#include "base/arrays.h"
#include "scene/records.h"

/* A patch may pass the level's last column or row, and then wraps round to the first. */
typedef struct vxl_patch {
    uint32_t texture, level;
    uint16_t start[2], size[2];
    int32_t first_texel; /* where the whole level would start, which may be before the first of all */
} vxl_patch;

typedef VXL_LIST(vxl_patch) vxl_patches;

/* Returns a patch that holds every texel that is read for these coordinates, or for any within `reach` of
 * them. Its bounds are rounded outwards, so that neighbouring triangles share it. */
vxl_patch vxl_patch_around(const vxl_texture *texture, const vxl_sampler *sampler, uint32_t level,
                           float uvs[3][2], const float reach[2]);

/* Orders patches by texture, level, first row and then the rest of the rectangle. */
int vxl_compare_patches(const void *first, const void *second);
/* Finds the patch with that rectangle in a sorted list. Returns NULL if there is none. */
const vxl_patch *vxl_find_patch(const vxl_patches *patches, const vxl_patch *wanted);
/* The index of the first patch of that level, or else of a later level or texture. */
size_t vxl_first_patch_of(const vxl_patches *patches, uint32_t texture, uint32_t level);

/* Gives each patch its place from `first_texel` on, sorts the list, and returns where they end. */
uint64_t vxl_lay_out_patches(const vxl_texture *textures, vxl_patches *patches, uint64_t first_texel);

/* Whether the patch passes the last row. The rows from the top of the level then count on from the level's
 * height. It has at most half of the rows, so those are the ones in the upper half. */
static inline bool vxl_patch_is_folded(const vxl_patch *patch, uint32_t level_height) {
    return (uint32_t)patch->start[1] + patch->size[1] > level_height;
}

/* The index among the scene's texels at which row `y` of the level would start. */
static inline int64_t vxl_patch_row(const vxl_patch *patch, const uint32_t level_size[2], uint32_t y) {
    return patch->first_texel + (int64_t)(y < patch->start[1] ? y + level_size[1] : y) * level_size[0];
}
