#include "scene/texture.h"

#include "base/task_queue.h"
#include "scene/mipmaps.h"

#include <srgb.h>
#include <string.h>

uint64_t vxl_texture_lay_out(vxl_texture *texture, uint32_t first_whole_level, uint64_t first_texel) {
    texture->level_count = 0;
    for (uint32_t level = 0; vxl_has_level(texture, level); level++) {
        texture->first_texel[texture->level_count++] =
            level < first_whole_level ? VXL_ABSENT : (uint32_t)first_texel;
        first_texel += level < first_whole_level ? 0 : vxl_level_texels(texture, level);
    }
    return first_texel;
}

uint64_t vxl_count_all_texels(const vxl_scene *scene) {
    uint64_t count = 0;
    for (size_t i = 0; i < scene->textures.count; i++) {
        vxl_texture texture = scene->textures.at[i];
        count = vxl_texture_lay_out(&texture, 0, count);
    }
    return count;
}

vxl_status vxl_check_texel_count(vxl_context *context, uint64_t count) {
    if (count > VXL_MAX_TEXELS)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "the scene's textures take more than 8 GiB when decoded; scale them down, or "
                        "voxelize the model's own file with voxels large enough to need less of them");
    return VXL_OK;
}

/* Makes the other levels from a filled first level. All levels must be whole. */
static void make_mipmaps(vxl_scene *scene, size_t texture) {
    assert(vxl_level_is_whole(&scene->textures.at[texture], 0));
    vxl_mipmapper mipmapper;
    (void)vxl_mipmapper_begin(scene, (uint32_t)texture, VXL_HALF_ALPHA, &mipmapper);
    for (uint32_t y = 0; y < scene->textures.at[texture].height; y++)
        vxl_mipmapper_add_row(&mipmapper);
    vxl_mipmapper_end(&mipmapper);
}

static void make_texture_opaque(void *argument, size_t index) {
    vxl_scene *scene = argument;
    vxl_texture *texture = &scene->textures.at[index];
    if (texture->alpha == VXL_ALPHA_OPAQUE)
        return;
    texture->alpha = VXL_ALPHA_OPAQUE;
    if (!vxl_has_pending_textures(scene))
        make_mipmaps(scene, index);
}

vxl_status vxl_scene_make_opaque(vxl_context *context, vxl_scene *scene) {
    for (size_t i = 0; i < scene->meshes.count; i++) {
        vxl_appearance *appearance = &scene->meshes.at[i].appearance;
        appearance->colour[3] = 1;
        appearance->cutoff = 0;
        appearance->has_vertex_alpha = false;
        appearance->mask.texture = VXL_ABSENT;
    }
    return vxl_parallel(context, (vxl_progress_range){VXL_STAGE_LOAD, 0.95, 0.99}, scene->textures.count,
                        make_texture_opaque, scene);
}

static void copy_pixels(const vxl_texture_desc *desc, uint32_t *texels) {
    const size_t green = desc->channels >= 3 ? 1 : 0;
    for (size_t y = 0; y < desc->height; y++) {
        const uint8_t *pixel = (const uint8_t *)desc->pixels + y * desc->row_stride;
        for (size_t x = 0; x < desc->width; x++, pixel += desc->channels) {
            const uint32_t alpha = desc->channels % 2 == 0 ? pixel[desc->channels - 1] : 0xFF;
            *texels++ =
                alpha << 24 | (uint32_t)pixel[2 * green] << 16 | (uint32_t)pixel[green] << 8 | pixel[0];
        }
    }
}

/* Turns glTF's metallic and roughness into the form that vxl_appearance describes. */
static void encode_values(uint32_t *texels, size_t count) {
    uint8_t encoded[256];
    for (int i = 0; i < 256; i++)
        encoded[i] = vxl_linear_to_srgb_byte(i / 255.0);
    for (size_t i = 0; i < count; i++)
        texels[i] =
            VXL_TEXEL_ALPHA | (uint32_t)encoded[texels[i] >> 8 & 0xFF] << 8 | encoded[texels[i] >> 16 & 0xFF];
}

static vxl_status append_texture(vxl_context *context, vxl_scene *scene, const vxl_texture_desc *desc) {
    vxl_texture texture = {.width = desc->width,
                           .height = desc->height,
                           .alpha = desc->alpha_mode,
                           .holds_values = desc->content != VXL_TEXTURE_COLOURS};
    const uint64_t end = vxl_texture_lay_out(&texture, 0, scene->texels.count);
    VXL_TRY(vxl_scene_own_arrays(context, scene));
    VXL_TRY(vxl_check_texel_count(context, end));
    VXL_TRY(VXL_RESERVE(context, scene->textures, 1));
    VXL_TRY(VXL_RESERVE(context, scene->texels, end - scene->texels.count));
    VXL_TRY(vxl_scene_add_name(context, scene, (vxl_word){desc->name, desc->name ? strlen(desc->name) : 0},
                               &texture.name));
    copy_pixels(desc, scene->texels.at + texture.first_texel[0]);
    if (desc->content == VXL_TEXTURE_METALLIC_ROUGHNESS)
        encode_values(scene->texels.at + texture.first_texel[0], vxl_level_texels(&texture, 0));
    scene->texels.count = end;
    scene->textures.at[scene->textures.count++] = texture;
    make_mipmaps(scene, scene->textures.count - 1);
    return VXL_OK;
}

vxl_status vxl_scene_add_texture(vxl_context *context, vxl_scene *scene, const vxl_texture_desc *desc,
                                 uint32_t *texture) {
    VXL_REQUIRE(context, scene && desc && texture);
    vxl_texture_desc image;
    VXL_TRY(vxl_struct_read(context, "vxl_texture_desc", desc, &image, sizeof image));
    VXL_TRY(vxl_struct_refuse(context, "vxl_texture_desc", image.reserved | image.reserved_2));
    if (image.channels == 0)
        image.channels = 4;
    const uint64_t row_bytes = (uint64_t)image.width * image.channels;
    if (image.row_stride == 0)
        image.row_stride = row_bytes;
    if (!image.pixels || image.width == 0 || image.height == 0 || image.channels > 4 ||
        image.row_stride < row_bytes)
        return VXL_FAIL(
            context, VXL_ERROR_ARGUMENT,
            "vxl_texture_desc needs pixels, a size, 1 to 4 channels and rows that do not overlap");
    if (image.alpha_mode > VXL_ALPHA_BLEND)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "vxl_texture_desc.alpha_mode must be a vxl_alpha_mode value");
    if (image.content > VXL_TEXTURE_ENCODED_METALLIC_ROUGHNESS ||
        (image.content != VXL_TEXTURE_COLOURS && image.alpha_mode != VXL_ALPHA_OPAQUE))
        return VXL_FAIL(
            context, VXL_ERROR_ARGUMENT,
            "vxl_texture_desc.content must be a vxl_texture_content value, and only colours can have alpha");
    if (image.width > VXL_MAX_TEXTURE_SIDE || image.height > VXL_MAX_TEXTURE_SIDE)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "a texture is %ux%u, but the limit is 32,768 a side",
                        image.width, image.height);
    VXL_TRY(append_texture(context, scene, &image));
    *texture = (uint32_t)scene->textures.count;
    return VXL_OK;
}
