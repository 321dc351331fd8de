#include "pick.h"

#include "slice.h"

#include <string.h>

/* Moves the origin up to the cutting plane, or finds where the ray leaves through it. */
static double pass_the_cut(const view *how, const document *shown, double origin[3],
                           const double direction[3], double *far) {
    *far = INFINITY;
    const int axis = how->cut.axis;
    if (axis == NO_CUT)
        return 0;
    const cell_range cells = view_cells(how, shown);
    const double plane = how->cut.keeps_low ? cells.high[axis] : cells.low[axis];
    const double crossing = (plane - origin[axis]) / direction[axis];
    const bool crosses = crossing >= 0 && isfinite(crossing);
    if ((origin[axis] < plane) == how->cut.keeps_low) {
        *far = crosses ? crossing : *far;
        return 0;
    }
    if (!crosses) {
        *far = 0;
        return 0;
    }
    for (int other = 0; other < 3; other++)
        origin[other] = other == axis ? plane : origin[other] + crossing * direction[other];
    return crossing;
}

/* Returns the depth at which the ray meets the slice, and its cell there; or INFINITY. */
static float meet_slice(const view *how, const document *shown, ray sight, uint32_t cell[3]) {
    const slice_place slice = find_slice(how, shown);
    if (slice.axis == NO_CUT)
        return INFINITY;
    const float depth = (slice.plane - sight.origin.raw[slice.axis]) / sight.direction.raw[slice.axis];
    const vec3s point = glms_vec3_muladds(sight.direction, depth, sight.origin);
    for (int axis = 0; axis < 3; axis++) {
        if (axis != slice.axis &&
            !(depth > 0 && point.raw[axis] >= 0 && point.raw[axis] < (float)shown->info.size[axis]))
            return INFINITY;
        cell[axis] = axis == slice.axis ? slice.layer : (uint32_t)point.raw[axis];
    }
    return depth;
}

picked pick(const view *how, const document *shown, int width, int height, double x, double y) {
    pane panes[MAX_PANES];
    const int count = view_panes(how, shown, width, height, panes);
    const pane *under = &panes[count > 1 && x >= panes[1].x];
    const ray sight = frustum_ray(&under->frustum, (float)(2 * (x - under->x) / under->width - 1),
                                  (float)(1 - 2 * y / height));

    double origin[3];
    double direction[3];
    for (int axis = 0; axis < 3; axis++) {
        origin[axis] = (double)sight.origin.raw[axis] / document_cell_side(shown);
        direction[axis] = (double)sight.direction.raw[axis] / document_cell_side(shown);
    }
    double far = 0;
    const double skipped = pass_the_cut(how, shown, origin, direction, &far);
    vxl_hit hit = {0};
    const voxel_tree *tree = document_tree(shown);
    const bool is_hit = shown->tiles ? stream_raycast(shown->tiles, origin, direction, &hit)
                                     : raycast_shape(tree, origin, direction, &hit);
    picked result = {.found = is_hit && hit.distance < far};
    const float to_slice = meet_slice(how, shown, sight, result.cell);
    const bool is_open_side =
        isfinite(to_slice) && (sight.direction.raw[how->cut.axis] < 0) == how->cut.keeps_low;
    if (is_open_side || (isfinite(to_slice) && !result.found)) {
        result.found = true;
        result.values = values_in_slice(shown, result.cell);
        result.point = glms_vec3_muladds(sight.direction, to_slice, sight.origin);
        result.colour = colour_in_slice(shown, result.values.of[shown->channel]);
        return result;
    }
    if (result.found)
        result.values =
            shown->tiles ? stream_values_at(shown->tiles, &hit) : values_at(shown->context, tree, hit.cell);
    const uint32_t channel = channel_of_voxels(shown->channel);
    result.colour = false_colour(channel, result.values.of[channel]);
    memcpy(result.cell, hit.cell, sizeof result.cell);
    const float depth =
        result.found ? (float)(skipped + hit.distance)
                     : glms_vec3_dot(glms_vec3_sub(how->camera.target, sight.origin), under->frustum.forward);
    result.point = glms_vec3_muladds(sight.direction, depth, sight.origin);
    return result;
}
