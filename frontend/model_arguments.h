/* The options that say how a model is loaded. */
#pragma once

#include "grid_arguments.h"

#include <voxelizer/model.h>

enum {
    OPTION_OPAQUE = AFTER_GRID_OPTIONS,
    OPTION_ANIMATION,
    OPTION_TIME,
    OPTION_TEXTURE_DIR,
    OPTION_ALLOW_DIR,
    OPTION_UNITS,
    FIRST_OWN_OPTION
};

// clang-format off
#define MODEL_OPTIONS \
    {"opaque", no_argument, NULL, OPTION_OPAQUE}, \
    {"animation", required_argument, NULL, OPTION_ANIMATION}, \
    {"time", required_argument, NULL, OPTION_TIME}, \
    {"texture-dir", required_argument, NULL, OPTION_TEXTURE_DIR}, \
    {"allow-dir", required_argument, NULL, OPTION_ALLOW_DIR}, \
    {"units", required_argument, NULL, OPTION_UNITS}
// clang-format on

enum { MAX_ALLOWED_FOLDERS = 256 };

typedef struct model_arguments {
    vxl_load_options options; /* its allow_dirs point into this struct */
    const char *allowed[MAX_ALLOWED_FOLDERS + 1];
    int allowed_count;
} model_arguments;

static inline bool is_model_option(int option) {
    return option >= OPTION_OPAQUE && option < FIRST_OWN_OPTION;
}

/* Returns false after saying what is wrong. */
bool take_model_option(model_arguments *model, int option, const char *value);
/* After the last option. The grid's --up replaces the axis that the model's file states. */
void finish_model_arguments(model_arguments *model, const grid_arguments *grid);
