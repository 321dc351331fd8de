/* The channels that the viewer can show: their names, and their values as colours and as text. */
#pragma once

#include <stddef.h>
#include <voxelizer/volume.h>

enum { CHANNEL_COUNT = VXL_CHANNEL_DISTANCE + 1 };
/* These sets have bit c for channel c. */
enum {
    /* The channels whose values are floats, and which a slice shows. */
    FIELD_CHANNELS = 1 << VXL_CHANNEL_COVERAGE | 1 << VXL_CHANNEL_DISTANCE,
    /* The channels that an octree does not keep. */
    VOLUME_CHANNELS = 1 << VXL_CHANNEL_NORMAL | 1 << VXL_CHANNEL_METALLIC | 1 << VXL_CHANNEL_ROUGHNESS |
                      1 << VXL_CHANNEL_EMISSION | FIELD_CHANNELS
};

static inline bool has_channel(uint32_t channels, uint32_t channel) {
    return channels >> channel & 1;
}

/* A value of the FIELD_CHANNELS holds the bits of a float. */
typedef union field_value {
    uint32_t bits;
    float number;
} field_value;

static inline float float_of(uint32_t value) {
    return (field_value){.bits = value}.number;
}

static inline uint32_t value_of(float number) {
    return (field_value){.number = number}.bits;
}

/* The channel that colours the voxels. The distance is nearly 0 on all that can be seen of them, so only the
 * slice shows that. */
static inline uint32_t channel_of_voxels(uint32_t channel) {
    return channel == VXL_CHANNEL_DISTANCE ? VXL_CHANNEL_COLOUR : channel;
}

/* Light would falsify a channel whose colour is read as a number, so only these two are lit. */
static inline bool is_lit_channel(uint32_t channel) {
    return channel_of_voxels(channel) == VXL_CHANNEL_COLOUR || channel == VXL_CHANNEL_ID;
}

const char *channel_name(uint32_t channel);
/* Returns false if no channel has that name. */
bool find_channel(const char *name, uint32_t *channel);
/* The channel of the set that follows this one. After the last comes the colour. */
uint32_t channel_after(uint32_t channel, uint32_t channels);

typedef struct channel_list {
    char text[96];
} channel_list;

/* A text such as "colour, normal and id". The colour is always in it. */
channel_list list_channels(uint32_t channels);

/* The leaf's colour that stands for a value. It is opaque for every channel but the colour. A distance is
 * given as a share of its reach, from -1 to 1. */
uint32_t false_colour(uint32_t channel, uint32_t value);

/* All that one voxel stores. A cell of a slice that is no voxel has the colour 0. */
typedef struct voxel_values {
    uint32_t channels;
    uint32_t of[CHANNEL_COUNT];
    const char *name; /* of its id, or NULL */
} voxel_values;

/* Writes the VOLUME_CHANNELS that the voxel has, as in "normal 0.00, 1.00, 0.00  metallic 255/255". */
void describe_values(const voxel_values *values, char *text, size_t bytes);
