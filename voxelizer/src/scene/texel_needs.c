#include "scene/texel_needs.h"

#include <stdlib.h>

enum { MOST_TEXELS_ALWAYS_KEPT = 64 * 64, PATCHES_BETWEEN_MERGES = 4096 };

uint32_t vxl_first_level_always_kept(const vxl_texture *texture) {
    uint32_t level = 0;
    while (vxl_level_texels(texture, level) > MOST_TEXELS_ALWAYS_KEPT)
        level++;
    return level;
}

vxl_status vxl_texel_needs_begin(vxl_context *context, const vxl_scene *scene, vxl_texel_needs *needs) {
    *needs = (vxl_texel_needs){scene, calloc(scene->textures.count + 1, sizeof(atomic_uint))};
    if (!needs->first_whole_levels)
        return VXL_OUT_OF_MEMORY(context);
    for (size_t i = 0; i < scene->textures.count; i++)
        needs->first_whole_levels[i] = vxl_first_level_always_kept(&scene->textures.at[i]);
    return VXL_OK;
}

void vxl_texel_needs_end(vxl_texel_needs *needs) {
    free(needs->first_whole_levels);
    free(needs->patches.at);
}

void vxl_need_all_texels(vxl_texel_needs *needs) {
    for (size_t i = 0; i < needs->scene->textures.count; i++)
        needs->first_whole_levels[i] = 0;
}

/* Drops repeated patches. A level whose patches add up to half of it becomes whole instead. */
static void merge_patches(vxl_texel_needs *needs) {
    vxl_patch *patches = needs->patches.at;
    if (needs->patches.count == needs->distinct_patches)
        return;
    qsort(patches, needs->patches.count, sizeof *patches, vxl_compare_patches);
    size_t kept = 0;
    size_t first_of_level = 0;
    uint64_t area = 0;
    for (size_t i = 0; i < needs->patches.count; i++) {
        const vxl_patch patch = patches[i];
        if (vxl_needs_whole_level(needs, patch.texture, patch.level) ||
            (kept > 0 && vxl_compare_patches(&patch, &patches[kept - 1]) == 0))
            continue;
        if (kept == 0 || patch.texture != patches[kept - 1].texture ||
            patch.level != patches[kept - 1].level) {
            first_of_level = kept;
            area = 0;
        }
        patches[kept++] = patch;
        area += (uint64_t)patch.size[0] * patch.size[1];
        if (2 * area > vxl_level_texels(&needs->scene->textures.at[patch.texture], patch.level)) {
            needs->first_whole_levels[patch.texture] = patch.level;
            kept = first_of_level;
        }
    }
    needs->patches.count = needs->distinct_patches = kept;
}

bool vxl_need_patch(vxl_texel_needs *needs, const vxl_patch *patch) {
    vxl_mutex_lock(&needs->lock);
    if (needs->patches.count >= 2 * needs->distinct_patches + PATCHES_BETWEEN_MERGES)
        merge_patches(needs);
    const vxl_status status = VXL_APPEND(NULL, needs->patches, patch, 1);
    vxl_mutex_unlock(&needs->lock);
    return status == VXL_OK;
}

uint64_t vxl_needed_bytes(vxl_texel_needs *needs) {
    merge_patches(needs);
    uint64_t texels = 0;
    for (size_t i = 0; i < needs->scene->textures.count; i++) {
        vxl_texture texture = needs->scene->textures.at[i];
        texels = vxl_texture_lay_out(&texture, needs->first_whole_levels[i], texels);
    }
    for (size_t i = 0; i < needs->patches.count; i++)
        texels += (uint64_t)needs->patches.at[i].size[0] * needs->patches.at[i].size[1];
    return texels * sizeof(uint32_t);
}

vxl_status vxl_lay_out_needs(vxl_context *context, vxl_texel_needs *needs, vxl_scene *scene) {
    merge_patches(needs);
    uint64_t whole_end = 0;
    for (size_t i = 0; i < scene->textures.count; i++)
        whole_end = vxl_texture_lay_out(&scene->textures.at[i], needs->first_whole_levels[i], whole_end);
    free(scene->patches.at);
    scene->patches = needs->patches;
    needs->patches = (vxl_patches){0};
    const uint64_t end = vxl_lay_out_patches(scene->textures.at, &scene->patches, whole_end);
    VXL_TRY(vxl_check_texel_count(context, end));

    /* The gaps between patches are never written, so without large pages they take no memory. */
    free(scene->texels.at);
    scene->texels.at = calloc(end + 1, sizeof *scene->texels.at);
    scene->texels.count = scene->texels.capacity = scene->texels.at ? end : 0;
    vxl_prefer_large_pages(scene->texels.at, whole_end * sizeof *scene->texels.at);
    return scene->texels.at ? VXL_OK : VXL_OUT_OF_MEMORY(context);
}
