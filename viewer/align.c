/* A file's placement says where the model lies, but for how it was turned. Where there is none, as in an
 * .svo, grids are fitted to the model again, in each way that the options leave open. Of those that have the
 * file's size, the one that puts most of the model's surface in voxels wins. */
#include "notice.h"
#include "samples.h"

#include <string.h>
#include <turn.h>

/* A model lines up if this share of its surface is in voxels. It is well under 1, for tools that leave holes.
 */
#define LEAST_SHARE_IN_VOXELS 0.33
/* A face in a cell boundary is filled on one side only. */
#define NUDGE 0.02F
/* The camera frames a misaligned model too, but only up to this many times the volume's side away. */
#define FARTHEST_FRAMED 16.0F

enum { USUAL_BAND = 3 }; /* by which the command pads a grid of distances */

static const grid_arguments no_options = {.options.struct_size = sizeof(vxl_grid_options)};

typedef struct alignment {
    vxl_grid grid;
    double share_in_voxels; /* negative until a grid has the file's size */
} alignment;

/* Turns a vector of the model's into cells, counted from `start` in the grid's space. */
static vec3s in_cells(const vxl_grid *grid, const double vector[3], const double start[3]) {
    double turned[3] = {vector[0], vector[1], vector[2]};
    vxl_turn_vector(VXL_TURN_OF(grid), turned);
    vec3s cells;
    for (int axis = 0; axis < 3; axis++)
        cells.raw[axis] = (float)((turned[axis] - start[axis]) / grid->voxel_size);
    return cells;
}

vec3s cells_along(const vxl_grid *grid, const double direction[3]) {
    return in_cells(grid, direction, (double[3]){0});
}

vec3s cell_of(const vxl_grid *grid, const double point[3]) {
    return in_cells(grid, point, grid->origin);
}

/* The cells around the model's turned box. */
static box box_of_model(const document *shown, const vxl_grid *grid) {
    const vxl_scene_info info = document_scene_info(shown);
    box around = {cell_of(grid, info.bounds_min), cell_of(grid, info.bounds_min)};
    for (int corner = 1; corner < 8; corner++) {
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = (corner >> axis & 1 ? info.bounds_max : info.bounds_min)[axis];
        around.low = glms_vec3_minv(around.low, cell_of(grid, point));
        around.high = glms_vec3_maxv(around.high, cell_of(grid, point));
    }
    return around;
}

static bool touches_a_voxel(const voxel_tree *tree, vec3s point) {
    for (int corner = 0; corner < 8; corner++) {
        uint32_t cell[3];
        for (int axis = 0; axis < 3; axis++)
            cell[axis] = (uint32_t)fmaxf(point.raw[axis] + (corner >> axis & 1 ? NUDGE : -NUDGE), 0);
        if (has_surface_at(tree, cell))
            return true;
    }
    return false;
}

/* The share of the samples inside the grid that touch a voxel. */
static double share_in_voxels(const document *shown, const surface_samples *samples, const vxl_grid *grid) {
    int inside = 0;
    int in_voxels = 0;
    for (int i = 0; i < samples->count; i++) {
        const vec3s point = cell_of(grid, samples->points[i]);
        bool is_inside = true;
        for (int axis = 0; axis < 3; axis++)
            is_inside &= fabsf(point.raw[axis] - (float)grid->size[axis] / 2) <=
                         (float)grid->size[axis] / 2 - (float)grid->margin[axis] + NUDGE;
        inside += is_inside;
        in_voxels += is_inside && touches_a_voxel(&shown->finest, point);
    }
    if (shown->tiles) /* a tileset's voxels are not loaded yet */
        return fmax((double)inside / samples->count, LEAST_SHARE_IN_VOXELS);
    return inside > 0 ? (double)in_voxels / inside : LEAST_SHARE_IN_VOXELS;
}

static bool fit_grid(const document *shown, const grid_arguments *given, uint32_t fit, uint32_t up,
                     vxl_grid *grid) {
    vxl_grid_options options = given->options;
    options.up = up;
    if (has_channel(shown->info.channels, VXL_CHANNEL_DISTANCE) && !(options.flags & VXL_GRID_FIXED_PAD) &&
        !options.bounds && fit != VXL_FIT_CUBE)
        options.pad = USUAL_BAND;
    if (options.voxel_size == 0) {
        options.fit = fit;
        options.height =
            fit == VXL_FIT_HEIGHT ? shown->info.size[1] : (uint32_t)glms_vec3_max(document_volume(shown));
        options.height -= fit == VXL_FIT_CUBE ? 0 : 2 * options.pad;
    }
    *grid = (vxl_grid){.struct_size = sizeof *grid};
    mute_library(true); /* its advice is for voxelizing, and would come once for each grid tried */
    const vxl_status status = vxl_grid_fit(shown->context, shown->scene, &options, grid);
    mute_library(false);
    return status == VXL_OK;
}

/* Other tools' voxels match no grid exactly, and chance must not turn such a model on its side. */
static bool is_better(alignment tried, alignment best) {
    return tried.share_in_voxels > best.share_in_voxels + (tried.share_in_voxels < 1 ? 0.1 : 0);
}

static alignment best_alignment(const document *shown, const grid_arguments *given) {
    /* The likelier ways come first, since they win a tie. */
    static const uint32_t ways[][2] = {{VXL_FIT_LONGEST, VXL_UP_Y}, {VXL_FIT_HEIGHT, VXL_UP_Y},
                                       {VXL_FIT_CUBE, VXL_UP_Y},    {VXL_FIT_LONGEST, VXL_UP_Z},
                                       {VXL_FIT_HEIGHT, VXL_UP_Z},  {VXL_FIT_CUBE, VXL_UP_Z}};
    surface_samples samples;
    sample_surface(shown, &samples);
    alignment best = {.share_in_voxels = -1};
    for (size_t i = 0; i < sizeof ways / sizeof ways[0] && best.share_in_voxels < 1; i++) {
        const uint32_t fit = ways[i][0];
        const uint32_t up = ways[i][1];
        /* A flat model is fitted by its longest side even with --fit height, so --fit rules out only a cube.
         */
        const bool ruled_out = (fit == VXL_FIT_CUBE ? given->has_fit && !given->cube : given->cube) ||
                               (given->has_up && up != given->options.up);
        alignment tried;
        if (ruled_out || !fit_grid(shown, given, fit, up, &tried.grid) ||
            memcmp(tried.grid.size, shown->info.size, sizeof tried.grid.size) != 0)
            continue;
        tried.share_in_voxels = share_in_voxels(shown, &samples, &tried.grid);
        if (is_better(tried, best))
            best = tried;
    }
    return best;
}

static bool lines_up(alignment found) {
    return found.share_in_voxels >= LEAST_SHARE_IN_VOXELS;
}

static bool reaches_volume(const document *shown, const vxl_grid *grid) {
    const box around = box_of_model(shown, grid);
    return glms_vec3_min(around.high) >= -NUDGE &&
           glms_vec3_max(glms_vec3_sub(around.low, document_volume(shown))) <= NUDGE;
}

/* How many of the model's units make one of the file's. A tileset is in metres if its model's unit was known,
 * and any other file is in the model's units. */
static double scale_to_model(const document *shown) {
    const double own = document_scene_info(shown).metres_per_unit;
    const double stored = shown->info.metres_per_unit;
    return shown->tiles && stored > 0 && own > 0 ? stored / own : 1;
}

/* Returns false if the file has no placement. If it has cells of size 1 from the origin and those miss the
 * model, the placement was only made up for a format that needs one. */
static bool find_stored_alignment(const document *shown, alignment *best) {
    const vxl_octree_info *info = &shown->info;
    if (info->voxel_size == 0)
        return false;
    const double scale = scale_to_model(shown);
    vxl_grid grid = {.struct_size = sizeof grid, .voxel_size = scale * info->voxel_size};
    memcpy(grid.size, info->size, sizeof grid.size);
    grid.mirror = shown->grid_options->options.mirror;
    memcpy(grid.rotate, shown->grid_options->options.rotate, sizeof grid.rotate);
    for (int axis = 0; axis < 3; axis++)
        grid.origin[axis] = scale * info->origin[axis];
    surface_samples samples;
    sample_surface(shown, &samples);
    *best = (alignment){.share_in_voxels = -1};
    for (grid.up = VXL_UP_Y; grid.up <= VXL_UP_Z; grid.up++) {
        const alignment tried = {grid,
                                 reaches_volume(shown, &grid) ? share_in_voxels(shown, &samples, &grid) : 0};
        if ((!shown->grid_options->has_up || grid.up == shown->grid_options->options.up) &&
            is_better(tried, *best))
            *best = tried;
    }
    return lines_up(*best) || shown->tiles || info->voxel_size != 1 || info->origin[0] != 0 ||
           info->origin[1] != 0 || info->origin[2] != 0;
}

bool document_model_fits(const document *shown) {
    alignment stored;
    if (shown->scene && find_stored_alignment(shown, &stored))
        return lines_up(stored);
    return shown->scene && (lines_up(best_alignment(shown, shown->grid_options)) ||
                            lines_up(best_alignment(shown, &no_options)));
}

static void include_the_model(document *shown) {
    const float limit = FARTHEST_FRAMED * glms_vec3_max(document_volume(shown));
    const box around = box_of_model(shown, &shown->grid);
    shown->extent.low = glms_vec3_minv(shown->extent.low, glms_vec3_clamp(around.low, -limit, limit));
    shown->extent.high = glms_vec3_maxv(shown->extent.high, glms_vec3_clamp(around.high, -limit, limit));
}

static bool place_misaligned(document *shown, alignment nearest) {
    const grid_arguments *given = shown->grid_options;
    char cause[80] = "its surface is not where the voxels are";
    shown->grid = nearest.grid;
    if (nearest.share_in_voxels < 0) {
        if (!fit_grid(shown, given, given->cube ? VXL_FIT_CUBE : VXL_FIT_LONGEST, given->options.up,
                      &shown->grid) &&
            !fit_grid(shown, &no_options, VXL_FIT_LONGEST, given->options.up, &shown->grid)) {
            notify("error", "%s: %s", shown->model_file.path, vxl_message(shown->context));
            document_close_model(shown);
            return false;
        }
        const uint32_t *own = shown->grid.size;
        const uint32_t *size = shown->info.size;
        snprintf(cause, sizeof cause, "it gives %ux%ux%u cells, not %ux%ux%u", own[0], own[1], own[2],
                 size[0], size[1], size[2]);
    }
    shown->is_misaligned = true;
    if (!given->options.bounds)
        include_the_model(shown);
    notify("warning",
           "%s does not line up with %s: %s; if it is the source, pass the grid options that it was "
           "voxelized with, such as --voxel-size or --bounds",
           shown->model_file.path, shown->octree_file.path, cause);
    return true;
}

static void place_as_stored(document *shown, alignment stored) {
    shown->grid = stored.grid;
    shown->is_misaligned = !lines_up(stored);
    if (!shown->is_misaligned)
        return;
    include_the_model(shown);
    notify("warning",
           "%s does not line up with %s: its surface is not where that file places its voxels; if it was "
           "mirrored or rotated, pass those options",
           shown->model_file.path, shown->octree_file.path);
}

bool document_align(document *shown) {
    shown->extent = (box){.high = document_volume(shown)};
    shown->model_changed = true;
    shown->is_misaligned = false;
    if (!shown->scene)
        return true;
    alignment stored;
    if (find_stored_alignment(shown, &stored)) {
        place_as_stored(shown, stored);
        return true;
    }
    const alignment as_told = best_alignment(shown, shown->grid_options);
    /* The options may have been for other files than those that were dropped since. */
    const alignment found = lines_up(as_told) ? as_told : best_alignment(shown, &no_options);
    if (!lines_up(found))
        return place_misaligned(shown, as_told);
    if (!lines_up(as_told))
        notify("note", "%s lines up with %s only without the grid options, so they are ignored",
               shown->model_file.path, shown->octree_file.path);
    shown->grid = found.grid;
    return true;
}
