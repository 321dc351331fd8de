#include "import/images/tiff.h"

#define LOAD(type, row, index) VXL_UNALIGNED(type, (row) + (index) * sizeof(type))

/* libtiff has put samples of whole bytes in the machine's order. */
static inline uint32_t whole_sample(const uint8_t *row, size_t index, uint32_t bits) {
    return bits == 8    ? row[index]
           : bits == 16 ? LOAD(uint16_t, row, index)
           : bits == 32 ? LOAD(uint32_t, row, index)
                        : vxl_packed_sample(row, index, bits);
}

static float float_sample(const uint8_t *row, size_t index, uint32_t bits) {
    if (bits != 64)
        return bits == 32 ? LOAD(float, row, index) : vxl_half_to_float(LOAD(uint16_t, row, index));
    const double value = LOAD(double, row, index);
    return value > 1 ? 1 : value < 0 ? 0 : (float)value;
}

static uint32_t byte_of(float share) {
    return share < 1 ? (uint32_t)(2 * UINT8_MAX * share + 1) / 2 : UINT8_MAX;
}

/* `values` are the channels, from 0 to 1. */
static inline uint32_t texel_of_values(const vxl_tiff_pixels *pixels, const float values[]) {
    const float alpha = pixels->has_alpha ? values[pixels->channels - 1] : 1;
    const float gain = pixels->is_premultiplied && alpha > 0 ? 1 / alpha : 1;
    float rgba[4] = {[3] = alpha};
    for (int i = 0; i < 3; i++) {
        const float value = gain * values[pixels->colours >= VXL_TIFF_RGB ? i : 0];
        const float inverse = value < 1 ? 1 - value : 0;
        rgba[i] = pixels->colours == VXL_TIFF_CMYK
                      ? inverse * (gain * values[3] < 1 ? 1 - gain * values[3] : 0)
                  : pixels->colours == VXL_TIFF_INVERTED_GREY ? inverse
                                                              : value;
    }
    return pixels->is_float ? vxl_texel_of_light(pixels->srgb, rgba, false)
                            : vxl_texel(byte_of(rgba[0]), byte_of(rgba[1]), byte_of(rgba[2]), byte_of(alpha));
}

static void convert_any(const vxl_tiff_pixels *pixels, const uint8_t *const rows[], size_t count,
                        uint32_t *texels) {
    const float unit = pixels->is_float ? 1 : 1 / (float)(((uint64_t)1 << pixels->bits) - 1);
    float values[VXL_TIFF_MOST_CHANNELS] = {0};
    for (size_t x = 0; x < count; x++) {
        for (size_t i = 0; i < pixels->channels; i++) {
            const size_t index = pixels->firsts[i] + x * pixels->step;
            values[i] = pixels->is_float ? float_sample(rows[i], index, pixels->bits)
                                         : unit * (float)whole_sample(rows[i], index, pixels->bits);
        }
        texels[x] = texel_of_values(pixels, values);
        if (pixels->colours == VXL_TIFF_PALETTE)
            texels[x] = (texels[x] & VXL_TEXEL_ALPHA) |
                        pixels->palette[whole_sample(rows[0], x * pixels->step, pixels->bits)];
    }
}

/* Converts grey or RGB of 8 or 16 bits, with straight alpha or none: nearly every file. */
static inline void convert_plain(const vxl_tiff_pixels *pixels, uint32_t bits, const uint8_t *const rows[],
                                 size_t count, uint32_t *texels) {
    const size_t step = pixels->step;
    memset(texels, UINT8_MAX, count * sizeof *texels);
    for (size_t place = 0; place < (pixels->has_alpha ? 4 : 3); place++) {
        const size_t channel = place == 3                        ? pixels->channels - 1
                               : pixels->colours == VXL_TIFF_RGB ? place
                                                                 : 0;
        const uint8_t *row = rows[channel] + pixels->firsts[channel] * bits / 8;
        for (size_t x = 0; x < count; x++) {
            const uint32_t sample = whole_sample(row, x * step, bits);
            ((uint8_t *)texels)[4 * x + place] = (uint8_t)(bits == 8 ? sample : (sample + 128) / 257);
        }
    }
}

void vxl_convert_tiff_row(const vxl_tiff_pixels *pixels, const uint8_t *const rows[], size_t count,
                          uint32_t *texels) {
    const bool is_plain = !pixels->is_float && !pixels->is_premultiplied &&
                          (pixels->colours == VXL_TIFF_GREY || pixels->colours == VXL_TIFF_RGB);
    if (is_plain && pixels->bits == 8)
        convert_plain(pixels, 8, rows, count, texels);
    else if (is_plain && pixels->bits == 16)
        convert_plain(pixels, 16, rows, count, texels);
    else
        convert_any(pixels, rows, count, texels);
}
