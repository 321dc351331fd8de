/* Mean colours of cubes. Each is the sum of an eighth of its children's, in their order, so a tree gives the
 * same whether it is in memory or streamed. */
#pragma once

#include "base/srgb.h"
#include "octree/source.h"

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

static inline uint32_t vxl_leaf_of_mean(const vxl_mean *mean) {
    uint32_t leaf = (uint32_t)lroundf(mean->alpha / mean->filled) << 24;
    for (int channel = 0; channel < 3; channel++)
        leaf |= (uint32_t)vxl_linear_to_srgb_byte(mean->light[channel] / mean->alpha) << 8 * channel;
    return leaf;
}
