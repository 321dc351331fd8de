#include "import/textures/textures.h"

#include "import/images/pixels.h"
#include "scene/mipmaps.h"
#include "scene/texture.h"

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

uint64_t vxl_bytes_to_decode(const vxl_import *import, const vxl_recipe *recipe) {
    enum { BYTES_PER_TEXEL = 6 }; /* as for a progressive JPEG's coefficients */
    uint64_t texels = 0;
    for (int which = 0; which < 2; which++) {
        if (recipe->images[which] == VXL_ABSENT)
            continue;
        const vxl_image *image = &import->images.at[recipe->images[which]];
        texels = vxl_max_size(texels, (size_t)image->width * image->height);
    }
    return BYTES_PER_TEXEL * texels;
}

typedef struct painter {
    vxl_texture_task *task;
    const vxl_texture *texture;
    vxl_mipmapper mipmapper;
    uint8_t adjusted[2][256]; /* by the colour's base and gain, and by the mask's */

    const vxl_image *image; /* being read */
    uint32_t image_row;
    vxl_status (*take_row)(struct painter *, const uint32_t *row);

    /* Two images cannot be read in step, so the mask is read first and kept, at its own size. A cut-out's
     * takes one bit a texel. */
    const vxl_image *mask_image;
    uint8_t *mask;
    size_t mask_row_bytes;
    char mask_channel;
    bool is_mask_in_colour; /* it is not kept, since the colour's own rows have it */
} painter;

static vxl_status take_rows(void *user, uint32_t *rows, uint32_t count) {
    painter *paint = user;
    for (size_t i = 0; i < count; i++, paint->image_row++) {
        VXL_TRY(paint->take_row(paint, rows + i * paint->image->width));
        VXL_TRY(paint->task->advance(paint->task->user, paint->image->width));
    }
    return VXL_OK;
}

static vxl_status read_bgra(painter *paint) {
    const vxl_image *image = paint->image;
    uint32_t *row = malloc(image->width * sizeof *row);
    vxl_status status = row ? VXL_OK : VXL_OUT_OF_MEMORY(paint->task->context);
    const uint8_t *bgra = image->data;
    for (uint32_t y = 0; y < image->height && status == VXL_OK; y++) {
        vxl_unpack_bit_fields(&(vxl_bit_fields){4, {0xFF0000, 0xFF00, 0xFF, VXL_TEXEL_ALPHA}},
                              bgra + (size_t)y * image->width * 4, image->width, row);
        status = take_rows(paint, row, 1);
    }
    free(row);
    return status;
}

static vxl_status read_image(painter *paint, int which, vxl_status (*take_row)(painter *, const uint32_t *)) {
    vxl_texture_task *task = paint->task;
    task->image = task->recipe->images[which];
    const vxl_image *image = paint->image = &task->import->images.at[task->image];
    paint->image_row = 0;
    paint->take_row = take_row;
    if (image->is_bgra)
        return read_bgra(paint);
    vxl_input file;
    VXL_TRY(open_image(task->import, task->context, image, &file));
    const vxl_status status = vxl_decode_image(
        task->context, &file, (uint32_t[]){image->width, image->height}, (vxl_row_sink){take_rows, paint});
    vxl_input_close(&file);
    return status;
}

static uint32_t mask_value(const painter *paint, uint32_t pixel) {
    const uint32_t red = pixel & 0xFF;
    const uint32_t green = pixel >> 8 & 0xFF;
    const uint32_t blue = pixel >> 16 & 0xFF;
    const char channel = paint->mask_channel;
    return paint->adjusted[1][channel == 'm'   ? pixel >> 24
                              : channel == 'r' ? red
                              : channel == 'g' ? green
                              : channel == 'b' ? blue
                                               : (54 * red + 183 * green + 19 * blue) >> 8];
}

static bool keeps_mask_in_bits(const painter *paint) {
    return paint->texture->alpha != VXL_ALPHA_BLEND;
}

/* A mask without a stated channel is its luminance, until a row shows that its alpha cuts. */
static vxl_status take_mask_row(painter *paint, const uint32_t *row) {
    const size_t width = paint->image->width;
    for (size_t x = 0; x < width && !paint->mask_channel; x++) {
        if (row[x] >> 24 < VXL_HALF_ALPHA) {
            paint->mask_channel = 'm';
            return VXL_CANCELLED;
        }
    }
    uint8_t *kept = memset(paint->mask + paint->image_row * paint->mask_row_bytes, 0, paint->mask_row_bytes);
    const uint32_t least = paint->task->recipe->least_alpha;
    for (size_t x = 0; x < width; x++) {
        if (keeps_mask_in_bits(paint))
            kept[x / 8] |= (uint8_t)((mask_value(paint, row[x]) >= least) << x % 8);
        else
            kept[x] = (uint8_t)mask_value(paint, row[x]);
    }
    return VXL_OK;
}

static vxl_status read_mask(painter *paint) {
    const vxl_texture_task *task = paint->task;
    const vxl_image *image = paint->mask_image = &task->import->images.at[task->recipe->images[1]];
    paint->mask_row_bytes = keeps_mask_in_bits(paint) ? (image->width + 7) / 8 : image->width;
    paint->mask = malloc(paint->mask_row_bytes * image->height);
    if (!paint->mask)
        return VXL_OUT_OF_MEMORY(task->context);
    const char first_channel = paint->mask_channel;
    const vxl_status status = read_image(paint, 1, take_mask_row);
    return paint->mask_channel == first_channel ? status : read_image(paint, 1, take_mask_row);
}

static uint32_t with_alpha_at_most(uint32_t texel, uint32_t alpha) {
    return texel >> 24 > alpha ? alpha << 24 | (texel & ~VXL_TEXEL_ALPHA) : texel;
}

static void apply_mask(const painter *paint, uint32_t *texels) {
    const vxl_texture *texture = paint->texture;
    const size_t y =
        vxl_nearest_texel(paint->mipmapper.levels[0].done, paint->mask_image->height, texture->height);
    const uint8_t *kept = paint->mask + y * paint->mask_row_bytes;
    for (size_t x = 0; x < texture->width; x++) {
        const size_t at = vxl_nearest_texel(x, paint->mask_image->width, texture->width);
        texels[x] = with_alpha_at_most(
            texels[x], keeps_mask_in_bits(paint) ? 255U * (kept[at / 8] >> at % 8 & 1U) : kept[at]);
    }
}

static void stretch_colours(const painter *paint, const uint32_t *row, uint32_t *texels) {
    const vxl_recipe *recipe = paint->task->recipe;
    const size_t width = paint->texture->width;
    if (width == paint->image->width)
        memcpy(texels, row, width * sizeof *row);
    for (size_t x = 0; width != paint->image->width && x < width; x++)
        texels[x] = row[vxl_nearest_texel(x, paint->image->width, width)];
    for (size_t x = 0; paint->is_mask_in_colour && x < width; x++)
        texels[x] = with_alpha_at_most(texels[x], mask_value(paint, texels[x]));
    uint8_t *bytes = (uint8_t *)texels;
    for (size_t i = 0; (recipe->base[0] != 0 || recipe->gain[0] != 1) && i < 4 * width; i++)
        bytes[i] = i % 4 == 3 ? bytes[i] : paint->adjusted[0][bytes[i]];
}

static vxl_status take_colour_row(painter *paint, const uint32_t *row) {
    const uint32_t height = paint->texture->height;
    const uint32_t *done = &paint->mipmapper.levels[0].done;
    while (*done < height && vxl_nearest_texel(*done, paint->image->height, height) == paint->image_row) {
        uint32_t *texels = vxl_mipmapper_row(&paint->mipmapper);
        stretch_colours(paint, row, texels);
        if (paint->mask)
            apply_mask(paint, texels);
        vxl_mipmapper_add_row(&paint->mipmapper);
    }
    return VXL_OK;
}

static vxl_status paint_white(painter *paint) {
    for (uint32_t y = 0; y < paint->texture->height; y++) {
        apply_mask(paint, memset(vxl_mipmapper_row(&paint->mipmapper), 0xFF,
                                 paint->texture->width * sizeof(uint32_t)));
        vxl_mipmapper_add_row(&paint->mipmapper);
        VXL_TRY(paint->task->advance(paint->task->user, 0));
    }
    return VXL_OK;
}

static vxl_status paint_texture(painter *paint) {
    const vxl_recipe *recipe = paint->task->recipe;
    for (int i = 0; i < 2 * 256; i++)
        paint->adjusted[i / 256][i % 256] = (uint8_t)vxl_clamp(
            255.0 * recipe->base[i / 256] + (double)recipe->gain[i / 256] * (i % 256) + 0.5, 0, 255);
    paint->mask_channel = (char)recipe->mask_channel;
    paint->is_mask_in_colour = recipe->images[0] == recipe->images[1] && recipe->mask_channel;
    if (recipe->images[1] != VXL_ABSENT && !paint->is_mask_in_colour)
        VXL_TRY(read_mask(paint));
    return recipe->images[0] == VXL_ABSENT ? paint_white(paint) : read_image(paint, 0, take_colour_row);
}

vxl_status vxl_decode_texture(vxl_texture_task *task) {
    vxl_scene *scene = task->import->scene;
    painter paint = {task, &scene->textures.at[task->texture]};
    task->image = task->recipe->images[task->recipe->images[0] == VXL_ABSENT];
    const vxl_status status =
        vxl_mipmapper_begin(scene, task->texture, task->recipe->least_alpha, &paint.mipmapper)
            ? paint_texture(&paint)
            : VXL_OUT_OF_MEMORY(task->context);
    vxl_mipmapper_end(&paint.mipmapper);
    free(paint.mask);
    return status;
}
