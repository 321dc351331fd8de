#include "scene/mipmaps.h"

#include <srgb.h>
#include <voxelizer/scene.h>

enum { LINEAR_ONE = 8191 };

typedef struct gamma_tables {
    uint16_t to_linear[256];
    uint8_t to_srgb[LINEAR_ONE + 1];
} gamma_tables;

static void fill_tables(gamma_tables *tables) {
    int linear = 0;
    for (int byte = 0; byte < 256; byte++) {
        tables->to_linear[byte] = (uint16_t)lround(LINEAR_ONE * vxl_srgb_to_linear(byte / 255.0));
        const double next_starts = LINEAR_ONE * vxl_srgb_to_linear((byte + 0.5) / 255);
        for (; linear <= LINEAR_ONE && linear < next_starts; linear++)
            tables->to_srgb[linear] = (uint8_t)byte;
    }
}

/* The texels that one of the next level covers along an axis. On an odd side it reaches into a third. */
typedef struct texel_span {
    uint32_t count;
    float shares[3];
} texel_span;

static texel_span span_of(uint32_t index, uint32_t side) {
    if (side == 1)
        return (texel_span){1, {1}};
    if (side % 2 == 0)
        return (texel_span){2, {0.5F, 0.5F}};
    const uint32_t half = side / 2;
    const float each = 1 / (float)side;
    return (texel_span){3, {(float)(half - index) * each, (float)half * each, (float)(index + 1) * each}};
}

static uint32_t mean_texel(const gamma_tables *tables, const uint32_t *corner, size_t row_length,
                           texel_span columns, texel_span rows) {
    float sums[3] = {0};
    float alpha = 0;
    for (size_t y = 0; y < rows.count; y++) {
        for (size_t x = 0; x < columns.count; x++) {
            const uint32_t texel = corner[y * row_length + x];
            const float weight = rows.shares[y] * columns.shares[x] * (float)(texel >> 24);
            alpha += weight;
            for (int channel = 0; channel < 3; channel++)
                sums[channel] += weight * (float)tables->to_linear[texel >> 8 * channel & 0xFF];
        }
    }
    if (alpha == 0)
        return corner[0];
    uint32_t texel = (alpha < 1 ? 1 : (uint32_t)(alpha + 0.5F)) << 24; /* a little never rounds to none */
    for (int channel = 0; channel < 3; channel++)
        texel |= (uint32_t)tables->to_srgb[(int)(sums[channel] / alpha + 0.5F)] << 8 * channel;
    return texel;
}

/* The usual case, which needs no weights. */
static uint32_t mean_of_opaque_square(const gamma_tables *tables, const uint32_t *corner, size_t row_length) {
    const uint32_t square[4] = {corner[0], corner[1], corner[row_length], corner[row_length + 1]};
    uint32_t texel = 0xFF000000U;
    for (int shift = 0; shift < 24; shift += 8) {
        uint32_t sum = 2;
        for (int i = 0; i < 4; i++)
            sum += tables->to_linear[square[i] >> shift & 0xFF];
        texel |= (uint32_t)tables->to_srgb[sum / 4] << shift;
    }
    return texel;
}

static void halve(const gamma_tables *tables, const uint32_t *source, uint32_t width, uint32_t height,
                  bool opaque, uint32_t *next) {
    const bool in_squares = opaque && width % 2 == 0 && height % 2 == 0;
    for (uint32_t y = 0; y < vxl_level_side(height, 1); y++) {
        for (uint32_t x = 0; x < vxl_level_side(width, 1); x++) {
            const uint32_t *corner = source + 2 * ((size_t)y * width + x);
            *next++ = in_squares ? mean_of_opaque_square(tables, corner, width)
                                 : mean_texel(tables, corner, width, span_of(x, width), span_of(y, height));
        }
    }
}

void vxl_make_mipmaps(const vxl_texture *texture, uint32_t *texels) {
    gamma_tables tables;
    fill_tables(&tables);
    for (uint32_t level = 0; level + 1 < texture->level_count; level++)
        halve(&tables, texels + texture->first_texel[level], vxl_level_side(texture->width, level),
              vxl_level_side(texture->height, level), texture->alpha == VXL_ALPHA_OPAQUE,
              texels + texture->first_texel[level + 1]);
}
