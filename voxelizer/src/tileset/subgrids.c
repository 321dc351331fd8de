#include "tileset/subgrids.h"

#include "voxelize/region.h"

#include <math.h>

enum { MOST_SOLID_SUBGRIDS = 4096 };

typedef struct subgrid_search {
    vxl_context *context;
    const vxl_level_grid *grid;
    uint32_t level, subgrid_levels; /* a subgrid is 2^subgrid_levels coarse cells a side */
    vxl_placement placement;
    vxl_subgrid_places *places;
} subgrid_search;

static vxl_status add_subgrid(const subgrid_search *search, const uint32_t at[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if ((at[axis] + 1LL) * VXL_MAX_SIDE <= search->grid->low[axis])
            return VXL_OK;
    }
    const vxl_subgrid_place place = {search->level, {at[0], at[1], at[2]}};
    return VXL_APPEND(search->context, *search->places, &place, 1);
}

static vxl_status add_subgrids_of(const subgrid_search *search, const vxl_region *region) {
    const uint32_t *corner = region->cube.corner;
    const uint32_t shift = search->subgrid_levels;
    if (region->triangles == 0)
        return VXL_OK;
    if (region->cube.levels <= shift)
        return add_subgrid(search, (uint32_t[]){corner[0] >> shift, corner[1] >> shift, corner[2] >> shift});
    vxl_region children[VXL_BLOCK_NODES];
    vxl_status status = vxl_region_split(search->context, &search->placement, region, children);
    for (int child = 0; child < VXL_BLOCK_NODES; child++) {
        status = status == VXL_OK ? add_subgrids_of(search, &children[child]) : status;
        vxl_region_free(&children[child]);
    }
    return status;
}

/* A solid needs every subgrid, since one without a triangle may lie inside it. So does a point cloud, of
 * which only the bounds are known. */
static vxl_status add_every_subgrid(const subgrid_search *search, const vxl_grid *coarse) {
    uint32_t counts[3];
    for (int axis = 0; axis < 3; axis++)
        counts[axis] = ((coarse->size[axis] - 1) >> search->subgrid_levels) + 1;
    const uint64_t count = (uint64_t)counts[0] * counts[1] * counts[2];
    if (count > MOST_SOLID_SUBGRIDS)
        return VXL_FAIL(
            search->context, VXL_ERROR_LIMIT,
            "as a solid or a point cloud it would exceed the limit of 4,096 cubes of 65,536 cells a side");
    for (uint32_t i = 0; i < count; i++)
        VXL_TRY(add_subgrid(
            search, (uint32_t[]){i % counts[0], i / counts[0] % counts[1], i / counts[0] / counts[1]}));
    return VXL_OK;
}

/* The search uses a grid that is coarse enough to hold the whole level. */
vxl_status vxl_find_subgrids(const vxl_batch_worker *worker, vxl_batch_model *model, const vxl_layout *layout,
                             uint32_t level, vxl_subgrid_places *places) {
    vxl_context *context = worker->context;
    const vxl_batch_job *job = worker->job;
    places->count = 0;
    VXL_TRY(vxl_batch_model_cull(worker, model, job->tiles.least_sizes[level]));
    if (model->scene->instances.count == 0 && model->scene->clouds.count == 0)
        return VXL_OK;
    const vxl_level_grid *grid = &layout->levels[level];
    int shift = 0;
    for (int axis = 0; axis < 3; axis++) {
        while ((grid->low[axis] + grid->sides[axis] - 1) >> shift >= VXL_MAX_SIDE)
            shift++;
    }
    vxl_grid coarse = {sizeof coarse, .voxel_size = ldexp(grid->lattice.voxel_size, shift),
                       .up = job->settings.grid.up};
    for (int axis = 0; axis < 3; axis++) {
        coarse.size[axis] = (uint32_t)((grid->low[axis] + grid->sides[axis] - 1) >> shift) + 1;
        coarse.origin[axis] = grid->lattice.origin[axis] - (double)grid->low[axis] * grid->lattice.voxel_size;
    }
    subgrid_search search = {context, grid, level, (uint32_t)(VXL_MAX_LEVELS - shift), .places = places};
    VXL_TRY(vxl_place(context, &(vxl_voxel_spec){model->scene, &coarse}, &search.placement));
    vxl_region whole;
    vxl_status status = vxl_region_whole(context, &search.placement, &whole);
    if (status == VXL_OK &&
        ldexp(whole.expected_voxels, 2 * (shift - (int)job->tiles.tile_levels)) > VXL_MOST_TILES)
        status = vxl_too_many_tiles(context);
    if (status == VXL_OK)
        status = job->settings.shape.solid == VXL_SOLID_NONE && model->scene->clouds.count == 0
                     ? add_subgrids_of(&search, &whole)
                     : add_every_subgrid(&search, &coarse);
    vxl_region_free(&whole);
    return status;
}

void vxl_spec_of_subgrid(const vxl_batch_job *job, const vxl_layout *layout, const vxl_subgrid_place *place,
                         const vxl_scene *scene, vxl_subgrid_spec *made) {
    assert(place->level >= layout->first_level && place->level < layout->end_level);
    const vxl_level_grid *level = &layout->levels[place->level];
    const uint32_t tile_levels = job->tiles.tile_levels;
    *made = (vxl_subgrid_spec){
        {scene, &made->grid, job->settings.shape, .may_be_empty = true, .subgrid = &made->subgrid,
         .wanted = &made->wanted},
        {sizeof made->grid, .voxel_size = level->lattice.voxel_size, .up = job->settings.grid.up},
        .wanted.grain = (uint32_t)vxl_max_size(tile_levels + 1, VXL_CHUNK_LEVELS)};
    for (int axis = 0; axis < 3; axis++) {
        made->subgrid.first[axis] = (int64_t)place->at[axis] * VXL_MAX_SIDE - level->low[axis];
        made->subgrid.sides[axis] = level->sides[axis];
        made->grid.origin[axis] = level->lattice.origin[axis];
        made->grid.size[axis] =
            (uint32_t)vxl_clamp((double)(level->sides[axis] - made->subgrid.first[axis]), 1, VXL_MAX_SIDE);
    }
    if (vxl_levels_for(made->grid.size) < tile_levels)
        made->grid.size[0] = 1U << tile_levels;
}
