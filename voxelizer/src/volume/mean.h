/* Mean colours of cubes. Each is the sum of an eighth of its children's, in their order, so a tree gives the
 * same whether it is in memory or streamed. */
#pragma once

#include "volume/volume.h"

#include <srgb.h>

enum { VXL_GUESSES = 4096 };

/* The sRGB transfer function as tables. No step of the guesses spans more than two bytes. */
typedef struct vxl_transfer {
    float linear[256], ends[256]; /* by byte: its light, and where the next one's begins */
    uint8_t guesses[VXL_GUESSES + 1];
} vxl_transfer;

static inline void vxl_tabulate_transfer(vxl_transfer *transfer) {
    vxl_tabulate_linear(transfer->linear);
    for (uint32_t byte = 0, step = 0; byte < 256; byte++) {
        transfer->ends[byte] = (float)vxl_srgb_to_linear((byte + 0.5) / 255);
        for (; step <= VXL_GUESSES && (float)step < transfer->ends[byte] * VXL_GUESSES; step++)
            transfer->guesses[step] = (uint8_t)byte;
    }
}

/* Over a cube's whole volume, in which an empty cell counts as zero. */
typedef struct vxl_mean {
    float light[3]; /* linear, times alpha */
    float alpha;
    float filled;
} vxl_mean;

static inline vxl_mean vxl_mean_of_leaf(const float linear[256], uint32_t leaf) {
    const float alpha = (float)vxl_alpha_of_leaf(leaf);
    return (vxl_mean){
        {alpha * linear[leaf & 0xFF], alpha * linear[leaf >> 8 & 0xFF], alpha * linear[leaf >> 16 & 0xFF]},
        alpha,
        1};
}

static inline void vxl_add_eighth(vxl_mean *mean, vxl_mean part) {
    for (int channel = 0; channel < 3; channel++)
        mean->light[channel] += part.light[channel] / VXL_BLOCK_NODES;
    mean->alpha += part.alpha / VXL_BLOCK_NODES;
    mean->filled += part.filled / VXL_BLOCK_NODES;
}

static inline uint32_t vxl_leaf_of_mean(const vxl_transfer *transfer, const vxl_mean *mean) {
    uint32_t leaf = (uint32_t)(mean->alpha / mean->filled + 0.5F)
                    << 24; // NOLINT(bugprone-incorrect-roundings): positive
    for (int channel = 0; channel < 3; channel++) {
        const float light = mean->light[channel] / mean->alpha;
        uint32_t byte = transfer->guesses[(uint32_t)(light * VXL_GUESSES)];
        byte += light >= transfer->ends[byte];
        leaf |= byte << 8 * channel;
    }
    return leaf;
}
