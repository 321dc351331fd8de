#include "import/textures/textures.h"

#include "import/images/images.h"
#include "import/images/pixels.h"
#include "scene/mipmaps.h"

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

typedef struct texture_filler {
    vxl_texture_task *task;
    const vxl_texture *texture;
    vxl_mipmapper mipmapper;
    uint8_t adjusted[2][256]; /* by the colour's base and gain, and by the mask's */

    const vxl_image *image; /* being read */
    uint32_t image_row;
    vxl_status (*take_row)(struct texture_filler *, const uint32_t *row);

    /* Two images cannot be read in step, so the mask is read first and kept, at its own size. A cut-out's
     * takes one bit a texel. */
    const vxl_image *mask_image;
    uint8_t *mask;
    size_t mask_row_bytes;
    char mask_channel;
    bool is_mask_in_colour; /* it is not kept, since the colour's own rows have it */
} texture_filler;

static vxl_status take_rows(void *user, uint32_t *rows, uint32_t count) {
    texture_filler *filler = user;
    for (size_t i = 0; i < count; i++, filler->image_row++) {
        VXL_TRY(filler->take_row(filler, rows + i * filler->image->width));
        VXL_TRY(filler->task->advance(filler->task->user, filler->image->width));
    }
    return VXL_OK;
}

static vxl_status read_bgra(texture_filler *filler) {
    const vxl_image *image = filler->image;
    uint32_t *row = malloc(image->width * sizeof *row);
    vxl_status status = row ? VXL_OK : VXL_OUT_OF_MEMORY(filler->task->context);
    const uint8_t *bgra = image->data;
    for (uint32_t y = 0; y < image->height && status == VXL_OK; y++) {
        vxl_unpack_bit_fields(&(vxl_bit_fields){4, {0xFF0000, 0xFF00, 0xFF, VXL_TEXEL_ALPHA}},
                              bgra + (size_t)y * image->width * 4, image->width, row);
        status = take_rows(filler, row, 1);
    }
    free(row);
    return status;
}

static vxl_status read_image(texture_filler *filler, int which,
                             vxl_status (*take_row)(texture_filler *, const uint32_t *)) {
    vxl_texture_task *task = filler->task;
    task->image = task->recipe->images[which];
    const vxl_image *image = filler->image = &task->import->images.at[task->image];
    filler->image_row = 0;
    filler->take_row = take_row;
    if (image->is_bgra)
        return read_bgra(filler);
    vxl_input file;
    VXL_TRY(open_image(task->import, task->context, image, &file));
    const vxl_status status = vxl_decode_image(
        task->context, &file, (uint32_t[]){image->width, image->height}, (vxl_row_sink){take_rows, filler});
    vxl_input_close(&file);
    return status;
}

static uint32_t mask_value(const texture_filler *filler, uint32_t pixel) {
    const uint32_t red = pixel & 0xFF;
    const uint32_t green = pixel >> 8 & 0xFF;
    const uint32_t blue = pixel >> 16 & 0xFF;
    const char channel = filler->mask_channel;
    return filler->adjusted[1][channel == 'm'   ? pixel >> 24
                               : channel == 'r' ? red
                               : channel == 'g' ? green
                               : channel == 'b' ? blue
                                                : (54 * red + 183 * green + 19 * blue) >> 8];
}

static bool keeps_mask_in_bits(const texture_filler *filler) {
    return filler->texture->alpha != VXL_ALPHA_BLEND;
}

/* A mask without a stated channel is its luminance, until a row shows that its alpha cuts. */
static vxl_status take_mask_row(texture_filler *filler, const uint32_t *row) {
    const size_t width = filler->image->width;
    for (size_t x = 0; x < width && !filler->mask_channel; x++) {
        if (row[x] >> 24 < VXL_HALF_ALPHA) {
            filler->mask_channel = 'm';
            return VXL_CANCELLED;
        }
    }
    uint8_t *kept =
        memset(filler->mask + filler->image_row * filler->mask_row_bytes, 0, filler->mask_row_bytes);
    const uint32_t least = filler->task->recipe->least_alpha;
    for (size_t x = 0; x < width; x++) {
        if (keeps_mask_in_bits(filler))
            kept[x / 8] |= (uint8_t)((mask_value(filler, row[x]) >= least) << x % 8);
        else
            kept[x] = (uint8_t)mask_value(filler, row[x]);
    }
    return VXL_OK;
}

static vxl_status read_mask(texture_filler *filler) {
    const vxl_texture_task *task = filler->task;
    const vxl_image *image = filler->mask_image = &task->import->images.at[task->recipe->images[1]];
    filler->mask_row_bytes = keeps_mask_in_bits(filler) ? (image->width + 7) / 8 : image->width;
    filler->mask = malloc(filler->mask_row_bytes * image->height);
    if (!filler->mask)
        return VXL_OUT_OF_MEMORY(task->context);
    const char first_channel = filler->mask_channel;
    const vxl_status status = read_image(filler, 1, take_mask_row);
    return filler->mask_channel == first_channel ? status : read_image(filler, 1, take_mask_row);
}

static uint32_t with_alpha_at_most(uint32_t texel, uint32_t alpha) {
    return texel >> 24 > alpha ? alpha << 24 | (texel & ~VXL_TEXEL_ALPHA) : texel;
}

static void apply_mask(const texture_filler *filler, uint32_t *texels) {
    const vxl_texture *texture = filler->texture;
    const size_t y =
        vxl_nearest_texel(filler->mipmapper.levels[0].done, filler->mask_image->height, texture->height);
    const uint8_t *kept = filler->mask + y * filler->mask_row_bytes;
    for (size_t x = 0; x < texture->width; x++) {
        const size_t at = vxl_nearest_texel(x, filler->mask_image->width, texture->width);
        texels[x] = with_alpha_at_most(
            texels[x], keeps_mask_in_bits(filler) ? 255U * (kept[at / 8] >> at % 8 & 1U) : kept[at]);
    }
}

static void stretch_colours(const texture_filler *filler, const uint32_t *row, uint32_t *texels) {
    const vxl_recipe *recipe = filler->task->recipe;
    const size_t width = filler->texture->width;
    if (width == filler->image->width)
        memcpy(texels, row, width * sizeof *row);
    for (size_t x = 0; width != filler->image->width && x < width; x++)
        texels[x] = row[vxl_nearest_texel(x, filler->image->width, width)];
    for (size_t x = 0; filler->is_mask_in_colour && x < width; x++)
        texels[x] = with_alpha_at_most(texels[x], mask_value(filler, texels[x]));
    uint8_t *bytes = (uint8_t *)texels;
    for (size_t i = 0; (recipe->base[0] != 0 || recipe->gain[0] != 1) && i < 4 * width; i++)
        bytes[i] = i % 4 == 3 ? bytes[i] : filler->adjusted[0][bytes[i]];
}

static vxl_status take_colour_row(texture_filler *filler, const uint32_t *row) {
    const uint32_t height = filler->texture->height;
    const uint32_t *done = &filler->mipmapper.levels[0].done;
    while (*done < height && vxl_nearest_texel(*done, filler->image->height, height) == filler->image_row) {
        uint32_t *texels = vxl_mipmapper_row(&filler->mipmapper);
        stretch_colours(filler, row, texels);
        if (filler->mask)
            apply_mask(filler, texels);
        vxl_mipmapper_add_row(&filler->mipmapper);
    }
    return VXL_OK;
}

static vxl_status fill_white(texture_filler *filler) {
    for (uint32_t y = 0; y < filler->texture->height; y++) {
        apply_mask(filler, memset(vxl_mipmapper_row(&filler->mipmapper), 0xFF,
                                  filler->texture->width * sizeof(uint32_t)));
        vxl_mipmapper_add_row(&filler->mipmapper);
        VXL_TRY(filler->task->advance(filler->task->user, 0));
    }
    return VXL_OK;
}

static vxl_status fill_texture(texture_filler *filler) {
    const vxl_recipe *recipe = filler->task->recipe;
    for (int i = 0; i < 2 * 256; i++)
        filler->adjusted[i / 256][i % 256] = (uint8_t)vxl_clamp(
            255.0 * recipe->base[i / 256] + (double)recipe->gain[i / 256] * (i % 256) + 0.5, 0, 255);
    filler->mask_channel = (char)recipe->mask_channel;
    filler->is_mask_in_colour = recipe->images[0] == recipe->images[1] && recipe->mask_channel;
    if (recipe->images[1] != VXL_ABSENT && !filler->is_mask_in_colour)
        VXL_TRY(read_mask(filler));
    return recipe->images[0] == VXL_ABSENT ? fill_white(filler) : read_image(filler, 0, take_colour_row);
}

vxl_status vxl_decode_texture(vxl_texture_task *task) {
    vxl_scene *scene = task->import->scene;
    texture_filler filler = {task, &scene->textures.at[task->texture]};
    task->image = task->recipe->images[task->recipe->images[0] == VXL_ABSENT];
    const vxl_status status =
        vxl_mipmapper_begin(scene, task->texture, task->recipe->least_alpha, &filler.mipmapper)
            ? fill_texture(&filler)
            : VXL_OUT_OF_MEMORY(task->context);
    vxl_mipmapper_end(&filler.mipmapper);
    free(filler.mask);
    return status;
}
