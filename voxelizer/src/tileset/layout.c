#include "tileset/layout.h"

#include <math.h>

#define MOST_CELLS_FROM_ORIGIN 0x1p44 /* so that a double still resolves a cell's 256ths */

/* Fits one level's grid to the bounds. Its `low` is left counted from the anchor, which is the shared origin
 * if there is one, and else the model's. */
static vxl_status fit_level(vxl_context *context, const vxl_batch_job *job, double given[2][3],
                            bool has_points, uint32_t level, vxl_level_grid *grid) {
    const double voxel_size = grid->lattice.voxel_size = ldexp(job->settings.grid.voxel_size, (int)level);
    double bounds[2][3];
    memcpy(bounds, given, sizeof bounds);
    if (has_points && !vxl_levels_share_origin(job))
        vxl_widen_to_cells(bounds, voxel_size);
    for (int axis = 0; axis < 3; axis++) {
        const bool is_shared = vxl_levels_share_origin(job);
        const double first = is_shared ? 0 : vxl_first_multiple(bounds[0][axis], voxel_size);
        const double origin = is_shared ? bounds[0][axis] : first * voxel_size;
        const double side = vxl_cells_to(bounds[1][axis], origin, voxel_size);
        if (!(fabs(origin) / voxel_size + side < MOST_CELLS_FROM_ORIGIN))
            return VXL_FAIL(context, VXL_ERROR_LIMIT,
                            "it reaches over 2^44 cells from the origin; use a larger \"voxelSize\"");
        grid->lattice.origin[axis] = origin + 0.0; /* not -0 */
        grid->low[axis] = (int64_t)first;
        grid->sides[axis] = (int64_t)side;
    }
    return VXL_OK;
}

/* Finds the tree's corner, in level 0's cells from the anchor. Returns the longest distance from that corner
 * to any level's end. */
static int64_t find_corner(const vxl_layout *layout, int64_t corner[3]) {
    int64_t longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        int64_t low = INT64_MAX;
        int64_t high = INT64_MIN;
        for (uint32_t level = layout->first_level; level < layout->end_level; level++) {
            const vxl_level_grid *grid = &layout->levels[level];
            const int64_t ends[2] = {grid->low[axis] * (1 << level),
                                     (grid->low[axis] + grid->sides[axis]) * (1 << level)};
            low = ends[0] < low ? ends[0] : low;
            high = ends[1] > high ? ends[1] : high;
        }
        corner[axis] = low - (int64_t)((uint64_t)low % (1U << (layout->end_level - 1)));
        longest = high - corner[axis] > longest ? high - corner[axis] : longest;
    }
    return longest;
}

vxl_status vxl_lay_out_levels(vxl_context *context, const vxl_batch_job *job, const vxl_scene *scene,
                              vxl_layout *layout) {
    const vxl_tile_options *tiles = &job->tiles;
    double bounds[2][3];
    vxl_upright_bounds(&scene->totals.bounds, job->settings.grid.up, bounds);
    if (job->settings.grid.bounds)
        memcpy(bounds, job->settings.grid.bounds, sizeof bounds);
    const double finest = ldexp(job->settings.grid.voxel_size, (int)tiles->first_level);
    for (int axis = 0; axis < 3 && !job->settings.grid.bounds && vxl_levels_share_origin(job); axis++)
        bounds[0][axis] = vxl_first_multiple(bounds[0][axis], finest) * finest;
    *layout = (vxl_layout){tiles->first_level, tiles->first_level, scene->origin.metres_per_unit};
    int64_t corner[3] = {0};
    int64_t longest = 0;
    for (bool needs_more = true; needs_more && layout->end_level < VXL_MOST_TILESET_LEVELS;) {
        const uint32_t level = layout->end_level++;
        VXL_TRY(fit_level(context, job, bounds, scene->clouds.count > 0, level, &layout->levels[level]));
        longest = find_corner(layout, corner);
        needs_more = tiles->levels ? layout->end_level < tiles->levels
                                   : longest > (int64_t)1 << (tiles->tile_levels + level);
    }
    if (longest > (int64_t)1 << (VXL_TILE_COORDINATE_BITS + tiles->tile_levels + layout->first_level))
        return VXL_FAIL(
            context, VXL_ERROR_LIMIT,
            "its tileset would exceed the limit of 2,097,152 tiles a side; use a larger \"voxelSize\", "
            "or \"discardOutliers\"");
    for (uint32_t level = layout->first_level; level < layout->end_level; level++) {
        for (int axis = 0; axis < 3; axis++)
            layout->levels[level].low[axis] -= corner[axis] / (1 << level);
    }
    return VXL_OK;
}

vxl_lattice vxl_tileset_lattice(const vxl_layout *layout, const vxl_lattice *lattice) {
    const double scale = vxl_tileset_scale(layout);
    return (vxl_lattice){{lattice->origin[0] * scale, lattice->origin[1] * scale, lattice->origin[2] * scale},
                         lattice->voxel_size * scale,
                         layout->metres_per_unit > 0 ? 1 : 0};
}
