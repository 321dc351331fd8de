#include "formats/arrays/numbers.h"

#include "base/arrays.h"
#include "base/text.h"
#include "formats/elements.h"
#include "volume/normal.h"

#include <float.h>

static double from_half(uint16_t half) {
    const uint32_t magnitude = half & 0x7FFFU;
    const double number =
        magnitude >= 0x7C00 ? (double)NAN : (double)vxl_float_of_value(magnitude << 13) * 0x1p112;
    return half >> 15 ? -number : number;
}

static double from_bool(uint8_t byte) {
    return byte != 0;
}

/* Defines a function that converts the numbers of one type. */
#define DEFINE_READER(name, type, convert)                                                                   \
    static void name(const uint8_t *restrict data, size_t count, double *restrict numbers, size_t stride) {  \
        for (size_t i = 0; i < count; i++)                                                                   \
            numbers[i * stride] = (double)convert(VXL_UNALIGNED(type, data + i * sizeof(type)));             \
    }

DEFINE_READER(read_b1, uint8_t, from_bool)
DEFINE_READER(read_i1, int8_t, +)
DEFINE_READER(read_i2, int16_t, +)
DEFINE_READER(read_i4, int32_t, +)
DEFINE_READER(read_i8, int64_t, +)
DEFINE_READER(read_u1, uint8_t, +)
DEFINE_READER(read_u2, uint16_t, +)
DEFINE_READER(read_u4, uint32_t, +)
DEFINE_READER(read_u8, uint64_t, +)
DEFINE_READER(read_f2, uint16_t, from_half)
DEFINE_READER(read_f4, float, +)
DEFINE_READER(read_f8, double, +)

typedef void reader_fn(const uint8_t *data, size_t count, double *numbers, size_t stride);

/* Returns NULL for a type that is not read. */
static reader_fn *reader_of(vxl_scalar_type type) {
    static const char kinds[] = "biuf";
    static reader_fn *const readers[][sizeof(double) + 1] = {
        {[1] = read_b1},
        {[1] = read_i1, [2] = read_i2, [4] = read_i4, [8] = read_i8},
        {[1] = read_u1, [2] = read_u2, [4] = read_u4, [8] = read_u8},
        {[2] = read_f2, [4] = read_f4, [8] = read_f8}};
    const char *kind = type.kind ? strchr(kinds, type.kind) : NULL;
    return kind && type.bytes <= sizeof(double) ? readers[kind - kinds][type.bytes] : NULL;
}

vxl_status vxl_check_scalar_type(vxl_context *context, vxl_scalar_type type) {
    if (reader_of(type))
        return VXL_OK;
    return VXL_FAIL(context, VXL_ERROR_LIMIT,
                    "its elements are %s; save booleans, integers or floats of up to 64 bits",
                    type.kind == 'O'   ? "pickled objects"
                    : type.kind == 'c' ? "complex numbers"
                                       : "of a type that is not read");
}

void vxl_read_scalars(vxl_scalar_type type, uint8_t *data, size_t count, double *numbers, size_t stride) {
    for (size_t i = 0; type.is_big_endian && i < count; i++) {
        for (uint8_t *low = data + i * type.bytes, *high = low + type.bytes - 1; low < high; low++, high--) {
            const uint8_t byte = *low;
            *low = *high;
            *high = byte;
        }
    }
    reader_fn *read = reader_of(type);
    assert(read);
    read(data, count, numbers,
         stride); // NOLINT(clang-analyzer-core.CallAndMessage): the type has been checked
}

int vxl_meaning_of(const char *word, size_t length) {
    static const struct {
        const char *word;
        int meaning;
    } others[] = {{"color", VXL_CHANNEL_COLOUR},   {"label", VXL_CHANNEL_ID}, {"sdf", VXL_CHANNEL_DISTANCE},
                  {"occupancy", VXL_AS_OCCUPANCY}, {"alpha", VXL_AS_ALPHA},   {"coord", VXL_AS_COORDINATE}};
    const vxl_word singular = {word, length > 0 && word[length - 1] == 's' ? length - 1 : length};
    for (int channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (vxl_word_is(singular, vxl_channel_types[channel]->key) ||
            vxl_word_is((vxl_word){word, length}, vxl_channel_types[channel]->key))
            return channel;
    }
    for (size_t i = 0; i < VXL_COUNT_OF(others); i++) {
        if (vxl_word_is(singular, others[i].word))
            return others[i].meaning;
    }
    return VXL_MEANING_UNKNOWN;
}

size_t vxl_parts_of(uint32_t meaning) {
    return meaning == VXL_CHANNEL_COLOUR || meaning == VXL_AS_COORDINATE ? 3
           : meaning < VXL_CHANNEL_COUNT                                 ? vxl_element_types[meaning].numbers
                                                                         : 1;
}

typedef struct range {
    double least, most;
    bool is_whole;
    const char *words;
} range;

static range range_of(uint32_t meaning, bool is_float) {
    switch (meaning) {
    case VXL_CHANNEL_ID:
        return (range){0, UINT32_MAX, true,
                       "a label is a whole number from 0 to 4,294,967,295; renumber the labels with 0 for "
                       "empty cells, or save a mask of booleans"};
    case VXL_AS_COORDINATE:
        return (range){0, UINT16_MAX, true,
                       "a coordinate is a whole number from 0 to 65,535; subtract the least, divide by the "
                       "voxel size and round, and save those two as 'origin' and 'voxel_size'"};
    case VXL_CHANNEL_COVERAGE:
        return (range){-VXL_ROUNDING_NOISE, 1 + VXL_ROUNDING_NOISE, false,
                       "coverage goes from 0 to 1; scale or clip it to that"};
    case VXL_AS_OCCUPANCY:
        return (range){-FLT_MAX, FLT_MAX, true,
                       "occupancy is a whole number; save a threshold such as a > 0.5, or name shares of a "
                       "cell 'coverage'"};
    case VXL_CHANNEL_NORMAL:
    case VXL_CHANNEL_DISTANCE:
        return (range){-FLT_MAX, FLT_MAX, false,
                       "only finite numbers that fit a 32-bit float are read; clip the array with "
                       "numpy.clip(), and replace any NaN"};
    default:
        return (range){
            -VXL_ROUNDING_NOISE, (is_float ? 1 : UINT8_MAX) + VXL_ROUNDING_NOISE, false,
            "integers must go from 0 to 255 here, and floats from 0 to 1; scale it, or change its type"};
    }
}

static vxl_status check_range(vxl_context *context, range valid, bool is_float, const double *numbers,
                              size_t count) {
    const bool may_have_fraction = valid.is_whole && is_float;
    for (size_t i = 0; i < count; i++) {
        const double number = numbers[i];
        if (!(number >= valid.least && number <= valid.most) ||
            (may_have_fraction && number != floor(number)))
            return VXL_FAIL(context, VXL_ERROR_LIMIT, "it has the number %.10g, and %s", number, valid.words);
    }
    return VXL_OK;
}

/* Scaling a unit vector to 127 can round otherwise than the normal did that it was unpacked from. That
 * normal's longest part is then one more or less. */
static uint32_t to_normal(const double *numbers) {
    const float vector[3] = {(float)numbers[0], (float)numbers[1], (float)numbers[2]};
    const uint32_t nearest = vxl_pack_normal(vector);
    const float longest = fmaxf(fabsf(vector[0]), fmaxf(fabsf(vector[1]), fabsf(vector[2])));
    uint32_t normal = nearest;
    for (int step = -1; nearest != 0 && longest > 0.5F && longest <= 1 && step <= 2; step++) {
        float back[3];
        vxl_unpack_normal(normal, back);
        if (back[0] == vector[0] && back[1] == vector[1] && back[2] == vector[2])
            return normal;
        const float scale = fminf(roundf(longest * VXL_NORMAL_ONE) + (float)step, VXL_NORMAL_ONE) / longest;
        normal = 0;
        for (int axis = 0; axis < 3; axis++)
            normal |= ((uint32_t)lroundf(vector[axis] * scale) & 0xFF) << 8 * axis;
    }
    return nearest;
}

static float to_coverage(double number) {
    return number < 0 ? 0 : number > 1 ? 1 : (float)number;
}

static uint32_t to_bytes(uint32_t meaning, const double *numbers, size_t parts, double scale) {
    uint32_t bytes = meaning == VXL_CHANNEL_COLOUR && parts == 3 ? 0xFF000000 : 0;
    for (size_t part = 0; part < parts; part++)
        bytes |= (uint32_t)(int32_t)(numbers[part] * scale + 0.5)
                 << 8 * part; // NOLINT(bugprone-incorrect-roundings): it is not negative
    if (meaning == VXL_AS_ALPHA)
        return (uint32_t)vxl_max_size(bytes / 2, 1);
    if (meaning == VXL_CHANNEL_COLOUR && bytes >> 24)
        return (bytes & VXL_LEAF_RGB) | (uint32_t)vxl_max_size(bytes >> 25, 1) << 24;
    return meaning == VXL_CHANNEL_COLOUR ? 0 : bytes;
}

vxl_status vxl_values_of_numbers(vxl_context *context, uint32_t meaning, vxl_scalar_type type,
                                 const double *numbers, size_t parts, size_t count, uint32_t *values) {
    const bool is_float = type.kind == 'f';
    const range valid = range_of(meaning, is_float);
    VXL_TRY(type.kind == 'b' ? VXL_OK : check_range(context, valid, is_float, numbers, count * parts));
    if (meaning == VXL_AS_OCCUPANCY) {
        for (size_t i = 0; i < count; i++)
            values[i] = numbers[i] > 0;
    } else if (valid.is_whole) {
        for (size_t i = 0; i < count * parts; i++)
            values[i] = (uint32_t)numbers[i];
    } else if (meaning == VXL_CHANNEL_COVERAGE) {
        for (size_t i = 0; i < count; i++)
            values[i] = vxl_value_of_float(to_coverage(numbers[i]));
    } else if (meaning == VXL_CHANNEL_DISTANCE) {
        for (size_t i = 0; i < count; i++)
            values[i] = vxl_value_of_float((float)numbers[i]);
    } else {
        for (size_t i = 0; i < count; i++)
            values[i] = meaning == VXL_CHANNEL_NORMAL
                            ? to_normal(numbers + i * parts)
                            : to_bytes(meaning, numbers + i * parts, parts, is_float ? UINT8_MAX : 1);
    }
    return VXL_OK;
}
