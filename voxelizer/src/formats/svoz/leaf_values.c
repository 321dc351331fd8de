/* Encodes and decodes the channels of a segment that have a value for each leaf. A bit says whether a leaf's
 * value differs from the one before. For those that do, further streams hold the steps from one to the next.
 */
#include "base/arrays.h"
#include "formats/svoz/svoz.h"
#include "volume/normal.h"

#include <math.h>

typedef struct value_coding {
    enum vxl_svoz_stream changes; /* the streams of steps follow it */
    size_t step_streams;
    /* Sets the streams to the steps that lead from 0 through the values. values[-1] is 0. */
    vxl_status (*encode)(const uint32_t *values, size_t count, vxl_bytes *steps);
    /* Returns false unless the streams hold exactly `count` steps. */
    bool (*decode)(const vxl_bytes *steps, size_t count, uint32_t *values);
} value_coding;

static vxl_status make_steps(vxl_bytes *steps, size_t streams, size_t count) {
    for (size_t i = 0; i < streams; i++) {
        VXL_TRY(VXL_RESERVE(NULL, steps[i], count));
        steps[i].count = count;
    }
    return VXL_OK;
}

/* Metallic and roughness values are single bytes. A float has a stream for each of its bytes, since only the
 * high ones are like their neighbours'. */

static inline vxl_status encode_planes(const uint32_t *values, size_t count, vxl_bytes *steps,
                                       size_t planes) {
    VXL_TRY(make_steps(steps, planes, count));
    const uint32_t *before = values - 1;
    for (size_t plane = 0; plane < planes; plane++) {
        uint8_t *out = steps[plane].at;
        for (size_t i = 0; i < count; i++)
            out[i] = (uint8_t)((values[i] >> 8 * plane) - (before[i] >> 8 * plane));
    }
    return VXL_OK;
}

static inline bool decode_planes(const vxl_bytes *steps, size_t count, uint32_t *values, size_t planes) {
    for (size_t plane = 0; plane < planes; plane++) {
        if (steps[plane].count != count)
            return false;
        const uint8_t *in = steps[plane].at;
        uint32_t byte = 0;
        for (size_t i = 0; i < count; i++) {
            byte = (byte + in[i]) & 0xFF;
            values[i] = plane > 0 ? values[i] | byte << 8 * plane : byte;
        }
    }
    return true;
}

static vxl_status encode_bytes(const uint32_t *values, size_t count, vxl_bytes *steps) {
    return encode_planes(values, count, steps, 1);
}

static bool decode_bytes(const vxl_bytes *steps, size_t count, uint32_t *values) {
    return decode_planes(steps, count, values, 1);
}

static vxl_status encode_floats(const uint32_t *values, size_t count, vxl_bytes *steps) {
    return encode_planes(values, count, steps, sizeof(float));
}

static bool decode_floats(const vxl_bytes *steps, size_t count, uint32_t *values) {
    return decode_planes(steps, count, values, sizeof(float));
}

/* Each component of a colour has a stream. Red and blue mostly step as green does, so they store only the
 * rest. Emission has no alpha. */

enum { RED, GREEN, BLUE, ALPHA };

static vxl_status encode_rgb(const uint32_t *values, size_t count, vxl_bytes *steps) {
    VXL_TRY(make_steps(steps, 3, count));
    const uint32_t *before = values - 1;
    uint8_t *restrict reds = steps[RED].at;
    uint8_t *restrict greens = steps[GREEN].at;
    uint8_t *restrict blues = steps[BLUE].at;
    for (size_t i = 0; i < count; i++) {
        const uint32_t from = before[i];
        const uint32_t to = values[i];
        const uint32_t green = (to >> 8) - (from >> 8);
        reds[i] = (uint8_t)(to - from - green);
        greens[i] = (uint8_t)green;
        blues[i] = (uint8_t)((to >> 16) - (from >> 16) - green);
    }
    return VXL_OK;
}

static bool decode_rgb(const vxl_bytes *steps, size_t count, uint32_t *values) {
    if (steps[RED].count != count || steps[GREEN].count != count || steps[BLUE].count != count)
        return false;
    uint32_t red = 0;
    uint32_t green = 0;
    uint32_t blue = 0;
    for (size_t i = 0; i < count; i++) {
        red += steps[RED].at[i];
        green += steps[GREEN].at[i];
        blue += steps[BLUE].at[i];
        values[i] = ((red + green) & 0xFF) | (green & 0xFF) << 8 | ((blue + green) & 0xFF) << 16;
    }
    return true;
}

static vxl_status encode_colours(const uint32_t *values, size_t count, vxl_bytes *steps) {
    VXL_TRY(make_steps(&steps[ALPHA], 1, count));
    const uint32_t *before = values - 1;
    uint8_t *alphas = steps[ALPHA].at;
    for (size_t i = 0; i < count; i++)
        alphas[i] = (uint8_t)((values[i] >> 24) - (before[i] >> 24));
    return encode_rgb(values, count, steps);
}

static bool decode_colours(const vxl_bytes *steps, size_t count, uint32_t *values) {
    if (steps[ALPHA].count != count || !decode_rgb(steps, count, values))
        return false;
    uint32_t alpha = 0;
    for (size_t i = 0; i < count; i++) {
        alpha += steps[ALPHA].at[i];
        values[i] |= alpha << 24;
    }
    return true;
}

/* On a smooth surface, a normal's x, y and z mostly step by -2 to 3. Three such steps are one byte, as digits
 * in base 6, which halves zstd's time against a stream for each. Larger steps follow in a second stream. */

enum { CODES, LARGE_STEPS };
enum { BASE = 6, SMALL_CODES = BASE * BASE * BASE, LARGE = 255 };
enum { EACH_PART = 0x010101, SIGNS = 0x80 * EACH_PART, BIAS = 2 * EACH_PART, ALL_PARTS = 0xFF * EACH_PART };

/* These add and subtract each of the three low bytes on its own, modulo 256. */
static inline uint32_t add_parts(uint32_t a, uint32_t b) {
    return ((a & (ALL_PARTS - SIGNS)) + (b & (ALL_PARTS - SIGNS))) ^ ((a ^ b) & SIGNS);
}

static inline uint32_t subtract_parts(uint32_t a, uint32_t b) {
    return ((a | SIGNS) - (b & (ALL_PARTS - SIGNS))) ^ ((a ^ ~b) & SIGNS);
}

static vxl_status encode_normals(const uint32_t *values, size_t count, vxl_bytes *steps) {
    VXL_TRY(make_steps(&steps[CODES], 1, count));
    VXL_TRY(VXL_RESERVE(NULL, steps[LARGE_STEPS], 3 * count + 1));
    const uint32_t *before = values - 1;
    uint8_t *codes = steps[CODES].at;
    for (size_t i = 0; i < count; i++) {
        const uint32_t digits = add_parts(subtract_parts(values[i], before[i]), BIAS);
        const uint32_t too_large = ((digits + (0x80 - BASE) * EACH_PART) | digits) & SIGNS;
        codes[i] =
            (uint8_t)(too_large ? LARGE : digits + BASE * (digits >> 8) + BASE * BASE * (digits >> 16));
    }
    uint8_t *large = steps[LARGE_STEPS].at;
    for (size_t i = 0; i < count; i++) {
        memcpy(large, &(uint32_t){subtract_parts(values[i], before[i])}, sizeof(uint32_t));
        large += codes[i] == LARGE ? 3 : 0;
    }
    steps[LARGE_STEPS].count = (size_t)(large - steps[LARGE_STEPS].at);
    return VXL_OK;
}

static bool decode_normals(const vxl_bytes *steps, size_t count, uint32_t *values) {
    if (steps[CODES].count != count)
        return false;
    uint32_t small_steps[SMALL_CODES];
    for (uint32_t code = 0; code < SMALL_CODES; code++)
        small_steps[code] =
            subtract_parts(code % BASE | code / BASE % BASE << 8 | code / BASE / BASE << 16, BIAS);
    const vxl_bytes large = steps[LARGE_STEPS];
    size_t taken = 0;
    uint32_t normal = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t code = steps[CODES].at[i];
        if (code < SMALL_CODES) {
            normal = add_parts(normal, small_steps[code]);
        } else if (code == LARGE && taken + 3 <= large.count) {
            const uint8_t *step = large.at + taken;
            normal = add_parts(normal, (uint32_t)(step[0] | step[1] << 8 | step[2] << 16));
            taken += 3;
        } else {
            return false;
        }
        values[i] = normal;
    }
    return taken == large.count;
}

/* A channel without a row here is not stored by leaf. */
static const value_coding codings[VXL_CHANNEL_COUNT] = {
    [VXL_CHANNEL_COLOUR] = {VXL_COLOUR_CHANGES, 4, encode_colours, decode_colours},
    [VXL_CHANNEL_NORMAL] = {VXL_NORMAL_CHANGES, 2, encode_normals, decode_normals},
    [VXL_CHANNEL_METALLIC] = {VXL_METALLIC_CHANGES, 1, encode_bytes, decode_bytes},
    [VXL_CHANNEL_ROUGHNESS] = {VXL_ROUGHNESS_CHANGES, 1, encode_bytes, decode_bytes},
    [VXL_CHANNEL_EMISSION] = {VXL_EMISSION_CHANGES, 3, encode_rgb, decode_rgb},
    [VXL_CHANNEL_COVERAGE] = {VXL_COVERAGE_CHANGES, sizeof(float), encode_floats, decode_floats},
    [VXL_CHANNEL_DISTANCE] = {VXL_DISTANCE_CHANGES, sizeof(float), encode_floats, decode_floats}};

/* Marks the first leaf and those that differ from the one before, and lists them. Returns their count. */
static size_t find_changes(const uint32_t *leaves, size_t count, uint8_t *changes, uint32_t *changed) {
    size_t found = 0;
    uint32_t last = ~leaves[0];
    for (size_t first = 0; first < count; first += 8) {
        uint32_t bits = 0;
        for (size_t i = 0; i < vxl_min_size(count - first, 8); i++) {
            const uint32_t differs = leaves[first + i] != last;
            changed[found] = last = leaves[first + i];
            found += differs;
            bits |= differs << i;
        }
        changes[first / 8] = (uint8_t)bits;
    }
    return found;
}

static vxl_status encode_channel(vxl_segment_coder *coder, uint32_t channel, const vxl_chunk *chunk) {
    const vxl_values *values = &chunk->channels[channel];
    const size_t listed = values->by_leaf ? chunk->leaf_count : 1;
    vxl_bytes *changes = &coder->streams[codings[channel].changes];
    VXL_TRY(make_steps(changes, 1, (chunk->leaf_count + 7) / 8));
    memset(changes->at, 0, changes->count);
    VXL_TRY(VXL_RESERVE(NULL, coder->values[0], listed + 2));
    coder->values[0].at[0] = 0;
    uint32_t *changed = coder->values[0].at + 1;
    const size_t count =
        find_changes(values->by_leaf ? values->by_leaf : &values->uniform, listed, changes->at, changed);
    return codings[channel].encode(changed, count, changes + 1);
}

vxl_status vxl_encode_leaf_values(vxl_segment_coder *coder, const vxl_chunk *chunk) {
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (codings[channel].encode && vxl_has_channel(coder->channels, channel))
            VXL_TRY(encode_channel(coder, channel, chunk));
    }
    return VXL_OK;
}

/* Returns how many leaves differ from the one before, or 0 unless there is one bit for each leaf. */
static size_t count_changes(const vxl_bytes *changes, size_t leaves) {
    if (changes->count != (leaves + 7) / 8 || !(changes->at[0] & 1) ||
        changes->at[changes->count - 1] >> ((leaves - 1) % 8 + 1) != 0)
        return 0;
    return vxl_count_bits_in(changes->at, changes->count);
}

/* Any bytes are valid in the other channels. */
static vxl_status check_values(vxl_context *context, uint32_t channel, const uint32_t *values, size_t count) {
    for (size_t i = 0; channel == VXL_CHANNEL_COLOUR && i < count; i++) {
        if (values[i] == 0 || values[i] & VXL_NODE_PARENT)
            return VXL_FAIL(context, VXL_ERROR_DATA, "it has the colour 0x%08X, which no leaf can have",
                            values[i]);
    }
    for (size_t i = 0; channel == VXL_CHANNEL_NORMAL && i < count; i++) {
        if (!vxl_is_normal_in_range(values[i]))
            return VXL_FAIL(context, VXL_ERROR_DATA, "it has a normal whose x, y or z is -128");
    }
    for (size_t i = 0; vxl_has_channel(VXL_WITH_FIELDS, channel) && i < count; i++) {
        const float number = vxl_float_of_value(values[i]);
        if (channel == VXL_CHANNEL_COVERAGE ? !(number >= 0 && number <= 1) : !isfinite(number))
            return VXL_FAIL(context, VXL_ERROR_DATA, "it has the %s %g, which is out of range",
                            vxl_channel_types[channel]->key, (double)number);
    }
    return VXL_OK;
}

static vxl_status decode_channel(vxl_context *context, vxl_segment_coder *coder, uint32_t channel,
                                 vxl_chunk *chunk) {
    const vxl_bytes *changes = &coder->streams[codings[channel].changes];
    const size_t count = count_changes(changes, chunk->leaf_count);
    VXL_TRY(VXL_RESERVE(context, coder->values[channel], count > 1 ? chunk->leaf_count : 1));
    uint32_t *values = coder->values[channel].at;
    if (count == 0 || !codings[channel].decode(changes + 1, count, values))
        return VXL_FAIL(context, VXL_ERROR_DATA, "its %s are more or fewer than its leaves",
                        vxl_channel_types[channel]->name);
    VXL_TRY(check_values(context, channel, values, count));
    chunk->channels[channel].uniform = values[count - 1];
    if (count == 1)
        return VXL_OK;
    /* Going backwards lets the values spread out in place. */
    for (size_t i = chunk->leaf_count, left = count; i-- > 0;) {
        values[i] = values[left - 1];
        left -= changes->at[i / 8] >> i % 8 & 1;
    }
    chunk->channels[channel].by_leaf = values;
    return VXL_OK;
}

static bool has_streams(const vxl_segment_coder *coder, const value_coding *coding) {
    size_t bytes = 0;
    for (size_t i = 0; i <= coding->step_streams; i++)
        bytes += coder->streams[coding->changes + i].count;
    return bytes > 0;
}

vxl_status vxl_decode_leaf_values(vxl_context *context, vxl_segment_coder *coder, vxl_chunk *chunk) {
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (!codings[channel].decode)
            continue;
        if (vxl_has_channel(coder->channels, channel))
            VXL_TRY(decode_channel(context, coder, channel, chunk));
        else if (has_streams(coder, &codings[channel]))
            return VXL_FAIL(context, VXL_ERROR_DATA, "it has %s, which the directory does not list",
                            vxl_channel_types[channel]->name);
    }
    return VXL_OK;
}
