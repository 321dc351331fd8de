#include "scene/import/decode.h"

#include "scene/texture.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <vxl_stb.h>

#define MAX_IMAGE_TEXELS (1U << 28)

static vxl_status undecodable(vxl_context *context, const char *reason) {
    if (reason == vxl_stb_no_memory)
        return VXL_OUT_OF_MEMORY(context);
    if (strstr(reason, "large"))
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "it is larger than the limit of 32,768 a side and 268,435,456 texels; scale it down");
    return VXL_FAIL(context, VXL_ERROR_DATA, "it cannot be decoded (%s); save it as PNG or JPEG", reason);
}

/* With `pixels`, decodes to RGBA too. */
static vxl_status read_image(vxl_context *context, const vxl_image *image, int size[2], uint32_t **pixels) {
    vxl_mapping file = {0};
    if (image->path)
        VXL_TRY(vxl_map_file(context, image->path, &file));
    const void *data = image->path ? file.data : image->data;
    const int bytes = (int)vxl_min_size(image->path ? file.bytes : image->bytes, INT_MAX);
    const char *reason =
        pixels ? vxl_stb_decode(data, bytes, size, pixels) : vxl_stb_measure(data, bytes, size);
    vxl_unmap(&file);
    return reason ? undecodable(context, reason) : VXL_OK;
}

/* Nearly every image has its size near its start, so most need not be read twice. */
static bool measure_head(const char *path, int size[2]) {
    char head[1 << 15];
    vxl_input file;
    if (vxl_input_open(NULL, path, &file) != VXL_OK)
        return false;
    const size_t bytes = vxl_min_size(file.bytes, sizeof head);
    const vxl_status status = vxl_input_read(NULL, &file, 0, head, bytes);
    vxl_input_close(&file);
    return status == VXL_OK && vxl_stb_measure_head(head, (int)bytes, size);
}

vxl_status vxl_image_measure(vxl_context *context, vxl_image *image) {
    if (!image->is_bgra) {
        int size[2] = {0};
        if (!image->path || !measure_head(image->path, size))
            VXL_TRY(read_image(context, image, size, NULL));
        image->width = (uint32_t)size[0];
        image->height = (uint32_t)size[1];
    }
    if (image->width == 0 || image->height == 0)
        return undecodable(context, "no pixels");
    if (image->width > VXL_MAX_TEXTURE_SIDE || image->height > VXL_MAX_TEXTURE_SIDE ||
        image->width * image->height > MAX_IMAGE_TEXELS)
        return undecodable(context, "too large");
    return VXL_OK;
}

static vxl_status decode(vxl_context *context, const vxl_image *image, uint32_t **pixels) {
    const size_t count = (size_t)image->width * image->height;
    if (!image->is_bgra) {
        int size[2] = {0};
        VXL_TRY(read_image(context, image, size, pixels));
        return (uint32_t)size[0] == image->width && (uint32_t)size[1] == image->height
                   ? VXL_OK
                   : undecodable(context, "its size is not the one that it states");
    }
    *pixels = malloc(count * sizeof **pixels);
    if (!*pixels)
        return VXL_OUT_OF_MEMORY(context);
    for (const uint8_t *bgra = image->data; bgra < (const uint8_t *)image->data + 4 * count; bgra += 4)
        memcpy((uint8_t *)*pixels + (bgra - (const uint8_t *)image->data),
               (uint8_t[]){bgra[2], bgra[1], bgra[0], bgra[3]}, 4);
    return VXL_OK;
}

static uint32_t adjusted(uint32_t value, float base, float gain) {
    return (uint32_t)vxl_clamp(255.0 * base + (double)gain * value + 0.5, 0, 255);
}

static void adjust_colours(uint32_t *pixels, size_t count, float base, float gain) {
    uint8_t *bytes = (uint8_t *)pixels;
    for (size_t i = 0; (base != 0 || gain != 1) && i < 4 * count; i++)
        bytes[i] = i % 4 == 3 ? bytes[i] : (uint8_t)adjusted(bytes[i], base, gain);
}

static void move_mask_to_alpha(uint32_t *pixels, size_t count, const vxl_recipe *recipe) {
    static const char channels[] = "rgbm";
    uint32_t in_all = VXL_TEXEL_ALPHA;
    for (size_t i = 0; i < count; i++)
        in_all &= pixels[i];
    const int unstated = in_all >> 24 >= VXL_HALF_ALPHA ? 'l' : 'm';
    const char *channel = strchr(channels, recipe->mask_channel ? (int)recipe->mask_channel : unstated);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *rgba = (const uint8_t *)&pixels[i];
        const uint32_t value =
            channel ? rgba[channel - channels] : (54U * rgba[0] + 183U * rgba[1] + 19U * rgba[2]) >> 8;
        pixels[i] = adjusted(value, recipe->base[1], recipe->gain[1]) << 24;
    }
}

static void stretch(const vxl_image *image, const uint32_t *pixels, bool as_mask, const vxl_texture *texture,
                    uint32_t *texels) {
    const size_t width = texture->width;
    for (size_t y = 0; y < texture->height; y++, texels += width) {
        const uint32_t *row =
            pixels + (2 * y + 1) * image->height / (2 * (size_t)texture->height) * image->width;
        if (!as_mask && width == image->width) {
            memcpy(texels, row, width * sizeof *row);
            continue;
        }
        for (size_t x = 0; x < width; x++) {
            const uint32_t pixel = row[width == image->width ? x : (2 * x + 1) * image->width / (2 * width)];
            texels[x] =
                !as_mask ? pixel : (uint32_t)vxl_min_size(texels[x], pixel | (texels[x] & ~VXL_TEXEL_ALPHA));
        }
    }
}

vxl_status vxl_image_paint(vxl_context *context, const vxl_image *image, const vxl_recipe *recipe, int which,
                           const vxl_texture *texture, uint32_t *texels) {
    uint32_t *pixels = NULL;
    const vxl_status status = decode(context, image, &pixels);
    if (status == VXL_OK) {
        const size_t count = (size_t)image->width * image->height;
        if (which == 0)
            adjust_colours(pixels, count, recipe->base[0], recipe->gain[0]);
        else
            move_mask_to_alpha(pixels, count, recipe);
        stretch(image, pixels, which == 1, texture, texels);
    }
    free(pixels);
    return status;
}
