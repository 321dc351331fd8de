#include "volume/colour.h"

#include <srgb.h>

enum { ALPHA = 3 };

void vxl_tabulate_srgb(vxl_srgb_tables *srgb) {
    vxl_tabulate_linear(srgb->linear);
    for (uint32_t byte = 0, step = 0; byte < 256; byte++) {
        srgb->ends[byte] = (float)vxl_srgb_to_linear((byte + 0.5) / 255);
        for (; step <= VXL_SRGB_STEPS && (float)step < srgb->ends[byte] * VXL_SRGB_STEPS; step++)
            srgb->bytes[step] = (uint8_t)byte;
    }
}

/* Colours are averaged in linear light, weighted by their alpha. */
static void to_means(const vxl_srgb_tables *srgb, const uint32_t *colours, size_t count, vxl_mean *means) {
    const float *linear = srgb->linear;
    for (size_t i = 0; i < count; i++) {
        const uint32_t colour = colours[i];
        const float alpha = (float)vxl_alpha_of_leaf(colour);
        means[i] = (vxl_mean){{alpha * linear[colour & 0xFF], alpha * linear[colour >> 8 & 0xFF],
                               alpha * linear[colour >> 16 & 0xFF], alpha},
                              1};
    }
}

static inline uint32_t srgb_of_means(const vxl_srgb_tables *srgb, const float parts[3], float weight) {
    uint32_t rgb = 0;
    for (int part = 0; part < 3; part++) {
        const float light = parts[part] / weight;
        const uint32_t byte = srgb->bytes[(uint32_t)(light * VXL_SRGB_STEPS)];
        rgb |= (byte + (light >= srgb->ends[byte])) << 8 * part;
    }
    return rgb;
}

static void from_means(const vxl_srgb_tables *srgb, const vxl_mean *means, size_t count, uint32_t *colours) {
    for (size_t i = 0; i < count; i++) {
        const float *parts = means[i].parts;
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is positive
        const uint32_t alpha = (uint32_t)(parts[ALPHA] / means[i].filled + 0.5F);
        colours[i] = alpha << 24 | srgb_of_means(srgb, parts, parts[ALPHA]);
    }
}

const vxl_channel_type vxl_colour_channel = {"colour", "colours", .to_means = to_means,
                                             .from_means = from_means};

/* Emission is averaged in linear light too. */
static void emission_to_means(const vxl_srgb_tables *srgb, const uint32_t *values, size_t count,
                              vxl_mean *means) {
    const float *linear = srgb->linear;
    for (size_t i = 0; i < count; i++) {
        const uint32_t rgb = values[i];
        means[i] = (vxl_mean){{linear[rgb & 0xFF], linear[rgb >> 8 & 0xFF], linear[rgb >> 16 & 0xFF]}, 1};
    }
}

static void emission_from_means(const vxl_srgb_tables *srgb, const vxl_mean *means, size_t count,
                                uint32_t *values) {
    for (size_t i = 0; i < count; i++)
        values[i] = srgb_of_means(srgb, means[i].parts, means[i].filled);
}

const vxl_channel_type vxl_emission_channel = {"emission", "emission colours", .to_means = emission_to_means,
                                               .from_means = emission_from_means};
