/* Fits the views and the coarse grid to the part of the model that lies within the lattice. */
#include "voxelize/visibility.h"

#include <stdlib.h>

enum { LEAST_SIDE = 64, MOST_COARSE_SIDE = 64, MOST_CELLS = 1 << 30 };

#define PIXELS_PER_CELL 1.5
/* The views reach this many cells beyond the box. */
#define MARGIN 0.5
/* Their depth reaches this many, so that an empty pixel lies far below every surface. */
#define DEPTH_MARGIN 16

/* A triangle's own surface may appear this many cells above its plane, besides one step of depth. */
#define ROUNDING_ABOVE 0.02
/* A surface that curves away may appear this far below it, in cells and in pixels' widths. If more were
 * allowed, a pixel that looks past an edge would seem to see the inside of a wall. */
#define CURVING_BELOW 1.5
#define CURVING_BELOW_PER_PIXEL 0.1

/* The axes of an icosahedron and of its dodecahedron. They are evenly spread, and the same in a mirror. */
#define PHI 1.618033988749895
static const double view_axes[VXL_VIEWS][3] = {
    {1, 1, 1},         {1, 1, -1},         {1, -1, 1},         {-1, 1, 1},
    {0, 1, PHI},       {1, PHI, 0},        {PHI, 0, 1},        {0, -1, PHI},
    {-1, PHI, 0},      {PHI, 0, -1},       {0, PHI, 1 / PHI},  {PHI, 1 / PHI, 0},
    {1 / PHI, 0, PHI}, {0, PHI, -1 / PHI}, {PHI, -1 / PHI, 0}, {-1 / PHI, 0, PHI}};

static void scale_to_unit_length(double vector[3]) {
    const double length = sqrt(vxl_dot(vector, vector));
    for (int axis = 0; axis < 3; axis++)
        vector[axis] /= length;
}

/* Stretches the view so that the box fills its pixels and its range of depths. */
static void fit_view(const double size[3], uint32_t view, vxl_visibility *visibility) {
    vxl_views *views = &visibility->views;
    double axes[3][3];
    memcpy(axes[2], view_axes[view], sizeof axes[2]);
    vxl_cross((const double[]){0, 1, 0}, axes[2], axes[0]);
    vxl_cross(axes[2], axes[0], axes[1]);
    for (int row = 0; row < 3; row++) {
        scale_to_unit_length(axes[row]);
        double extent = 2 * (row < 2 ? MARGIN : DEPTH_MARGIN);
        for (int axis = 0; axis < 3; axis++)
            extent += fabs(axes[row][axis]) * size[axis];
        const double last = row < 2 ? visibility->side - 1 : VXL_FARTHEST;
        for (int axis = 0; axis < 3; axis++) {
            views->to_view[row][axis][view] = (float)(axes[row][axis] * last / extent);
            views->from_view[row][axis][view] = (float)(axes[row][axis] * extent / last);
        }
        views->to_view[row][3][view] = (float)(0.5 * last * (1 - vxl_dot(axes[row], size) / extent));
    }
    for (int axis = 0; axis < 3; axis++)
        views->directions[axis][view] = (float)axes[2][axis];
}

static void fit_to_box(const double size[3], uint32_t most_side, vxl_visibility *visibility) {
    const double diagonal = sqrt(vxl_dot(size, size));
    visibility->side = (uint32_t)vxl_min(vxl_max(PIXELS_PER_CELL * diagonal, LEAST_SIDE), most_side);
    for (uint32_t view = 0; view < VXL_VIEWS; view++)
        fit_view(size, view, visibility);
    visibility->above = (float)(ROUNDING_ABOVE + diagonal / VXL_FARTHEST);
    visibility->below = (float)(CURVING_BELOW + CURVING_BELOW_PER_PIXEL * diagonal / visibility->side);
    while (ldexp(MOST_COARSE_SIDE, (int)visibility->coarse_levels) < vxl_max_abs(size))
        visibility->coarse_levels++;
    visibility->block_levels = visibility->coarse_levels - (visibility->coarse_levels > 0);
    for (int axis = 0; axis < 3; axis++)
        visibility->coarse_size[axis] = (((uint32_t)size[axis] - 1) >> visibility->coarse_levels) + 1;
}

vxl_status vxl_visibility_plan(vxl_context *context, const vxl_voxel_spec *spec, vxl_visibility *visibility) {
    *visibility = (vxl_visibility){.placed.scene = spec->scene};
    vxl_placement *placed = &visibility->placed;
    VXL_TRY(vxl_place_grid(context, spec->grid, placed));
    double bounds[2][3];
    vxl_upright_bounds(&spec->scene->totals.bounds, placed->grid.up, bounds);
    double size[3];
    for (int axis = 0; axis < 3; axis++) {
        const double origin = placed->grid.origin[axis];
        const double low = spec->subgrid ? 0 : placed->low[axis];
        const double high = spec->subgrid ? (double)spec->subgrid->sides[axis] : placed->high[axis];
        if (high > MOST_CELLS)
            return VXL_OK;
        const double first =
            vxl_clamp(vxl_first_multiple(bounds[0][axis] - origin, placed->grid.voxel_size), low, high - 1);
        size[axis] =
            vxl_clamp(vxl_cells_to(bounds[1][axis], origin, placed->grid.voxel_size), first + 1, high) -
            first;
        placed->world_to_cell.rows[axis][3] -= first;
        visibility->shift[axis] = (int32_t)((spec->subgrid ? (double)spec->subgrid->first[axis] : 0) - first);
    }
    if (context->budget.most_view_side > 0)
        fit_to_box(size, context->budget.most_view_side, visibility);
    return VXL_OK;
}

void vxl_visibility_free(vxl_visibility *visibility) {
    VXL_FREE_ALL(visibility->pixels, visibility->filled);
    visibility->pixels = NULL;
    visibility->filled = NULL;
}
