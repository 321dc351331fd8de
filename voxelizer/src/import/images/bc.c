#include "import/images/pixels.h"

static uint32_t texel_of_565(uint32_t colour) {
    const uint32_t red = colour >> 11;
    const uint32_t green = colour >> 5 & 63;
    const uint32_t blue = colour & 31;
    return vxl_texel(red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2, 0);
}

static inline uint32_t mix(uint32_t a, uint32_t a_parts, uint32_t b, uint32_t b_parts) {
    const uint32_t parts = a_parts + b_parts;
    uint32_t mixed = 0;
    for (int shift = 0; shift < 24; shift += 8)
        mixed |= ((a >> shift & 0xFF) * a_parts + (b >> shift & 0xFF) * b_parts + parts / 2) / parts << shift;
    return mixed;
}

/* Unpacks a block's colours. Only in BC1, which has no separate alpha, can their order choose a clear one. */
static inline void unpack_colours(const uint8_t *block, bool is_alone, uint32_t texels[16]) {
    const bool has_clear = is_alone && vxl_little16(block) <= vxl_little16(block + 2);
    const uint32_t alpha = is_alone ? VXL_TEXEL_ALPHA : 0;
    const uint32_t a = texel_of_565(vxl_little16(block));
    const uint32_t b = texel_of_565(vxl_little16(block + 2));
    const uint32_t colours[4] = {alpha | a, alpha | b,
                                 alpha | (has_clear ? mix(a, 1, b, 1) : mix(a, 2, b, 1)),
                                 has_clear ? 0 : alpha | mix(a, 1, b, 2)};
    const uint32_t indices = vxl_little32(block + 4);
    for (int i = 0; i < 16; i++)
        texels[i] = colours[indices >> 2 * i & 3];
}

/* Adds one channel's values, each times `unit`, to the texels, or to opaque black if it `is_first`. */
static inline void add_channel(const uint8_t *block, uint32_t unit, bool is_first, uint32_t texels[16]) {
    uint32_t values[8] = {block[0], block[1], [7] = UINT8_MAX};
    const uint32_t steps = block[0] > block[1] ? 7 : 5;
    for (uint32_t step = 1; step < steps; step++)
        values[1 + step] = (values[0] * (steps - step) + values[1] * step + steps / 2) / steps;
    const uint64_t indices = vxl_little16(block + 2) | (uint64_t)vxl_little32(block + 4) << 16;
    for (int i = 0; i < 16; i++)
        texels[i] = (is_first ? VXL_TEXEL_ALPHA : texels[i]) | values[indices >> 3 * i & 7] * unit;
}

void vxl_unpack_bc1(const uint8_t *block, uint32_t texels[16]) {
    unpack_colours(block, true, texels);
}

void vxl_unpack_bc2(const uint8_t *block, uint32_t texels[16]) {
    unpack_colours(block + 8, false, texels);
    for (int i = 0; i < 16; i++)
        texels[i] |= (block[i / 2] >> i % 2 * 4 & 15U) * vxl_texel(0, 0, 0, 17);
}

void vxl_unpack_bc3(const uint8_t *block, uint32_t texels[16]) {
    unpack_colours(block + 8, false, texels);
    add_channel(block, vxl_texel(0, 0, 0, 1), false, texels);
}

void vxl_unpack_bc4(const uint8_t *block, uint32_t texels[16]) {
    add_channel(block, vxl_texel(1, 1, 1, 0), true, texels);
}

void vxl_unpack_bc5(const uint8_t *block, uint32_t texels[16]) {
    add_channel(block, vxl_texel(1, 0, 0, 0), true, texels);
    add_channel(block + 8, vxl_texel(0, 1, 0, 0), false, texels);
}
