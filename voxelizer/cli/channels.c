#include "channels.h"

#include <assert.h>
#include <voxelizer/volume.h>

static const char *const names[] = {
    [VXL_CHANNEL_COLOUR] = "colour",       [VXL_CHANNEL_ID] = "id",
    [VXL_CHANNEL_NORMAL] = "normal",       [VXL_CHANNEL_METALLIC] = "metallic",
    [VXL_CHANNEL_ROUGHNESS] = "roughness", [VXL_CHANNEL_EMISSION] = "emission",
    [VXL_CHANNEL_COVERAGE] = "coverage",   [VXL_CHANNEL_DISTANCE] = "distance"};
enum { NAME_COUNT = sizeof names / sizeof names[0] };

const char *channel_name(uint32_t channel) {
    assert(channel < NAME_COUNT);
    return names[channel];
}

void print_channels(const char *heading, uint32_t channels) {
    printf("%-10s", heading);
    const char *separator = " ";
    for (uint32_t channel = 0; channel < NAME_COUNT; channel++) {
        if (channels >> channel & 1) {
            printf("%s%s", separator, names[channel]);
            separator = ", ";
        }
    }
    putchar('\n');
}

json_t *json_channels(uint32_t channels) {
    json_t *array = json_array();
    for (uint32_t channel = 0; channel < NAME_COUNT; channel++) {
        if (channels >> channel & 1)
            json_array_append_new(array, json_string(names[channel]));
    }
    return array;
}
