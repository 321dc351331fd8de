/* Checks the grid options, and fits a grid to a scene. */
#include "voxelize/grid.h"

#include "scene/turned.h"
#include "voxelize/placement.h"
#include "voxelize/strays.h"

#include <math.h>
#include <options.h>
#include <stdio.h>
#include <string.h>
#include <units.h>

/* A model is flat if its height is below this share of its longest side, which allows for rounding. */
#define FLAT 1e-6

static const char *fault_of(const vxl_grid_options *options) {
    if (options->fit > VXL_FIT_CUBE || options->up > VXL_UP_Z)
        return "fit and up must be vxl_fit and vxl_up values";
    if (options->voxel_size == 0 && (options->height == 0 || options->height > VXL_MAX_SIDE))
        return "the height must be from 1 to 65,536";
    if (options->voxel_size != 0 && (options->voxel_size < 0 || !isnormal(options->voxel_size)))
        return "the voxel size must be a positive number";
    if (options->voxel_size != 0 && (options->height != 0 || options->fit != VXL_FIT_HEIGHT))
        return "a voxel size cannot be combined with a height, a fit or a cube";
    if (options->pad > VXL_MOST_PAD)
        return VXL_NAME("pad") " must be at most 32,767";
    if (options->fit == VXL_FIT_CUBE && 2 * options->pad >= options->height)
        return VXL_NAME("pad") " leaves nothing of the cube; pad less, or use a larger height";
    if (!vxl_is_valid_turn(VXL_TURN_OF(options)))
        return "mirror must be vxl_mirror_flags values, and the angles must be finite";
    for (int axis = 0; options->bounds && axis < 3; axis++) {
        const double extent = options->bounds[3 + axis] - options->bounds[axis];
        const uint32_t ends = options->in_metres / VXL_METRES_FIRST_BOUND >> axis;
        const bool has_one_unit = (ends & 1) == (ends >> 3 & 1);
        if (has_one_unit ? !isnormal(extent) || extent < 0 : !isfinite(extent))
            return "the bounds must be finite, with each minimum below its maximum";
    }
    return NULL;
}

static vxl_status check_options(vxl_context *context, const vxl_grid_options *options) {
    const char *fault = fault_of(options);
    return fault ? VXL_FAIL(context, VXL_ERROR_ARGUMENT, "%s", fault) : VXL_OK;
}

vxl_status vxl_grid_options_read(vxl_context *context, const vxl_grid_options *theirs,
                                 vxl_grid_options *ours) {
    VXL_TRY(vxl_struct_read(context, "vxl_grid_options", theirs, ours, sizeof *ours));
    VXL_TRY(
        vxl_struct_refuse(context, "vxl_grid_options",
                          ours->reserved | ours->reserved_2 | (ours->flags & ~(uint32_t)VXL_GRID_FIXED_PAD) |
                              (ours->in_metres & ~(uint32_t)(VXL_METRES_VOXEL_SIZE | VXL_METRES_BOUNDS))));
    ours->in_metres &=
        (ours->voxel_size != 0 ? VXL_METRES_VOXEL_SIZE : 0) | (ours->bounds ? VXL_METRES_BOUNDS : 0);
    return check_options(context, ours);
}

/* Rounded to the digits that survive the division, so that 7 cm is exactly 7 in a model in centimetres. */
double vxl_metres_in_units(double metres, double metres_per_unit) {
    char text[32];
    snprintf(text, sizeof text, "%.15g", metres / metres_per_unit);
    return strtod(text, NULL);
}

/* Converts the lengths that are in metres to the units of a model, of which 0 is an unknown one. The options'
 * bounds then point to `bounds`. */
static vxl_status convert_to_units(vxl_context *context, double metres_per_unit, vxl_grid_options *options,
                                   double bounds[6]) {
    if (options->in_metres && !(metres_per_unit > 0))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "a length has a unit, but the model does not state its own; "
                        "name that with " VXL_NAME("units") " (" VXL_UNIT_NAMES
                                                            "), or give a bare number in the model's units");
    if (options->in_metres & VXL_METRES_VOXEL_SIZE)
        options->voxel_size = vxl_metres_in_units(options->voxel_size, metres_per_unit);
    for (int i = 0; options->bounds && i < 6; i++) {
        const bool is_in_metres = options->in_metres & (uint32_t)VXL_METRES_FIRST_BOUND << i;
        bounds[i] =
            is_in_metres ? vxl_metres_in_units(options->bounds[i], metres_per_unit) : options->bounds[i];
    }
    options->bounds = options->bounds ? bounds : NULL;
    options->in_metres = 0;
    return check_options(context, options);
}

static double fitted_voxel_size(vxl_context *context, const vxl_grid_options *options,
                                const double extent[3]) {
    const double longest = vxl_max_abs(extent);
    if (options->fit != VXL_FIT_HEIGHT)
        return longest / (options->height - (options->fit == VXL_FIT_CUBE ? 2 * options->pad : 0));
    if (!options->bounds && extent[1] < longest * FLAT) {
        vxl_log(context, VXL_LOG_NOTE, "the model is flat, so its %u cells span its longest side",
                options->height);
        return longest / options->height;
    }
    return extent[1] / options->height;
}

/* Sets the grid's origin and margin on one axis, and returns its side, which may exceed the limit. */
static double fit_axis(const vxl_grid_options *options, double low, double high, int axis, vxl_grid *grid) {
    const double voxel_size = grid->voxel_size;
    double origin =
        options->height || options->bounds ? low : vxl_first_multiple(low, voxel_size) * voxel_size;
    double side = vxl_cells_to(high, origin, voxel_size);
    if (options->fit == VXL_FIT_CUBE) {
        side = options->height - 2 * options->pad;
        const double slack = (side - (high - low) / voxel_size) / 2;
        origin -= slack > VXL_SNAP_NOISE ? slack * voxel_size : 0;
        if (options->bounds)
            grid->margin[axis] = (uint32_t)vxl_clamp(slack + VXL_SNAP_NOISE, 0, (side - 1) / 2);
    }
    grid->origin[axis] = origin - options->pad * voxel_size + 0.0; /* not -0 */
    grid->margin[axis] += options->pad;
    return side + 2 * options->pad;
}

/* Where points are the centres of cells, a height spans those cells whole, so that the same height gives the
 * same cells again. */
static void widen_to_own_cells(const vxl_clouds *clouds, double bounds[2][3]) {
    double side = HUGE_VAL;
    for (size_t i = 0; i < clouds->count; i++)
        side = vxl_min(side, clouds->at[i].cell_size);
    for (int axis = 0; axis < 3; axis++) {
        bounds[0][axis] -= side / 2;
        bounds[1][axis] += side / 2;
    }
}

/* The scene must be turned already. */
static vxl_status fit(vxl_context *context, const vxl_scene *scene, vxl_grid_options options,
                      vxl_grid *grid) {
    VXL_TRY(vxl_require_triangles(context, scene));
    double given_bounds[6];
    VXL_TRY(convert_to_units(context, scene->origin.metres_per_unit, &options, given_bounds));
    double bounds[2][3];
    vxl_upright_bounds(&scene->totals.bounds, options.up, bounds);
    if (options.bounds)
        memcpy(bounds, options.bounds, sizeof bounds);
    const bool fits_points = scene->clouds.count > 0 && !options.bounds;
    if (fits_points && !options.height)
        vxl_widen_to_cells(bounds, options.voxel_size);
    else if (fits_points)
        widen_to_own_cells(&scene->clouds, bounds);
    double sides[3];
    vxl_subtract(bounds[1], bounds[0], sides);
    if (fits_points && options.height && vxl_max_abs(sides) == 0)
        return VXL_FAIL(
            context, VXL_ERROR_EMPTY,
            "all of its points lie in one place, so it has no height; use " VXL_NAME("voxelSize"));
    *grid = (vxl_grid){sizeof *grid, .up = options.up, .mirror = options.mirror};
    memcpy(grid->rotate, options.rotate, sizeof grid->rotate);
    grid->voxel_size = options.height ? fitted_voxel_size(context, &options, sides) : options.voxel_size;
    if (!options.bounds)
        VXL_TRY(vxl_warn_of_strays(context, scene, options.up, grid->voxel_size));
    for (int axis = 0; axis < 3; axis++)
        sides[axis] = fit_axis(&options, bounds[0][axis], bounds[1][axis], axis, grid);
    for (int axis = 0; axis < 3; axis++) {
        if (!(sides[axis] <= VXL_MAX_SIDE))
            return VXL_FAIL(context, VXL_ERROR_LIMIT,
                            "the grid would be %.12gx%.12gx%.12g, but a side is at most 65,536; %s%s",
                            sides[0], sides[1], sides[2],
                            options.height
                                ? "use a smaller height, or " VXL_NAME("fit=longest")
                                : "use a larger voxel size, or make a tileset with " VXL_NAME("batch"),
                            options.pad ? ", or a smaller " VXL_NAME("pad") : "");
        grid->size[axis] = (uint32_t)sides[axis];
    }
    return VXL_OK;
}

vxl_status vxl_grid_fit(vxl_context *context, const vxl_scene *scene, const vxl_grid_options *options,
                        vxl_grid *grid) {
    VXL_REQUIRE(context, scene && options && grid);
    vxl_grid_options wanted;
    VXL_TRY(vxl_grid_options_read(context, options, &wanted));
    vxl_turned_scene turned;
    vxl_grid fitted;
    vxl_status status = vxl_turned_scene_begin(context, scene, VXL_TURN_OF(&wanted), &turned);
    if (status == VXL_OK)
        status = fit(context, &turned.scene, wanted, &fitted);
    vxl_turned_scene_end(&turned);
    VXL_TRY(status);
    VXL_TRY(vxl_struct_check(context, "vxl_grid", grid));
    if (vxl_moves_model(VXL_TURN_OF(&wanted)) && grid->struct_size < sizeof fitted)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "vxl_grid.struct_size leaves no room for the rotation");
    return vxl_struct_write(context, "vxl_grid", grid, &fitted, sizeof fitted);
}

vxl_grid_options vxl_padded_for_band(vxl_grid_options options, const vxl_shape_options *shape) {
    /* No grid holds an endless band, so that is padded as the default one is. */
    const double band =
        vxl_band_of(isinf(shape->band) ? &(vxl_shape_options){.channels = shape->channels} : shape);
    if (options.pad == 0 && !(options.flags & VXL_GRID_FIXED_PAD) && !options.bounds &&
        options.fit != VXL_FIT_CUBE)
        options.pad = (uint32_t)vxl_min(ceil(band), VXL_MOST_PAD);
    return options;
}
