/* The options that describe a grid. */
#pragma once

#include "command_line.h"

#include <voxelizer/grid.h>

enum { OPTION_FIT = 256, OPTION_CUBE, OPTION_VOXEL_SIZE, OPTION_BOUNDS, OPTION_UP, AFTER_GRID_OPTIONS };

// clang-format off
#define GRID_OPTIONS \
    {"fit", required_argument, NULL, OPTION_FIT}, \
    {"cube", no_argument, NULL, OPTION_CUBE}, \
    {"voxel-size", required_argument, NULL, OPTION_VOXEL_SIZE}, \
    {"bounds", required_argument, NULL, OPTION_BOUNDS}, \
    {"up", required_argument, NULL, OPTION_UP}
// clang-format on

typedef struct grid_arguments {
    vxl_grid_options options; /* without a height; its bounds point into this struct */
    double bounds[6];
    bool cube, has_fit, has_up;
} grid_arguments;

static inline bool is_grid_option(int option) {
    return option >= OPTION_FIT && option < AFTER_GRID_OPTIONS;
}

/* Both return false after saying what is wrong. */
bool take_grid_option(grid_arguments *grid, int option, const char *value);
bool finish_grid_arguments(grid_arguments *grid);
