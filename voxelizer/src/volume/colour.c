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

static void from_means(const vxl_srgb_tables *srgb, const vxl_mean *means, size_t count, uint32_t *colours) {
    for (size_t i = 0; i < count; i++) {
        const float *parts = means[i].parts;
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is positive
        uint32_t colour = (uint32_t)(parts[ALPHA] / means[i].filled + 0.5F) << 24;
        for (int part = 0; part < ALPHA; part++) {
            const float light = parts[part] / parts[ALPHA];
            const uint32_t byte = srgb->bytes[(uint32_t)(light * VXL_SRGB_STEPS)];
            colour |= (byte + (light >= srgb->ends[byte])) << 8 * part;
        }
        colours[i] = colour;
    }
}

const vxl_channel_type vxl_colour_channel = {"colours", .to_means = to_means, .from_means = from_means};
