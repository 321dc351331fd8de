/* What a job samples of pending textures: all of each coarse level, and patches of the finer ones. */
#pragma once

#include "platform/thread.h"
#include "scene/texture.h"

#include <stdatomic.h>

typedef struct vxl_texel_needs {
    const vxl_scene *scene;
    atomic_uint *first_whole_levels; /* for each texture; these only ever decrease */
    vxl_patches patches;
    size_t distinct_patches; /* how many there were when the repeated ones were last dropped */
    vxl_mutex lock;
} vxl_texel_needs;

/* A callback that adds what a job samples. It may be run again, on the same meshes with other textures. */
typedef struct vxl_texel_survey {
    vxl_status (*run)(vxl_context *context, void *user, vxl_texel_needs *needs);
    void *user;
} vxl_texel_survey;

/* The finest level of a texture that every scene has whole, whatever its job samples. */
uint32_t vxl_first_level_always_kept(const vxl_texture *texture);

/* At first only the smallest levels are needed. If this succeeds, vxl_texel_needs_end() must follow. */
vxl_status vxl_texel_needs_begin(vxl_context *context, const vxl_scene *scene, vxl_texel_needs *needs);
void vxl_texel_needs_end(vxl_texel_needs *needs);

void vxl_need_all_texels(vxl_texel_needs *needs);

/* Any thread may call these two. vxl_need_patch() returns false if memory ran out. */
static inline bool vxl_needs_whole_level(const vxl_texel_needs *needs, uint32_t texture, uint32_t level) {
    return level >= atomic_load_explicit(&needs->first_whole_levels[texture], memory_order_relaxed);
}
bool vxl_need_patch(vxl_texel_needs *needs, const vxl_patch *patch);

/* The bytes that the needed whole levels and patches take. */
uint64_t vxl_needed_bytes(vxl_texel_needs *needs);

/* Lays out the needed levels and patches in the scene, and allocates zeroed texels for them. */
vxl_status vxl_lay_out_needs(vxl_context *context, vxl_texel_needs *needs, vxl_scene *scene);
