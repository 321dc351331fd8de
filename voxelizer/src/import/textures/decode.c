#include "import/textures/decode.h"

#include "scene/texture.h"

#include "import/images/images.h"

#include <stdlib.h>
#include <string.h>

static vxl_status open_image(const vxl_import *import, vxl_context *context, const vxl_image *image,
                             vxl_input *file) {
    *file = vxl_input_from_memory("", image->data, image->bytes);
    return image->path ? vxl_import_open(import, context, image->path, file) : VXL_OK;
}

vxl_status vxl_image_measure(const vxl_import *import, vxl_image *image) {
    if (image->is_bgra)
        return VXL_OK;
    vxl_input file;
    uint32_t size[2] = {0};
    VXL_TRY(open_image(import, import->context, image, &file));
    const vxl_status status = vxl_measure_image(import->context, &file, size);
    vxl_input_close(&file);
    image->width = size[0];
    image->height = size[1];
    return status;
}

typedef struct row_copier {
    uint32_t *next;
    size_t width;
} row_copier;

static vxl_status copy_rows(void *user, uint32_t *rows, uint32_t count) {
    row_copier *copier = user;
    copier->next = mempcpy(copier->next, rows, count * copier->width * sizeof *rows);
    return VXL_OK;
}

static vxl_status decode(const vxl_import *import, vxl_context *context, const vxl_image *image,
                         uint32_t **pixels) {
    const size_t count = (size_t)image->width * image->height;
    *pixels = malloc(count * sizeof **pixels);
    if (!*pixels)
        return VXL_OUT_OF_MEMORY(context);
    if (image->is_bgra) {
        for (const uint8_t *bgra = image->data; bgra < (const uint8_t *)image->data + 4 * count; bgra += 4)
            memcpy((uint8_t *)*pixels + (bgra - (const uint8_t *)image->data),
                   (uint8_t[]){bgra[2], bgra[1], bgra[0], bgra[3]}, 4);
        return VXL_OK;
    }
    vxl_input file;
    VXL_TRY(open_image(import, context, image, &file));
    const vxl_status status =
        vxl_decode_image(context, &file, (uint32_t[]){image->width, image->height},
                         (vxl_row_sink){copy_rows, &(row_copier){*pixels, image->width}});
    vxl_input_close(&file);
    return status;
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

vxl_status vxl_image_paint(const vxl_import *import, vxl_context *context, const vxl_image *image,
                           const vxl_recipe *recipe, int which, const vxl_texture *texture,
                           uint32_t *texels) {
    uint32_t *pixels = NULL;
    const vxl_status status = decode(import, context, image, &pixels);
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
