/* Oklab (Ottosson, "A perceptual color space for image processing", 2020), in which equal distances look
 * about equally different. */
#pragma once

#include "volume/colour.h"

#include <srgb.h>

enum { VXL_OKLAB_AXES = 4 };

/* Lightness, two axes of hue, and how clear it is. */
typedef struct vxl_oklab {
    float on[VXL_OKLAB_AXES];
} vxl_oklab;

static inline vxl_oklab vxl_oklab_of_light(const float light[3]) {
    const float r = light[0];
    const float g = light[1];
    const float b = light[2];
    const float l = cbrtf(0.4122214708F * r + 0.5363325363F * g + 0.0514459929F * b);
    const float m = cbrtf(0.2119034982F * r + 0.6806995451F * g + 0.1073969566F * b);
    const float s = cbrtf(0.0883024619F * r + 0.2817188376F * g + 0.6299787005F * b);
    return (vxl_oklab){{0.2104542553F * l + 0.7936177850F * m - 0.0040720468F * s,
                        1.9779984951F * l - 2.4285922050F * m + 0.4505937099F * s,
                        0.0259040371F * l + 0.7827717662F * m - 0.8086757660F * s}};
}

/* Any translucency is a long way from opaque, so that a wall is not given a colour of glass. */
static inline vxl_oklab vxl_oklab_of_leaf(const float linear[256], uint32_t leaf) {
    vxl_oklab shade = vxl_oklab_of_light(
        (const float[]){linear[leaf & 0xFF], linear[leaf >> 8 & 0xFF], linear[leaf >> 16 & 0xFF]});
    const uint32_t alpha = vxl_alpha_of_leaf(leaf);
    shade.on[3] = alpha == VXL_LEAF_OPAQUE ? 0 : 1 - (float)alpha / (2 * VXL_LEAF_OPAQUE);
    return shade;
}

static inline float vxl_squared_difference(const vxl_oklab *a, const vxl_oklab *b) {
    float sum = 0;
    for (int axis = 0; axis < VXL_OKLAB_AXES; axis++)
        sum += (a->on[axis] - b->on[axis]) * (a->on[axis] - b->on[axis]);
    return sum;
}
