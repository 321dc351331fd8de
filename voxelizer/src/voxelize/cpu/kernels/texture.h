/* Samples and filters the scene's textures, as shaders/texture.glsl does. */
#pragma once

#include "voxelize/cpu/kernels/fragment.h"

/* One mipmap level, and a triangle's place on it. */
typedef struct sampling {
    const uint32_t *texels; /* NULL if there is no texture */
    int32_t size[2];
    uint32_t wrap[2];
    float uvs[2][3]; /* by axis and corner */
} sampling;

typedef struct linear_rgb {
    floats of[3];
} linear_rgb;

/* `wraps` has the two modes in its lowest bits. */
KERNEL sampling sampling_of(const vxl_target *target, uint32_t first_texel, const uint16_t size[2],
                            uint32_t wraps, const float uvs[3][2]) {
    const uint32_t mask = (1U << VXL_SAMPLING_WRAP_BITS) - 1;
    /* A patch's level may start before the array, where pointer arithmetic may not go. */
    const uintptr_t start = (uintptr_t)target->texels + (uintptr_t)(int32_t)first_texel * sizeof(uint32_t);
    return (sampling){size[0] > 0 ? (const uint32_t *)start : NULL, // NOLINT(performance-no-int-to-ptr)
                      {size[0], size[1]},
                      {wraps & mask, wraps >> VXL_SAMPLING_WRAP_BITS & mask},
                      {{uvs[0][0], uvs[1][0], uvs[2][0]}, {uvs[0][1], uvs[1][1], uvs[2][1]}}};
}

KERNEL floats coordinate_at(const sampling *s, int axis, weights at) {
    return interpolated(at, s->uvs[axis][0], s->uvs[axis][1], s->uvs[axis][2]);
}

/* Wraps a texture coordinate, and scales it to lie between 0 and the level's size. */
KERNEL floats in_texels(const sampling *s, int axis, floats coordinate) {
    if (s->wrap[axis] == VXL_SAMPLING_REPEAT)
        coordinate = fraction(coordinate);
    else if (s->wrap[axis] == VXL_SAMPLING_MIRROR)
        coordinate = 1 - magnitude(1 - 2 * fraction(0.5F * coordinate));
    else
        coordinate = clamped(coordinate, 0, 1);
    return coordinate * (float)s->size[axis];
}

/* A folded patch repeats, and keeps the rows of the level's upper half after its last. */
KERNEL sampling as_repeating(const sampling *s) {
    sampling repeating = *s;
    repeating.wrap[1] = VXL_SAMPLING_REPEAT;
    return repeating;
}

KERNEL ints folded_rows(const sampling *s, ints rows) {
    return rows + ((rows < s->size[1] / 2) & s->size[1]);
}

KERNEL ints nearest_along(const sampling *s, int axis, weights at) {
    return truncated(
        lesser(in_texels(s, axis, coordinate_at(s, axis, at)), every((float)(s->size[axis] - 1))));
}

/* The usual mode is tested first, so that it pays nothing for patches. */
KERNEL ints nearest_rows(const sampling *s, weights at) {
    const sampling repeating = as_repeating(s);
    if (__builtin_expect(s->wrap[1] == VXL_SAMPLING_REPEAT, true))
        return nearest_along(&repeating, 1, at);
    return s->wrap[1] == VXL_SAMPLING_FOLDED ? folded_rows(s, nearest_along(&repeating, 1, at))
                                             : nearest_along(s, 1, at);
}

/* Opaque white where there is no texture. */
KERNEL words nearest_texels(const sampling *s, weights at) {
    if (!s->texels)
        return ~(words){0};
    const ints columns = nearest_along(s, 0, at);
    return gather(s->texels, nearest_rows(s, at) * s->size[0] + columns);
}

KERNEL floats alpha_of(words texels) {
    return as_floats((ints)(texels >> 24)) / 255;
}

/* Texels are decoded and mixed in 16 bits, two channels to a lane. */
enum { LINEAR_WHITE = 65280 };

KERNEL shorts every_short(uint16_t value) {
    return value + (shorts){0};
}

/* Decodes the sRGB values in the high bytes to linear. The curve is a minimax fit, within 0.08 of a byte's
 * step and exact for white. A table would cost a gather for each channel. */
KERNEL shorts decoded(shorts x) {
    const shorts inner = 37198 + high_product(x, 34068 - high_product(x, every_short(7283)));
    const shorts curve = 71 + high_product(x, 1808 + high_product(x, inner));
    const shorts is_dark = (shorts)(x <= 10 << 8);
    return curve ^ ((curve ^ high_product(x, every_short(5085))) & is_dark);
}

KERNEL shorts red_and_blue(words texels) {
    return decoded((shorts)texels << 8);
}

KERNEL shorts greens(words first, words second) {
    return decoded((shorts)((first & 0xFF00) | (second & 0xFF00) << 16));
}

/* Green is in the lanes' low halves. */
KERNEL linear_rgb as_linear_rgb(shorts red_blue, shorts green) {
    const float scale = 1.0F / LINEAR_WHITE;
    return (linear_rgb){{as_floats((ints)red_blue & 0xFFFF) * scale, as_floats((ints)green & 0xFFFF) * scale,
                         as_floats((ints)((words)red_blue >> 16)) * scale}};
}

KERNEL linear_rgb linear_of(words texels) {
    return as_linear_rgb(red_and_blue(texels), greens(texels, (words){0}));
}

/* Interpolates from a to b. The result is exact where they are equal. */
KERNEL shorts mixed(shorts a, shorts b, shorts share) {
    return a - high_product(a, share) + high_product(b, share);
}

/* The two texels that a tap covers along one axis, and the second's share. */
typedef struct texel_pair {
    ints low, high;
    shorts share;
} texel_pair;

KERNEL texel_pair pair_at(const sampling *s, int axis, floats coordinate, floats sharpness) {
    const floats place = in_texels(s, axis, coordinate) + 0.5F;
    const ints high = truncated(place);
    const floats share = (place - as_floats(high) - 0.5F) * (sharpness * UINT16_MAX) + 0x8000;
    const words whole_share = (words)truncated(clamped(share, 0, UINT16_MAX));
    /* Past an edge lies the other side, or the edge's own texel again. */
    const int32_t back = s->wrap[axis] == VXL_SAMPLING_REPEAT ? s->size[axis] : 1;
    return (texel_pair){high - 1 + ((high == 0) & back), high - ((high == s->size[axis]) & back),
                        (shorts)(whole_share | whole_share << 16)};
}

/* A tap is the mean over a rectangle of at most one texel, where each texel is a flat square of colour. It
 * comes in three steps, each short enough for the processor to overlap it with the next vector's. */
typedef struct tap {
    texel_pair x, y;
    words texels[4];
} tap;

KERNEL void fetch_texels(const sampling *s, tap *t) {
    const ints rows[2] = {t->y.low * s->size[0], t->y.high * s->size[0]};
    if (in_all_lanes(t->x.high - t->x.low == 1)) {
        gather_pairs(s->texels, rows[0] + t->x.low, &t->texels[0]);
        gather_pairs(s->texels, rows[1] + t->x.low, &t->texels[2]);
        return;
    }
    for (int i = 0; i < 4; i++)
        t->texels[i] = gather(s->texels, rows[i / 2] + (i % 2 ? t->x.high : t->x.low));
}

KERNEL linear_rgb mean_of(const tap *t) {
    const words *texels = t->texels;
    if (in_all_lanes(((texels[0] ^ texels[1]) | (texels[0] ^ texels[2]) | (texels[0] ^ texels[3])) == 0))
        return linear_of(texels[0]); /* what mixing would give, to the bit */
    const shorts top = mixed(red_and_blue(texels[0]), red_and_blue(texels[1]), t->x.share);
    const shorts bottom = mixed(red_and_blue(texels[2]), red_and_blue(texels[3]), t->x.share);
    const shorts green_rows = mixed(greens(texels[0], texels[2]), greens(texels[1], texels[3]), t->x.share);
    return as_linear_rgb(mixed(top, bottom, t->y.share),
                         mixed(green_rows, (shorts)((words)green_rows >> 16), t->y.share));
}
