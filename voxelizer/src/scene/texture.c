/* Textures from pixels, with mipmaps averaged in linear light. */
#include "base/srgb.h"
#include "scene/scene.h"

enum { LINEAR_ONE = 8191 };

typedef struct gamma_tables {
    uint16_t to_linear[256];
    uint8_t to_srgb[LINEAR_ONE + 1];
} gamma_tables;

static void fill_tables(gamma_tables *tables) {
    int linear = 0;
    for (int byte = 0; byte < 256; byte++) {
        tables->to_linear[byte] = (uint16_t)lround(LINEAR_ONE * vxl_srgb_to_linear(byte / 255.0));
        const double next_starts = LINEAR_ONE * vxl_srgb_to_linear((byte + 0.5) / 255);
        for (; linear <= LINEAR_ONE && linear < next_starts; linear++)
            tables->to_srgb[linear] = (uint8_t)byte;
    }
}

static void copy_pixels(const vxl_texture_desc *desc, uint32_t *texels) {
    const size_t green = desc->channels >= 3 ? 1 : 0;
    for (size_t y = 0; y < desc->height; y++) {
        const uint8_t *pixel = (const uint8_t *)desc->pixels + y * desc->row_stride;
        for (size_t x = 0; x < desc->width; x++, pixel += desc->channels)
            *texels++ =
                0xFF000000U | (uint32_t)pixel[2 * green] << 16 | (uint32_t)pixel[green] << 8 | pixel[0];
    }
}

/* The texels that one of the next level covers along an axis. On an odd side it reaches into a third. */
typedef struct texel_span {
    uint32_t count;
    float shares[3];
} texel_span;

static texel_span span_of(uint32_t index, uint32_t side) {
    if (side == 1)
        return (texel_span){1, {1}};
    if (side % 2 == 0)
        return (texel_span){2, {0.5F, 0.5F}};
    const uint32_t half = side / 2;
    const float each = 1 / (float)side;
    return (texel_span){3, {(float)(half - index) * each, (float)half * each, (float)(index + 1) * each}};
}

static uint32_t mean_texel(const gamma_tables *tables, const uint32_t *corner, size_t row_length,
                           texel_span columns, texel_span rows) {
    float sums[3] = {0.5F, 0.5F, 0.5F};
    for (size_t y = 0; y < rows.count; y++) {
        for (size_t x = 0; x < columns.count; x++) {
            const float share = rows.shares[y] * columns.shares[x];
            for (int channel = 0; channel < 3; channel++)
                sums[channel] +=
                    share * (float)tables->to_linear[corner[y * row_length + x] >> 8 * channel & 0xFF];
        }
    }
    uint32_t texel = 0xFF000000U;
    for (int channel = 0; channel < 3; channel++)
        texel |= (uint32_t)tables->to_srgb[(int)sums[channel]] << 8 * channel;
    return texel;
}

static void halve(const gamma_tables *tables, const uint32_t *source, uint32_t width, uint32_t height,
                  uint32_t *next) {
    for (uint32_t y = 0; y < vxl_level_side(height, 1); y++) {
        for (uint32_t x = 0; x < vxl_level_side(width, 1); x++)
            *next++ = mean_texel(tables, source + 2 * ((size_t)y * width + x), width, span_of(x, width),
                                 span_of(y, height));
    }
}

vxl_status vxl_scene_append_texture(vxl_context *context, vxl_scene *scene, const vxl_texture_desc *desc) {
    vxl_texture texture = {.width = desc->width, .height = desc->height};
    size_t end = scene->texels.count;
    for (uint32_t level = 0; (desc->width | desc->height) >> level; level++) {
        texture.first_texel[texture.level_count++] = (uint32_t)end;
        end += (size_t)vxl_level_side(desc->width, level) * vxl_level_side(desc->height, level);
    }
    if (end > VXL_MAX_TEXELS)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "the scene's textures take more than 8 GiB when decoded");
    VXL_TRY(VXL_RESERVE(context, scene->textures, 1));
    VXL_TRY(VXL_RESERVE(context, scene->texels, end - scene->texels.count));

    gamma_tables tables;
    fill_tables(&tables);
    uint32_t *texels = scene->texels.at;
    copy_pixels(desc, texels + texture.first_texel[0]);
    for (uint32_t level = 0; level + 1 < texture.level_count; level++)
        halve(&tables, texels + texture.first_texel[level], vxl_level_side(desc->width, level),
              vxl_level_side(desc->height, level), texels + texture.first_texel[level + 1]);
    scene->texels.count = end;
    scene->textures.at[scene->textures.count++] = texture;
    return VXL_OK;
}

vxl_status vxl_scene_add_texture(vxl_context *context, vxl_scene *scene, const vxl_texture_desc *desc,
                                 uint32_t *texture) {
    VXL_REQUIRE(context, scene && desc && texture);
    vxl_texture_desc image;
    VXL_TRY(vxl_struct_read(context, "vxl_texture_desc", desc, &image, sizeof image));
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
    if (image.width > VXL_MAX_TEXTURE_SIDE || image.height > VXL_MAX_TEXTURE_SIDE)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "a texture is %ux%u, but the limit is 32,768 a side",
                        image.width, image.height);
    VXL_TRY(vxl_scene_append_texture(context, scene, &image));
    *texture = (uint32_t)scene->textures.count;
    return VXL_OK;
}
