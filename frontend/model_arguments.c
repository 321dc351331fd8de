#include "model_arguments.h"

#include <lengths.h>

static bool allow_folder(model_arguments *model, const char *folder) {
    if (model->allowed_count == MAX_ALLOWED_FOLDERS)
        return WRONG("--allow-dir may be given up to %d times; name a folder that holds several of them",
                     MAX_ALLOWED_FOLDERS);
    model->allowed[model->allowed_count++] = folder;
    model->options.allow_dirs = model->allowed;
    return true;
}

bool take_model_option(model_arguments *model, int option, const char *value) {
    vxl_load_options *options = &model->options;
    switch (option) {
    case OPTION_OPAQUE:
        options->flags |= VXL_LOAD_OPAQUE;
        return true;
    case OPTION_ANIMATION:
        options->animation = value;
        return true;
    case OPTION_TIME:
        options->animation = options->animation ? options->animation : "";
        return (parse_number(value, &options->time) && options->time >= 0) ||
               WRONG("--time takes seconds from the animation's start, such as 0.5, not '%s'", value);
    case OPTION_UNITS:
        options->metres_per_unit = vxl_metres_in_unit(value, strlen(value));
        return options->metres_per_unit > 0 || WRONG("--units takes " VXL_UNIT_NAMES ", not '%s'", value);
    case OPTION_ALLOW_DIR:
        return allow_folder(model, value);
    default:
        options->texture_dir = value;
        return true;
    }
}

void finish_model_arguments(model_arguments *model, const grid_arguments *grid) {
    model->options.struct_size = sizeof model->options;
    model->options.flags |= VXL_LOAD_ISOLATED; /* neither program may go down with Assimp */
    if (grid->has_up)
        model->options.flags |= VXL_LOAD_OWN_AXES;
}
