/* From the ways that files store pixels to texels: 8-bit sRGB with straight alpha, red in the low byte. */
#pragma once

#include "import/images/decoding.h"
#include "scene/texture.h"

static inline uint32_t vxl_texel(uint32_t red, uint32_t green, uint32_t blue, uint32_t alpha) {
    return red | green << 8 | blue << 16 | alpha << 24;
}

void vxl_unpremultiply(uint32_t *texels, size_t count);
void vxl_mirror_row(uint32_t *texels, size_t count);

/* Little-endian pixels of 1 to 4 bytes, with a mask for each of red, green, blue and alpha. A missing colour
 * is 0, and a missing alpha is opaque. */
typedef struct vxl_bit_fields {
    size_t bytes;
    uint32_t masks[4];
} vxl_bit_fields;

void vxl_unpack_bit_fields(const vxl_bit_fields *fields, const uint8_t *pixels, size_t count,
                           uint32_t *texels);
/* Sample `index` of a row whose samples have up to 16 bits each, the highest first. */
uint32_t vxl_packed_sample(const uint8_t *row, size_t index, uint32_t bits);

static inline float vxl_half_to_float(uint32_t half) {
    const uint32_t exponent = half >> 10 & 31;
    const uint32_t mantissa = half & 0x3FF;
    const uint32_t bits = (exponent == 31 ? 255 : exponent + 127 - 15) << 23 | mantissa << 13;
    float size = (float)mantissa * 0x1p-24F;
    if (exponent != 0)
        memcpy(&size, &bits, sizeof size);
    return half & 0x8000 ? -size : size;
}

/* A table of the sRGB byte for each half-float from 0 to 1. It lasts until the decoder returns. */
typedef struct vxl_srgb_table vxl_srgb_table;
vxl_status vxl_make_srgb_table(vxl_decoding *image, const vxl_srgb_table **table);
/* Makes a texel from linear light, clamped to [0, 1]. NaN is 0 as a colour, and opaque as alpha. */
uint32_t vxl_texel_of_light(const vxl_srgb_table *table, const float rgba[4], bool is_premultiplied);

/* Direct3D's block compression. Each of these functions unpacks a block to 4 by 4 texels, row by row. */
typedef void (*vxl_texel_block_fn)(const uint8_t *block, uint32_t texels[16]);

/* These take blocks of 8 bytes. BC4 is grey. */
void vxl_unpack_bc1(const uint8_t *block, uint32_t texels[16]);
void vxl_unpack_bc4(const uint8_t *block, uint32_t texels[16]);
/* These take blocks of 16 bytes. BC5 is red and green. */
void vxl_unpack_bc2(const uint8_t *block, uint32_t texels[16]);
void vxl_unpack_bc3(const uint8_t *block, uint32_t texels[16]);
void vxl_unpack_bc5(const uint8_t *block, uint32_t texels[16]);
void vxl_unpack_bc7(const uint8_t *block, uint32_t texels[16]);
