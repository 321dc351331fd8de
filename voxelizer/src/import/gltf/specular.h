/* The base colour of the specular-glossiness model, in which a metal is black but for its specular colour. */
#pragma once

#include "base/input.h"
#include "base/vector.h"

#define VXL_DIELECTRIC_SPECULAR 0.04 /* what other things than metals reflect */

/* Moves `colour` from the diffuse colour towards the specular one, and returns how far, from 0 to 1. Both are
 * linear. A diffuse colour that is half as bright as the specular one stays, since many exporters write the
 * strength of a highlight there, or leave it white. */
static inline float vxl_mix_specular(const float specular[3], float colour[3]) {
    const double excess = vxl_max(vxl_max(specular[0], specular[1]), specular[2]) - VXL_DIELECTRIC_SPECULAR;
    const double diffuse = vxl_max(vxl_max(colour[0], colour[1]), colour[2]);
    const float share =
        (float)vxl_clamp((excess - 2 * diffuse) / vxl_max(excess, VXL_DIELECTRIC_SPECULAR), 0, 1);
    for (int channel = 0; channel < 3; channel++)
        colour[channel] += share * (specular[channel] - colour[channel]);
    return share;
}

/* Exporters write a grey specular factor, without a texture, for the strength of a highlight. So it counts
 * only where there is no diffuse texture, and the diffuse factor is nearly black. */
static inline bool vxl_is_grey(const float specular[3]) {
    return specular[0] == specular[1] && specular[1] == specular[2];
}

static inline bool vxl_is_nearly_black(const float diffuse[3]) {
    return vxl_max(vxl_max(diffuse[0], diffuse[1]), diffuse[2]) < 0.03;
}

/* A factor, times an image if `file` is not NULL. */
typedef struct vxl_colour_input {
    float factor[3];
    const vxl_input *file;
    uint32_t size[2];
} vxl_colour_input;

/* The work of vxl_mix_specular() on two images, which are resampled to one size. */
typedef struct vxl_specular_mix {
    vxl_colour_input diffuse, specular;
    uint32_t size[2];
    uint32_t *texels;       /* blue in the low byte, and the diffuse image's alpha; the caller frees them */
    double metallic;        /* the mean share of the specular colour */
    bool has_read_specular; /* if so, a failure is the diffuse image's */
} vxl_specular_mix;

/* Leaves `texels` NULL if no specular colour is bright enough to count, since the diffuse image then serves.
 * Any thread may call it, with a context of its own. */
vxl_status vxl_mix_specular_images(vxl_context *context, vxl_specular_mix *mix);
