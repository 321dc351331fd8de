/* How a TIFF stores its pixels, and from its samples, as libtiff unpacks them, to texels. */
#pragma once

#include "import/images/pixels.h"

typedef enum vxl_tiff_colours {
    VXL_TIFF_GREY,
    VXL_TIFF_INVERTED_GREY,
    VXL_TIFF_PALETTE,
    VXL_TIFF_RGB,
    VXL_TIFF_CMYK
} vxl_tiff_colours;

enum { VXL_TIFF_MOST_CHANNELS = 5 };

typedef struct vxl_tiff_pixels {
    vxl_tiff_colours colours;
    uint32_t bits; /* of a sample: 1 to 16 or 32, or for a float 16, 32 or 64 */
    bool is_float, has_alpha, is_premultiplied;
    size_t channels;                       /* those of the colour, then alpha if there is one */
    size_t firsts[VXL_TIFF_MOST_CHANNELS]; /* each one's first sample in its row */
    size_t step;                           /* samples from one pixel to the next */
    const uint32_t *palette;               /* with an entry for every value */
    const vxl_srgb_table *srgb;            /* for floats */
} vxl_tiff_pixels;

typedef struct vxl_tiff_layout {
    uint32_t width, height, orientation; /* as stored */
    vxl_tiff_pixels pixels;
    uint16_t samples[VXL_TIFF_MOST_CHANNELS]; /* which one of a pixel's each channel is */
    bool has_planes, has_tiles;
    /* A block is what is unpacked at once: a tile, a strip if there are planes, or else one row. */
    uint32_t block_width, block_height;
    size_t block_stride;
} vxl_tiff_layout;

/* Converts a row of samples to texels. `rows` has a row for each channel. They are all the same one unless
 * the file has planes. */
void vxl_convert_tiff_row(const vxl_tiff_pixels *pixels, const uint8_t *const rows[], size_t count,
                          uint32_t *texels);
