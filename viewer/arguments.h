/* The viewer's command line, parsed. */
#pragma once

#include "view.h"

/* What --cut says. */
typedef struct cut_argument {
    const char *text; /* NULL if it is not given */
    int axis;         /* or NO_CUT */
    long cell;        /* the last that is kept, or -1 for the middle */
} cut_argument;

typedef struct arguments {
    bool help, version, force;
    const char *octree, *model, *screenshot;
    int width, height;
    uint64_t memory;
    uint32_t channel;
    cut_argument cut;
    view view;
    grid_arguments grid;
    vxl_settings settings;
} arguments;

/* On wrong usage, says why and returns false. */
bool parse_arguments(int argc, char **argv, arguments *parsed);

void print_help(void);
