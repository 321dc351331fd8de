/* The options that say how a model is loaded. */
#pragma once

#include "grid_arguments.h"

#include <voxelizer/model.h>

enum {
    OPTION_OPAQUE = AFTER_GRID_OPTIONS,
    OPTION_ANIMATION,
    OPTION_TIME,
    OPTION_TEXTURE_DIR,
    FIRST_OWN_OPTION
};

// clang-format off
#define MODEL_OPTIONS \
    {"opaque", no_argument, NULL, OPTION_OPAQUE}, \
    {"animation", required_argument, NULL, OPTION_ANIMATION}, \
    {"time", required_argument, NULL, OPTION_TIME}, \
    {"texture-dir", required_argument, NULL, OPTION_TEXTURE_DIR}
// clang-format on

/* Neither program may go down with Assimp. */
#define DEFAULT_LOAD_OPTIONS ((vxl_load_options){sizeof(vxl_load_options), VXL_LOAD_ISOLATED})

static inline bool is_model_option(int option) {
    return option >= OPTION_OPAQUE && option < FIRST_OWN_OPTION;
}

/* Returns false after saying what is wrong. */
bool take_model_option(vxl_load_options *options, int option, const char *value);
