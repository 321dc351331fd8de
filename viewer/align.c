/* An .svo stores no placement, so its grid is fitted to the model again, in each way that the options leave
 * open, until one gives the file's size. Fitting the height and fitting the longest side can only give the
 * same size if they give the same cells. */
#include "notice.h"
#include "subject.h"

#include <string.h>

/* A model that does not fit is framed too, but only this many volumes' sides away. */
#define FARTHEST_STRAY 16.0F

static uint32_t longest_side(const uint32_t size[3]) {
    const uint32_t longer = size[0] > size[1] ? size[0] : size[1];
    return longer > size[2] ? longer : size[2];
}

static vxl_status fit_grid(const subject *shown, uint32_t fit, uint32_t up, vxl_grid *grid) {
    vxl_grid_options options = shown->grid_options->options;
    options.up = up;
    if (options.voxel_size == 0) {
        options.fit = fit;
        options.height = fit == VXL_FIT_HEIGHT ? shown->info.size[1] : longest_side(shown->info.size);
    }
    *grid = (vxl_grid){.struct_size = sizeof *grid};
    return vxl_grid_fit(shown->context, shown->scene, &options, grid);
}

static bool find_grid(const subject *shown, vxl_grid *grid) {
    /* A cube comes last, since every model fits one. */
    static const uint32_t ways[][2] = {{VXL_FIT_LONGEST, VXL_UP_Y}, {VXL_FIT_HEIGHT, VXL_UP_Y},
                                       {VXL_FIT_LONGEST, VXL_UP_Z}, {VXL_FIT_HEIGHT, VXL_UP_Z},
                                       {VXL_FIT_CUBE, VXL_UP_Y},    {VXL_FIT_CUBE, VXL_UP_Z}};
    const grid_arguments *given = shown->grid_options;
    for (size_t i = 0; i < sizeof ways / sizeof ways[0]; i++) {
        const uint32_t fit = ways[i][0];
        const uint32_t up = ways[i][1];
        /* A flat model is fitted by its longest side even with --fit height, so --fit rules out only a cube.
         */
        const bool ruled_out = (fit == VXL_FIT_CUBE ? given->has_fit && !given->cube : given->cube) ||
                               (given->has_up && up != given->options.up);
        if (!ruled_out && fit_grid(shown, fit, up, grid) == VXL_OK &&
            memcmp(grid->size, shown->info.size, sizeof grid->size) == 0)
            return true;
    }
    return false;
}

bool subject_model_fits(const subject *shown) {
    vxl_grid grid;
    return shown->scene && find_grid(shown, &grid);
}

vec3s subject_cells_along(const subject *shown, const double direction[3]) {
    const bool turned = shown->grid.up == VXL_UP_Z;
    const double size = shown->grid.voxel_size;
    return (vec3s){{(float)(direction[0] / size), (float)(direction[turned ? 2 : 1] / size),
                    (float)((turned ? -direction[1] : direction[2]) / size)}};
}

vec3s subject_cell_of(const subject *shown, const double point[3]) {
    const double *origin = shown->grid.origin;
    const bool turned = shown->grid.up == VXL_UP_Z;
    const double offset[3] = {point[0] - origin[0], point[1] - (turned ? -origin[2] : origin[1]),
                              point[2] - origin[turned ? 1 : 2]};
    return subject_cells_along(shown, offset);
}

static void include_the_model(subject *shown) {
    vxl_scene_info info = {.struct_size = sizeof info};
    vxl_scene_get_info(shown->context, shown->scene, &info);
    const float limit = FARTHEST_STRAY * (float)longest_side(shown->info.size);
    const vec3s a = glms_vec3_clamp(subject_cell_of(shown, info.bounds_min), -limit, limit);
    const vec3s b = glms_vec3_clamp(subject_cell_of(shown, info.bounds_max), -limit, limit);
    shown->extent.low = glms_vec3_minv(shown->extent.low, glms_vec3_minv(a, b));
    shown->extent.high = glms_vec3_maxv(shown->extent.high, glms_vec3_maxv(a, b));
}

bool subject_align(subject *shown) {
    shown->extent = (box){.high = subject_volume(shown)};
    shown->model_changed = true;
    shown->model_strays = shown->scene && !find_grid(shown, &shown->grid);
    if (!shown->model_strays)
        return true;
    const vxl_grid_options *options = &shown->grid_options->options;
    const uint32_t fit = shown->grid_options->cube ? VXL_FIT_CUBE : VXL_FIT_LONGEST;
    if (fit_grid(shown, fit, options->up, &shown->grid) != VXL_OK) {
        notify("error", "%s: %s", shown->model_file.path, vxl_message(shown->context));
        subject_close_model(shown);
        return false;
    }
    if (!options->bounds)
        include_the_model(shown);
    const uint32_t *size = shown->info.size;
    notify(
        "warning",
        "%s does not line up with %s: it gives %ux%ux%u cells, not %ux%ux%u; pass the grid options that it "
        "was voxelized with, such as --voxel-size or --bounds",
        shown->model_file.path, shown->octree_file.path, shown->grid.size[0], shown->grid.size[1],
        shown->grid.size[2], size[0], size[1], size[2]);
    return true;
}
