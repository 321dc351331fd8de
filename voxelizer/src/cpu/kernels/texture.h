/* Filtering over the scene's texels, as in shaders/texture.glsl. */
#pragma once

#include "cpu/kernels/surface.h"

/* One mipmap level, and a triangle's place on it. */
typedef struct sampling {
    const uint32_t *texels; /* NULL if there is no texture */
    int32_t size[2];
    uint32_t wrap[2];
    float uvs[2][3]; /* by axis and corner */
} sampling;

typedef struct colours {
    floats of[3];
} colours;

/* `wraps` has the two modes in its lowest bits. */
KERNEL sampling sampling_of(const vxl_canvas *canvas, uint32_t first_texel, const uint16_t size[2],
                            uint32_t wraps, const float uvs[3][2]) {
    const uint32_t mask = (1U << VXL_SAMPLING_WRAP_BITS) - 1;
    return (sampling){size[0] > 0 ? canvas->texels + first_texel : NULL,
                      {size[0], size[1]},
                      {wraps & mask, wraps >> VXL_SAMPLING_WRAP_BITS & mask},
                      {{uvs[0][0], uvs[1][0], uvs[2][0]}, {uvs[0][1], uvs[1][1], uvs[2][1]}}};
}

KERNEL floats coordinate_at(const sampling *s, int axis, weights at) {
    return interpolated(at, s->uvs[axis][0], s->uvs[axis][1], s->uvs[axis][2]);
}

/* From 0 to the level's size. */
KERNEL floats in_texels(const sampling *s, int axis, floats coordinate) {
    if (s->wrap[axis] == VXL_SAMPLING_REPEAT)
        coordinate = fraction(coordinate);
    else if (s->wrap[axis] == VXL_SAMPLING_MIRROR)
        coordinate = 1 - magnitude(1 - 2 * fraction(0.5F * coordinate));
    else
        coordinate = clamped(coordinate, 0, 1);
    return coordinate * (float)s->size[axis];
}

/* Opaque white where there is no texture. */
KERNEL words nearest_texels(const sampling *s, weights at) {
    if (!s->texels)
        return ~(words){0};
    ints place[2];
    for (int axis = 0; axis < 2; axis++)
        place[axis] = truncated(
            lesser(in_texels(s, axis, coordinate_at(s, axis, at)), every((float)(s->size[axis] - 1))));
    return gather(s->texels, place[1] * s->size[0] + place[0]);
}

KERNEL floats alpha_of(words texels) {
    return as_floats((ints)(texels >> 24)) / 255;
}

/* A minimax fit to the sRGB curve, within 0.06 of a byte's step and exact for white. A table would cost a
 * gather. The byte counts in `unit`s. */
KERNEL floats decoded(words bits, float unit) {
    const floats x = as_floats((ints)bits);
    const float per = 1 / (255 * unit);
    const floats curve = (((-0.10986008F * per * per * per * per * x + 0.51575577F * per * per * per) * x +
                           0.56540481F * per * per) *
                              x +
                          0.02762004F * per) *
                             x +
                         0.00107945F;
    return choose(x < 10.5F * unit, x * (per / 12.92F), curve);
}

KERNEL colours linear_of(words texels) {
    return (colours){
        {decoded(texels & 0xFF, 1), decoded(texels & 0xFF00, 0x100), decoded(texels >> 8 & 0xFF00, 0x100)}};
}

KERNEL colours mixed(colours a, colours b, floats share) {
    for (int channel = 0; channel < 3; channel++)
        a.of[channel] += (b.of[channel] - a.of[channel]) * share;
    return a;
}

/* The two texels that a tap covers along one axis, and the second's share. */
typedef struct texel_pair {
    ints low, high;
    floats share;
} texel_pair;

KERNEL texel_pair pair_at(const sampling *s, int axis, floats coordinate, floats sharpness) {
    const floats place = in_texels(s, axis, coordinate) + 0.5F;
    const ints high = truncated(place);
    /* Past an edge lies the other side, or the edge's own texel again. */
    const int32_t back = s->wrap[axis] == VXL_SAMPLING_REPEAT ? s->size[axis] : 1;
    return (texel_pair){high - 1 + ((high == 0) & back), high - ((high == s->size[axis]) & back),
                        clamped((place - as_floats(high) - 0.5F) * sharpness + 0.5F, 0, 1)};
}

/* The mean over a rectangle of at most one texel, where each texel is a flat square of colour. */
KERNEL colours tap(const sampling *s, const floats uv[2], const floats sharpness[2]) {
    const texel_pair x = pair_at(s, 0, uv[0], sharpness[0]);
    const texel_pair y = pair_at(s, 1, uv[1], sharpness[1]);
    const ints rows[2] = {y.low * s->size[0], y.high * s->size[0]};
    words texels[4];
    if (in_all_lanes(x.high - x.low == 1)) {
        gather_pairs(s->texels, rows[0] + x.low, &texels[0]);
        gather_pairs(s->texels, rows[1] + x.low, &texels[2]);
    } else {
        for (int i = 0; i < 4; i++)
            texels[i] = gather(s->texels, rows[i / 2] + (i % 2 ? x.high : x.low));
    }
    if (in_all_lanes(((texels[0] ^ texels[1]) | (texels[0] ^ texels[2]) | (texels[0] ^ texels[3])) == 0))
        return linear_of(texels[0]); /* what mixing would give, to the bit */
    return mixed(mixed(linear_of(texels[0]), linear_of(texels[1]), x.share),
                 mixed(linear_of(texels[2]), linear_of(texels[3]), x.share), y.share);
}
