#include "grid_arguments.h"

#include <lengths.h>
#include <string.h>

/* With commas between them. `flag` is the vxl_metres_flags value of the first, and the others' follow it. */
static bool parse_lengths(const char *text, double *values, int count, uint32_t flag, uint32_t *in_metres) {
    for (int i = 0; i < count; i++, flag <<= 1) {
        vxl_length length;
        const char *end = vxl_scan_length(text, &length);
        if (!end || *end != (i + 1 < count ? ',' : '\0'))
            return false;
        values[i] = length.value;
        *in_metres = length.is_in_metres ? *in_metres | flag : *in_metres & ~flag;
        text = end + 1;
    }
    return true;
}

bool take_grid_option(grid_arguments *grid, int option, const char *value) {
    vxl_grid_options *options = &grid->options;
    switch (option) {
    case OPTION_FIT:
        grid->has_fit = true;
        options->fit = strcmp(value, "longest") == 0 ? VXL_FIT_LONGEST : VXL_FIT_HEIGHT;
        return options->fit == VXL_FIT_LONGEST || strcmp(value, "height") == 0 ||
               WRONG("--fit takes height or longest, not '%s'", value);
    case OPTION_CUBE:
        grid->cube = true;
        return true;
    case OPTION_VOXEL_SIZE:
        return (parse_lengths(value, &options->voxel_size, 1, VXL_METRES_VOXEL_SIZE, &options->in_metres) &&
                options->voxel_size > 0) ||
               WRONG("--voxel-size takes a positive number such as 0.05, which may end in " VXL_UNIT_NAMES
                     ", not '%s'",
                     value);
    case OPTION_BOUNDS:
        options->bounds = grid->bounds;
        return parse_lengths(value, grid->bounds, 6, VXL_METRES_FIRST_BOUND, &options->in_metres) ||
               WRONG("--bounds takes six numbers, X0,Y0,Z0,X1,Y1,Z1, each of which may end in " VXL_UNIT_NAMES
                     ", not '%s'",
                     value);
    default:
        grid->has_up = true;
        options->up = strcasecmp(value, "z") == 0 ? VXL_UP_Z : VXL_UP_Y;
        return options->up == VXL_UP_Z || strcasecmp(value, "y") == 0 ||
               WRONG("--up takes y or z, not '%s'", value);
    }
}

bool finish_grid_arguments(grid_arguments *grid) {
    vxl_grid_options *options = &grid->options;
    options->struct_size = sizeof *options;
    if (options->voxel_size > 0 && (grid->cube || grid->has_fit))
        return WRONG("--voxel-size cannot be combined with --fit or --cube");
    if (grid->cube && grid->has_fit && options->fit != VXL_FIT_LONGEST)
        return WRONG("--cube is always fitted to the longest side; leave out --fit height");
    for (int axis = 0; options->bounds && axis < 3; axis++) {
        /* Ends of which only one has a unit can be compared once the model's is known. */
        const uint32_t ends = options->in_metres / VXL_METRES_FIRST_BOUND >> axis;
        if ((ends & 1) == (ends >> 3 & 1) && grid->bounds[axis] >= grid->bounds[3 + axis])
            return WRONG("--bounds needs each minimum below its maximum");
    }
    if (grid->cube)
        options->fit = VXL_FIT_CUBE;
    return true;
}
