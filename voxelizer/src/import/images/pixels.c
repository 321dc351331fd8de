#include "import/images/pixels.h"

#include <srgb.h>

void vxl_unpremultiply(uint32_t *texels, size_t count) {
    for (uint8_t *rgba = (uint8_t *)texels; rgba < (uint8_t *)(texels + count); rgba += 4) {
        for (int channel = 0; rgba[3] != 0 && rgba[3] != UINT8_MAX && channel < 3; channel++)
            rgba[channel] =
                (uint8_t)vxl_min_int((UINT8_MAX * rgba[channel] + rgba[3] / 2) / rgba[3], UINT8_MAX);
    }
}

void vxl_mirror_row(uint32_t *texels, size_t count) {
    for (size_t x = 0; x < count / 2; x++) {
        const uint32_t left = texels[x];
        texels[x] = texels[count - 1 - x];
        texels[count - 1 - x] = left;
    }
}

/* All pixels but the last are loaded as whole words. */
static inline void unpack_bgr(const uint8_t *pixels, size_t bytes, bool has_alpha, size_t count,
                              uint32_t *texels) {
    const uint32_t added = has_alpha ? 0 : VXL_TEXEL_ALPHA;
    for (size_t i = 0; i < count; i++, pixels += bytes) {
        uint32_t bgra = 0;
        if (i + 1 < count)
            memcpy(&bgra, pixels, sizeof bgra);
        else
            memcpy(&bgra, pixels, bytes);
        const uint32_t argb = __builtin_bswap32(bgra);
        texels[i] = argb >> 8 | argb << 24 | added;
    }
}

/* Adds one channel to the texels. A field of whole bytes needs no arithmetic. */
static void unpack_field(const uint8_t *pixels, size_t bytes, uint32_t mask, int channel, size_t count,
                         uint32_t *texels) {
    const int shift = __builtin_ctz(mask);
    if (shift % 8 == 0 && mask >> shift == UINT8_MAX && (size_t)shift / 8 < bytes) {
        for (size_t i = 0; i < count; i++)
            texels[i] |= (uint32_t)pixels[i * bytes + (size_t)shift / 8] << 8 * channel;
        return;
    }
    const uint64_t scale = ((uint64_t)UINT8_MAX << 40) / (mask >> shift);
    for (size_t i = 0; i < count; i++, pixels += bytes) {
        const uint32_t pixel = bytes == 1   ? pixels[0]
                               : bytes == 2 ? vxl_little16(pixels)
                               : bytes == 3 ? vxl_little16(pixels) | (uint32_t)pixels[2] << 16
                                            : vxl_little32(pixels);
        texels[i] |= (uint32_t)((((pixel & mask) >> shift) * scale + (1ULL << 39)) >> 40) << 8 * channel;
    }
}

void vxl_unpack_bit_fields(const vxl_bit_fields *fields, const uint8_t *pixels, size_t count,
                           uint32_t *texels) {
    assert(fields->bytes >= 1 && fields->bytes <= 4);
    const uint32_t *masks = fields->masks;
    const bool is_bgr = masks[0] == 0xFF0000 && masks[1] == 0xFF00 && masks[2] == 0xFF;
    if (is_bgr && fields->bytes == 3 && !masks[3]) {
        unpack_bgr(pixels, 3, false, count, texels);
    } else if (is_bgr && fields->bytes == 4 && (!masks[3] || masks[3] == VXL_TEXEL_ALPHA)) {
        unpack_bgr(pixels, 4, masks[3], count, texels);
    } else {
        for (size_t i = 0; i < count; i++)
            texels[i] = masks[3] ? 0 : VXL_TEXEL_ALPHA;
        for (int channel = 0; channel < 4; channel++) {
            if (masks[channel])
                unpack_field(pixels, fields->bytes, masks[channel], channel, count, texels);
        }
    }
}

uint32_t vxl_packed_sample(const uint8_t *row, size_t index, uint32_t bits) {
    assert(bits <= 16);
    const size_t end = (index + 1) * bits;
    uint32_t covering = 0;
    for (size_t byte = index * bits / 8; byte < (end + 7) / 8; byte++)
        covering = covering << 8 | row[byte];
    return covering >> (0 - end) % 8 & ((1U << bits) - 1);
}

/* A float's exponent and the first 10 bits of its mantissa are the index. Below 2^-13 all is black. */
enum { DROPPED_BITS = 13, OCTAVES = 13, FIRST_STEP = (127 - OCTAVES) << 10, STEPS = OCTAVES << 10 };

struct vxl_srgb_table {
    uint8_t bytes[STEPS];
};

static uint32_t step_of(float light) {
    return (VXL_UNALIGNED(uint32_t, &light) >> DROPPED_BITS) - FIRST_STEP;
}

vxl_status vxl_make_srgb_table(vxl_decoding *image, const vxl_srgb_table **table) {
    vxl_srgb_table *made = NULL;
    VXL_TRY(vxl_image_scratch(image, sizeof *made, &made));
    for (uint32_t byte = 0, step = 0; byte <= UINT8_MAX; byte++) {
        const uint32_t end =
            byte < UINT8_MAX ? step_of((float)vxl_srgb_to_linear((byte + 0.5) / 255)) + 1 : STEPS;
        memset(made->bytes + step, (int)byte, end - step);
        step = end;
    }
    *table = made;
    return VXL_OK;
}

static uint32_t srgb_byte(const vxl_srgb_table *table, float light) {
    return light >= 1 ? UINT8_MAX : light >= 1.0F / (1 << OCTAVES) ? table->bytes[step_of(light)] : 0;
}

uint32_t vxl_texel_of_light(const vxl_srgb_table *table, const float rgba[4], bool is_premultiplied) {
    const float alpha = rgba[3] <= 0 ? 0 : rgba[3] < 1 ? rgba[3] : 1;
    const float gain = is_premultiplied && alpha > 0 && alpha < 1 ? 1 / alpha : 1;
    return vxl_texel(srgb_byte(table, gain * rgba[0]), srgb_byte(table, gain * rgba[1]),
                     srgb_byte(table, gain * rgba[2]), (uint32_t)(2 * UINT8_MAX * alpha + 1) / 2);
}
