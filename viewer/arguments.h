/* The viewer's command line, parsed. */
#pragma once

#include "view.h"

typedef struct arguments {
    bool help, version, force;
    const char *octree, *model, *screenshot;
    int width, height;
    uint64_t memory;
    uint32_t channel;
    view view;
    grid_arguments grid;
    vxl_settings settings;
} arguments;

/* On wrong usage, says why and returns false. */
bool parse_arguments(int argc, char **argv, arguments *parsed);

void print_help(void);
