/* The command line, parsed. */
#pragma once

#include <model_arguments.h>
#include <voxelizer/voxelizer.h>

typedef enum command_name {
    COMMAND_VOXELIZE,
    COMMAND_INFO,
    COMMAND_COMPARE,
    COMMAND_CONVERT,
    COMMAND_BAKE,
    COMMAND_BATCH,
    COMMAND_DEVICES,
    COMMAND_COUNT
} command_name;

typedef struct arguments {
    command_name command;
    bool help, version, json, quiet;
    const char *inputs[2], *output, *device;
    uint32_t threads;
    uint64_t memory;
    grid_arguments grid;
    model_arguments load;
    vxl_shape_options shape;
    vxl_level_options level;
    vxl_save_options save;
    vxl_batch_options batch;
} arguments;

/* On wrong usage, says why and returns false. */
bool parse_arguments(int argc, char **argv, arguments *parsed);
const char *help_text(command_name command);
