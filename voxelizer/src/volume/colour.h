/* The colour channel. A colour is sRGB with red in the low byte, and an alpha of 1 to 127 in the top one. It
 * is also the leaf node of an octree. */
#pragma once

#include "volume/channels.h"

enum { VXL_LEAF_OPAQUE = 127, VXL_LEAF_RGB = 0xFFFFFF, VXL_GREY_LEAF = 0x7FC8C8C8 };

/* Other tools' leaves may have an alpha of 0. They are opaque. */
static inline uint32_t vxl_alpha_of_leaf(uint32_t leaf) {
    return leaf >> 24 ? leaf >> 24 : VXL_LEAF_OPAQUE;
}

/* Returns the leaf's colour with an alpha from 0 to 255. */
static inline uint32_t vxl_rgba_of_leaf(uint32_t leaf) {
    const uint32_t alpha = vxl_alpha_of_leaf(leaf);
    return (leaf & VXL_LEAF_RGB) | (2 * alpha + alpha / 64) << 24;
}

enum { VXL_SRGB_STEPS = 4096 };

/* The sRGB transfer function, both ways. */
struct vxl_srgb_tables {
    float linear[256], ends[256];      /* by byte: its light, and the light at which the next byte begins */
    uint8_t bytes[VXL_SRGB_STEPS + 1]; /* by light, in even steps: the right byte, or the one below it */
};

void vxl_tabulate_srgb(vxl_srgb_tables *srgb);
