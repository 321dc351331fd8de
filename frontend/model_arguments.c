#include "model_arguments.h"

bool take_model_option(vxl_load_options *options, int option, const char *value) {
    switch (option) {
    case OPTION_OPAQUE:
        options->flags |= VXL_LOAD_OPAQUE;
        return true;
    case OPTION_ANIMATION:
        options->animation = value;
        return true;
    case OPTION_TIME:
        options->animation = options->animation ? options->animation : "";
        return (parse_numbers(value, &options->time, 1) && options->time >= 0) ||
               WRONG("--time takes seconds from the animation's start, such as 0.5, not '%s'", value);
    default:
        options->texture_dir = value;
        return true;
    }
}
