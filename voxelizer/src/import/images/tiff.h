/* How a TIFF stores its pixels, and from its samples, as libtiff unpacks them, to texels. */
#pragma once

#include "import/images/pixels.h"

enum { VXL_TIFF_MOST_CHANNELS = 5 };

typedef struct vxl_tiff_pixels {
    enum { VXL_TIFF_GREY, VXL_TIFF_INVERTED_GREY, VXL_TIFF_PALETTE, VXL_TIFF_RGB, VXL_TIFF_CMYK } colours;
    uint32_t bits; /* of a sample: 1 to 16 or 32, or for a float 16, 32 or 64 */
    bool is_float, has_alpha, is_premultiplied;
    size_t channels;                       /* those of the colour, then alpha if there is one */
    size_t firsts[VXL_TIFF_MOST_CHANNELS]; /* each one's first sample in its row */
    size_t step;                           /* samples from one pixel to the next */
    const uint32_t *palette;               /* with an entry for every value */
    const vxl_srgb_table *srgb;            /* for floats */
} vxl_tiff_pixels;

/* Converts a row of samples to texels. `rows` has a row for each channel. They are all the same one unless
 * the file has planes. */
void vxl_convert_tiff_row(const vxl_tiff_pixels *pixels, const uint8_t *const rows[], size_t count,
                          uint32_t *texels);
