/* Checks the grid options, and fits a grid to a scene. */
#include "voxelize/grid.h"

#include "voxelize/placement.h"
#include "voxelize/strays.h"

#include <math.h>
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
    VXL_TRY(vxl_struct_refuse(
        context, "vxl_grid_options",
        ours->reserved | (ours->in_metres & ~(uint32_t)(VXL_METRES_VOXEL_SIZE | VXL_METRES_BOUNDS))));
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
        return longest / options->height;
    if (!options->bounds && extent[1] < longest * FLAT) {
        vxl_log(context, VXL_LOG_NOTE, "the model is flat, so its %u cells span its longest side",
                options->height);
        return longest / options->height;
    }
    return extent[1] / options->height;
}

vxl_status vxl_grid_fit(vxl_context *context, const vxl_scene *scene, const vxl_grid_options *options,
                        vxl_grid *grid) {
    VXL_REQUIRE(context, scene && options && grid);
    vxl_grid_options wanted;
    VXL_TRY(vxl_grid_options_read(context, options, &wanted));
    VXL_TRY(vxl_require_triangles(context, scene));
    double given_bounds[6];
    VXL_TRY(convert_to_units(context, scene->origin.metres_per_unit, &wanted, given_bounds));
    double bounds[2][3];
    vxl_upright_bounds(&scene->totals.bounds, wanted.up, bounds);
    if (wanted.bounds)
        memcpy(bounds, wanted.bounds, sizeof bounds);
    double extent[3];
    vxl_subtract(bounds[1], bounds[0], extent);

    vxl_grid fitted = {.up = wanted.up};
    fitted.voxel_size = wanted.height ? fitted_voxel_size(context, &wanted, extent) : wanted.voxel_size;
    if (!wanted.bounds)
        VXL_TRY(vxl_warn_of_strays(context, scene, wanted.up, fitted.voxel_size));
    double sides[3];
    for (int axis = 0; axis < 3; axis++) {
        double origin = bounds[0][axis];
        if (!wanted.height && !wanted.bounds)
            origin = vxl_first_multiple(origin, fitted.voxel_size) * fitted.voxel_size;
        sides[axis] = vxl_cells_to(bounds[1][axis], origin, fitted.voxel_size);
        if (wanted.fit == VXL_FIT_CUBE) {
            const double padding = (wanted.height - extent[axis] / fitted.voxel_size) / 2;
            origin -= padding > VXL_SNAP_NOISE ? padding * fitted.voxel_size : 0;
            sides[axis] = wanted.height;
            if (wanted.bounds)
                fitted.margin[axis] =
                    (uint32_t)vxl_clamp(padding + VXL_SNAP_NOISE, 0, (wanted.height - 1) / 2.0);
        }
        fitted.origin[axis] = origin + 0.0; /* not -0 */
    }
    for (int axis = 0; axis < 3; axis++) {
        if (!(sides[axis] <= VXL_MAX_SIDE))
            return VXL_FAIL(context, VXL_ERROR_LIMIT,
                            "the grid would be %.12gx%.12gx%.12g, but a side is at most 65,536; %s", sides[0],
                            sides[1], sides[2],
                            wanted.height
                                ? "use a smaller height, or " VXL_NAME("fit=longest")
                                : "use a larger voxel size, or make a tileset with " VXL_NAME("batch"));
        fitted.size[axis] = (uint32_t)sides[axis];
    }
    return vxl_struct_write(context, "vxl_grid", grid, &fitted, sizeof fitted);
}
