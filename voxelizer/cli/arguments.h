/* The command line, parsed. */
#pragma once

#include <voxelizer/voxelizer.h>

enum { EXIT_USAGE = 2 };

typedef enum command_name { COMMAND_VOXELIZE, COMMAND_INFO, COMMAND_DEVICES } command_name;

typedef struct arguments {
    command_name command;
    bool help, version, json, quiet;
    const char *input, *output, *device;
    vxl_grid_options grid; /* its bounds point into this struct */
    double bounds[6];
} arguments;

/* On wrong usage, says why and returns false. */
bool parse_arguments(int argc, char **argv, arguments *parsed);
const char *help_text(command_name command);
