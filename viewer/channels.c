#include "channels.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define OPAQUE_ALPHA 0x7F000000U
enum { NO_ID_COLOUR = 0x808080 };

/* In the order in which they are listed and stepped through. */
static const struct {
    uint32_t channel;
    const char *name;
} rows[CHANNEL_COUNT] = {{VXL_CHANNEL_COLOUR, "colour"},     {VXL_CHANNEL_NORMAL, "normal"},
                         {VXL_CHANNEL_METALLIC, "metallic"}, {VXL_CHANNEL_ROUGHNESS, "roughness"},
                         {VXL_CHANNEL_EMISSION, "emission"}, {VXL_CHANNEL_COVERAGE, "coverage"},
                         {VXL_CHANNEL_DISTANCE, "distance"}, {VXL_CHANNEL_ID, "id"}};

static int row_of(uint32_t channel) {
    assert(channel < CHANNEL_COUNT);
    int row = CHANNEL_COUNT - 1;
    while (row > 0 && rows[row].channel != channel)
        row--;
    return row;
}

const char *channel_name(uint32_t channel) {
    return rows[row_of(channel)].name;
}

bool find_channel(const char *name, uint32_t *channel) {
    const char *spelt = strcmp(name, "color") == 0 ? "colour" : name;
    for (int row = 0; row < CHANNEL_COUNT; row++) {
        if (strcmp(spelt, rows[row].name) == 0) {
            *channel = rows[row].channel;
            return true;
        }
    }
    return false;
}

uint32_t channel_after(uint32_t channel, uint32_t channels) {
    for (int row = row_of(channel) + 1; row < CHANNEL_COUNT; row++) {
        if (has_channel(channels, rows[row].channel))
            return rows[row].channel;
    }
    return VXL_CHANNEL_COLOUR;
}

channel_list list_channels(uint32_t channels) {
    channel_list list = {"colour"};
    for (uint32_t channel = channel_after(VXL_CHANNEL_COLOUR, channels); channel != VXL_CHANNEL_COLOUR;) {
        const uint32_t next = channel_after(channel, channels);
        const size_t length = strlen(list.text);
        snprintf(list.text + length, sizeof list.text - length, "%s%s",
                 next == VXL_CHANNEL_COLOUR ? " and " : ", ", channel_name(channel));
        channel = next;
    }
    return list;
}

static int part_of_normal(uint32_t normal, int axis) {
    const int part = (int)((normal >> 8 * axis & 0xFF) ^ 0x80) - 0x80;
    return part < -127 ? -127 : part;
}

/* -1 to 1 becomes 0 to 255, as in a normal map. */
static uint32_t colour_of_normal(uint32_t normal) {
    uint32_t colour = 0;
    for (int axis = 0; axis < 3; axis++)
        colour |= (uint32_t)(((part_of_normal(normal, axis) + 127) * 255 + 127) / 254) << 8 * axis;
    return colour;
}

/* Each id turns the hue on by the golden ratio, which keeps ids that are close far apart. */
static uint32_t colour_of_id(uint32_t id) {
    const float hue = 6 * ldexpf((float)(id * 0x9E3779B9U >> 16), -16);
    const float brightest = 240 - 35 * (float)(id % 3);
    uint32_t colour = 0;
    for (int part = 0; part < 3; part++) {
        const float turned = fmodf(hue + 5 - 2 * (float)part, 6);
        const float drop = fmaxf(0, fminf(1, fminf(turned, 4 - turned)));
        colour |= (uint32_t)lroundf(brightest * (1 - 0.7F * drop)) << 8 * part;
    }
    return colour;
}

/* The colour at a place from 0 to 1 on a ramp through four colours, which are given as 0xRRGGBB. */
static uint32_t colour_on_ramp(const uint32_t stops[4], float place) {
    const float along = 3 * fminf(fmaxf(place, 0), 1);
    const int stop = along < 3 ? (int)along : 2;
    uint32_t colour = 0;
    for (int part = 0; part < 3; part++) {
        const float from = (float)(stops[stop] >> 8 * part & 0xFF);
        const float to = (float)(stops[stop + 1] >> 8 * part & 0xFF);
        colour = colour << 8 | (uint32_t)lroundf(from + (to - from) * (along - (float)stop));
    }
    return colour;
}

/* The square root gives short distances, such as those inside a thin shape, more of the range. */
static uint32_t colour_of_distance(float share) {
    static const uint32_t inside[] = {0xF6F4F0, 0xB4D2E8, 0x5C9BD1, 0x1F5AA6};
    static const uint32_t outside[] = {0xF6F4F0, 0xF8D6B2, 0xEFA062, 0xD0602A};
    return colour_on_ramp(share < 0 ? inside : outside, sqrtf(fabsf(share)));
}

uint32_t false_colour(uint32_t channel, uint32_t value) {
    static const uint32_t coverage_ramp[] = {0x14103A, 0x2A6A8E, 0x46B878, 0xF8EC70};
    switch (channel) {
    case VXL_CHANNEL_COLOUR:
        return value;
    case VXL_CHANNEL_ID:
        return OPAQUE_ALPHA | (value != 0 ? colour_of_id(value) : NO_ID_COLOUR);
    case VXL_CHANNEL_NORMAL:
        return OPAQUE_ALPHA | colour_of_normal(value);
    case VXL_CHANNEL_EMISSION:
        return OPAQUE_ALPHA | (value & 0xFFFFFF);
    case VXL_CHANNEL_COVERAGE:
        return OPAQUE_ALPHA | colour_on_ramp(coverage_ramp, float_of(value));
    case VXL_CHANNEL_DISTANCE:
        return OPAQUE_ALPHA | colour_of_distance(float_of(value));
    default:
        return OPAQUE_ALPHA | (value & 0xFF) * 0x010101;
    }
}

static void describe_value(const voxel_values *values, uint32_t channel, char *text, size_t bytes) {
    const uint32_t value = values->of[channel];
    const bool is_beyond_band = channel == VXL_CHANNEL_DISTANCE && values->of[VXL_CHANNEL_COLOUR] == 0;
    if (has_channel(FIELD_CHANNELS, channel))
        snprintf(text, bytes, "%s%.4g", is_beyond_band ? "beyond " : "", (double)float_of(value));
    else if (channel == VXL_CHANNEL_EMISSION)
        snprintf(text, bytes, "#%06x", __builtin_bswap32(value) >> 8);
    else if (channel != VXL_CHANNEL_NORMAL)
        snprintf(text, bytes, "%u/255", value);
    else if (value == 0)
        snprintf(text, bytes, "none");
    else
        snprintf(text, bytes, "%.2f, %.2f, %.2f", part_of_normal(value, 0) / 127.0,
                 part_of_normal(value, 1) / 127.0, part_of_normal(value, 2) / 127.0);
}

void describe_values(const voxel_values *values, char *text, size_t bytes) {
    text[0] = '\0';
    for (int row = 0; row < CHANNEL_COUNT; row++) {
        if (!has_channel(values->channels & VOLUME_CHANNELS, rows[row].channel))
            continue;
        char value[32];
        describe_value(values, rows[row].channel, value, sizeof value);
        const size_t length = strlen(text);
        snprintf(text + length, bytes - length, "%s%s %s", length > 0 ? "  " : "", rows[row].name, value);
    }
}
