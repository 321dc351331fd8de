/* The channels of a voxel file, by name. A set of them has bit c for channel c. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* Prints a line of the heading and the channels' names. */
void print_channels(const char *heading, uint32_t channels);
/* Returns an array of the channels' names. */
json_t *json_channels(uint32_t channels);
const char *channel_name(uint32_t channel);
