/* The table of channels. A channel gives each voxel one 32-bit value. */
#pragma once

#include <stddef.h>
#include <string.h>
#include <voxelizer/volume.h>

/* In the order of the public vxl_channel. A row NAME stands for `const vxl_channel_type vxl_NAME_channel`. */
#define VXL_CHANNELS(X) X(colour) X(id) X(normal) X(metallic) X(roughness) X(emission) X(coverage) X(distance)

#define VXL_NUMBER_CHANNEL(name) vxl_##name##_number,
enum { VXL_CHANNELS(VXL_NUMBER_CHANNEL) VXL_CHANNEL_COUNT };

/* One voxel's value in each channel. */
typedef struct vxl_voxel_values {
    uint32_t of[VXL_CHANNEL_COUNT];
} vxl_voxel_values;

/* A set of channels has bit c set for channel c. */
typedef uint32_t vxl_channel_set;
enum {
    VXL_WITH_COLOUR = 1 << VXL_CHANNEL_COLOUR,
    VXL_WITH_ID = 1 << VXL_CHANNEL_ID,
    VXL_WITH_NORMAL = 1 << VXL_CHANNEL_NORMAL,
    VXL_WITH_METALLIC = 1 << VXL_CHANNEL_METALLIC,
    VXL_WITH_ROUGHNESS = 1 << VXL_CHANNEL_ROUGHNESS,
    VXL_WITH_EMISSION = 1 << VXL_CHANNEL_EMISSION,
    VXL_WITH_COVERAGE = 1 << VXL_CHANNEL_COVERAGE,
    VXL_WITH_DISTANCE = 1 << VXL_CHANNEL_DISTANCE,
    /* The channels that describe the shape itself. Their values are floats. */
    VXL_WITH_FIELDS = VXL_WITH_COVERAGE | VXL_WITH_DISTANCE,
    /* The channels that a renderer shades a voxel with, besides its colour. */
    VXL_WITH_SHADING = VXL_WITH_NORMAL | VXL_WITH_METALLIC | VXL_WITH_ROUGHNESS | VXL_WITH_EMISSION
};

static inline bool vxl_has_channel(vxl_channel_set set, uint32_t channel) {
    return set >> channel & 1;
}

/* A value of VXL_WITH_FIELDS as a number, and back. */
static inline float vxl_float_of_value(uint32_t value) {
    float number = 0;
    memcpy(&number, &value, sizeof number);
    return number;
}

static inline uint32_t vxl_value_of_float(float number) {
    uint32_t value = 0;
    memcpy(&value, &number, sizeof value);
    return value;
}

/* A value as up to four numbers that can be averaged, and the share of a cube that is filled. All five are
 * means over the cube's whole volume, in which an empty cell counts as zero. */
typedef struct vxl_mean {
    float parts[4], filled;
} vxl_mean;

typedef struct vxl_srgb_tables vxl_srgb_tables;

typedef struct vxl_channel_type {
    const char *key;  /* one word, for options and JSON: "normal" */
    const char *name; /* of its values, for messages: "normals" */
    /* A label, such as an id, is the same over whole objects, so it is stored as runs. Where labels meet in a
     * cell, the least one but 0 wins. Other channels have a value for each leaf, and are averaged. */
    bool is_label;
    /* For a channel that is averaged: convert `count` values to the means of full cubes, and back. */
    void (*to_means)(const vxl_srgb_tables *srgb, const uint32_t *values, size_t count, vxl_mean *means);
    void (*from_means)(const vxl_srgb_tables *srgb, const vxl_mean *means, size_t count, uint32_t *values);
} vxl_channel_type;

#define VXL_DECLARE_CHANNEL(name) extern const vxl_channel_type vxl_##name##_channel;
VXL_CHANNELS(VXL_DECLARE_CHANNEL)
extern const vxl_channel_type *const vxl_channel_types[VXL_CHANNEL_COUNT];
