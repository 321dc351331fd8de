#include "formats/palette/palette.h"

#include "base/arrays.h"
#include "import/images/images.h"

/* MagicaVoxel's palette images have one more colour, which no voxel can have. */
enum { IMAGE_COLOURS = VXL_VOX_COLOURS + 1, MOST_PIXELS = 1 << 24 };

vxl_status vxl_palette_add(vxl_context *context, vxl_palette *palette, uint32_t colour, const char *name) {
    VXL_TRY(VXL_PUSH(context, *palette, (vxl_swatch){colour, name ? vxl_strdup(name) : NULL}));
    return name && !palette->at[palette->count - 1].name ? VXL_OUT_OF_MEMORY(context) : VXL_OK;
}

void vxl_palette_free(vxl_palette *palette) {
    for (size_t i = 0; i < palette->count; i++)
        free(palette->at[i].name);
    free(palette->at);
    *palette = (vxl_palette){0};
}

static bool has_colour(const vxl_palette *palette, uint32_t colour) {
    size_t i = 0;
    while (i < palette->count && palette->at[i].colour != colour)
        i++;
    return i < palette->count;
}

/* A small image's pixels keep their places, which games tie materials to. A larger one loses its repeats. */
static vxl_status take_pixels(vxl_context *context, const uint32_t *pixels, size_t count,
                              vxl_palette *palette) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t colour = pixels[i] >> 24 ? (pixels[i] & VXL_LEAF_RGB) | VXL_LEAF_OPAQUE << 24 : 0;
        if (count <= IMAGE_COLOURS ||
            (colour != 0 && (i == 0 || pixels[i] != pixels[i - 1]) && !has_colour(palette, colour)))
            VXL_TRY(vxl_palette_add(context, palette, colour, NULL));
        if (palette->count > IMAGE_COLOURS)
            return VXL_FAIL(context, VXL_ERROR_DATA,
                            "it has more than 256 colours; use a PNG with a pixel or a flat swatch for each");
    }
    palette->count = vxl_min_size(palette->count, VXL_VOX_COLOURS);
    for (size_t i = 0; i < palette->count; i++) {
        if (palette->at[i].colour != 0)
            return VXL_OK;
    }
    return VXL_FAIL(context, VXL_ERROR_DATA, "all of its pixels are transparent");
}

static vxl_status read_image(vxl_context *context, const vxl_input *file, vxl_palette *palette) {
    uint32_t size[2] = {0};
    VXL_TRY(vxl_measure_image(context, file, size));
    const size_t count = (size_t)size[0] * size[1];
    if (count > MOST_PIXELS)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "it is larger than the limit of 16,777,216 pixels");
    uint32_t *pixels = NULL;
    VXL_TRY(VXL_ALLOCATE(context, pixels, count));
    vxl_status status = vxl_decode_whole_image(context, file, size, pixels);
    if (status == VXL_OK)
        status = take_pixels(context, pixels, count, palette);
    free(pixels);
    return status;
}

vxl_status vxl_palette_of_image(vxl_context *context, const char *path, vxl_palette *palette) {
    vxl_input file;
    VXL_TRY(vxl_input_open(context, path, &file));
    const vxl_status status = read_image(context, &file, palette);
    vxl_input_close(&file);
    return status == VXL_OK ? VXL_OK
                            : VXL_FAIL(context, status, "the palette %s: %s", path, context->message);
}
