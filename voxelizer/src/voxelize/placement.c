/* Checks a grid, and works out what every back end needs to know of the scene on it. */
#include "voxelize/placement.h"

#include "scene/turned.h"
#include "volume/volume.h"
#include "voxelize/precision.h"

vxl_status vxl_shape_options_read(vxl_context *context, const vxl_shape_options *theirs,
                                  vxl_shape_options *ours) {
    *ours = (vxl_shape_options){0};
    if (theirs)
        VXL_TRY(vxl_struct_read(context, "vxl_shape_options", theirs, ours, sizeof *ours));
    VXL_TRY(vxl_struct_refuse(context, "vxl_shape_options",
                              (ours->flags & ~(uint32_t)VXL_SHAPE_THIN) |
                                  ours->channels >> VXL_CHANNEL_COUNT | ours->reserved));
    if (ours->solid > VXL_SOLID_ENCLOSED)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "vxl_shape_options.solid must be a vxl_solid value");
    if (ours->colour > VXL_COLOUR_DOMINANT)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "vxl_shape_options.colour must be a vxl_colour_mode value");
    if (ours->band != 0 && !(ours->channels & VXL_WITH_DISTANCE))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        VXL_NAME("band") " is for the distance; ask for that with " VXL_NAME("with"));
    if (ours->band != 0 && !(ours->band >= 1))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, VXL_NAME("band") " must be at least 1");
    ours->channels &= ~(uint32_t)(VXL_WITH_COLOUR | VXL_WITH_ID);
    if (ours->channels & VXL_WITH_COVERAGE && ours->solid != VXL_SOLID_ENCLOSED)
        ours->solid = VXL_SOLID_FILLED;
    return VXL_OK;
}

vxl_status vxl_require_triangles(vxl_context *context, const vxl_scene *scene) {
    if (vxl_scene_is_empty(scene))
        return VXL_FAIL(context, VXL_ERROR_EMPTY, "the scene has no triangle with an area");
    return VXL_OK;
}

static vxl_status check_grid(vxl_context *context, const vxl_grid *grid) {
    bool valid = grid->voxel_size > 0 && isnormal(grid->voxel_size) && isfinite(vxl_sum_abs(grid->origin)) &&
                 grid->up <= VXL_UP_Z && vxl_is_valid_turn(VXL_TURN_OF(grid));
    for (int axis = 0; axis < 3; axis++)
        valid = valid && grid->size[axis] <= VXL_MAX_SIDE && 2ULL * grid->margin[axis] < grid->size[axis];
    if (!valid)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "vxl_grid needs sides from 1 to 65,536 that exceed their margins, a finite origin, a "
                        "positive voxel size, a vxl_up value, vxl_mirror_flags values and finite angles");
    return VXL_OK;
}

static vxl_status read_grid(vxl_context *context, const vxl_grid *theirs, vxl_grid *ours) {
    VXL_TRY(vxl_struct_read(context, "vxl_grid", theirs, ours, sizeof *ours));
    VXL_TRY(vxl_struct_refuse(context, "vxl_grid", ours->reserved));
    return check_grid(context, ours);
}

vxl_status vxl_turn_for_grid(vxl_context *context, const vxl_scene *scene, const vxl_grid *theirs,
                             vxl_turned_scene *turned) {
    *turned = (vxl_turned_scene){0};
    vxl_grid grid;
    VXL_TRY(read_grid(context, theirs, &grid));
    return vxl_turned_scene_begin(context, scene, VXL_TURN_OF(&grid), turned);
}

/* Shifts the placement by whole cells, so that a cell is filled alike in any subgrid. */
static void move_to_subgrid(const vxl_subgrid *subgrid, vxl_placement *placement) {
    vxl_grid *grid = &placement->grid;
    for (int axis = 0; axis < 3; axis++) {
        const double first = (double)subgrid->first[axis];
        placement->world_to_cell.rows[axis][3] -= first;
        grid->origin[axis] += first * grid->voxel_size;
        placement->low[axis] = (int32_t)vxl_clamp(-first, 0, grid->size[axis]);
        placement->high[axis] = (int32_t)vxl_clamp((double)subgrid->sides[axis] - first, 0, grid->size[axis]);
    }
}

/* Finds the borders of the grid beyond which the model has nothing. */
static void find_ends(const vxl_grid *grid, const vxl_subgrid *subgrid, vxl_placement *placement) {
    /* Vertices take another route to cell space than the bounds do. */
    const double noise = VXL_BORDER_NOISE / 1000.0 / VXL_FIXED_ONE;
    double bounds[2][3];
    vxl_upright_bounds(&placement->scene->totals.bounds, grid->up, bounds);
    for (int axis = 0; axis < 3; axis++) {
        const double low = (double)(placement->low[axis] + subgrid->first[axis]);
        const double high = (double)(placement->high[axis] + subgrid->first[axis]);
        placement->ends_low[axis] =
            (bounds[0][axis] - grid->origin[axis]) / grid->voxel_size >= low - noise &&
            subgrid->first[axis] <= 0;
        placement->ends_high[axis] =
            (bounds[1][axis] - grid->origin[axis]) / grid->voxel_size <= high + noise &&
            high >= (double)subgrid->sides[axis];
    }
}

vxl_status vxl_place_grid(vxl_context *context, const vxl_grid *theirs, vxl_placement *placement) {
    VXL_TRY(read_grid(context, theirs, &placement->grid));
    const vxl_grid *grid = &placement->grid;
    const bool is_turned = placement->scene && placement->scene->is_turned;
    placement->world_to_cell = vxl_whole_turn(is_turned ? (vxl_turn){grid->up} : VXL_TURN_OF(grid));
    for (int axis = 0; axis < 3; axis++) {
        double *row = placement->world_to_cell.rows[axis];
        row[3] = -grid->origin[axis];
        for (int column = 0; column < 4; column++)
            row[column] /= grid->voxel_size;
        placement->low[axis] = (int32_t)grid->margin[axis];
        placement->high[axis] = (int32_t)(grid->size[axis] - grid->margin[axis]);
    }
    return VXL_OK;
}

void vxl_choose_channels(const vxl_appearances *appearances, const vxl_shape_options *shape,
                         bool is_colourless, vxl_placement *placement) {
    placement->is_thin = shape->flags & VXL_SHAPE_THIN;
    placement->has_alpha = appearances->has_alpha;
    placement->has_alpha_tests = appearances->has_alpha_tests;
    placement->channels = shape->channels & VXL_WITH_SHADING;
    placement->sampled = placement->varying = placement->channels & appearances->varying;
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (vxl_has_channel(placement->channels & ~placement->varying, channel))
            placement->uniform[channel] = appearances->uniform[channel];
    }
    const bool emits = appearances->varying & VXL_WITH_EMISSION || appearances->uniform[VXL_CHANNEL_EMISSION];
    if (is_colourless) {
        placement->uniform_colour = appearances->has_alpha ? 0 : VXL_GREY_LEAF;
    } else if (emits && !(placement->channels & VXL_WITH_EMISSION)) {
        placement->uniform_colour = appearances->emitting_colour;
        placement->sampled |= placement->uniform_colour ? 0U : VXL_WITH_EMISSION;
    } else if (!(appearances->varying & VXL_WITH_COLOUR)) {
        placement->uniform_colour = appearances->uniform[VXL_CHANNEL_COLOUR];
    }
    /* The dominant colour weights the other channels as the seen colour does. */
    if (!is_colourless && !placement->uniform_colour)
        placement->colour_mode = (vxl_colour_mode)shape->colour;
    else
        placement->colour_mode =
            placement->varying && shape->colour != VXL_COLOUR_MEAN ? VXL_COLOUR_SEEN : VXL_COLOUR_MEAN;
}

vxl_status vxl_place(vxl_context *context, const vxl_voxel_spec *spec, vxl_placement *placement) {
    const vxl_scene *scene = spec->scene;
    *placement = (vxl_placement){.scene = scene,
                                 .has_ids = spec->has_ids && spec->shape.solid == VXL_SOLID_NONE,
                                 .wanted = spec->wanted};
    const vxl_appearances appearances = vxl_inspect_appearances(scene, false);
    vxl_choose_channels(&appearances, &spec->shape, spec->is_colourless, placement);
    VXL_TRY(vxl_place_grid(context, spec->grid, placement));
    VXL_TRY(spec->may_be_empty ? VXL_OK : vxl_require_triangles(context, scene));
    const vxl_grid *grid = &placement->grid;
    assert(scene->is_turned || !vxl_moves_model(VXL_TURN_OF(grid)));
    const vxl_grid whole = *grid;
    if (spec->subgrid)
        move_to_subgrid(spec->subgrid, placement);
    find_ends(&whole, spec->subgrid ? spec->subgrid : &(vxl_subgrid){0}, placement);
    return vxl_check_precision(context,
                               &(vxl_precision_check){scene, grid->voxel_size, &placement->world_to_cell,
                                                      placement->low, placement->high});
}
