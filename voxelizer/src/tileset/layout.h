/* Where a source's levels lie. Each level has exactly the grid of a single run at its voxel size. They share
 * one tree of tiles, whose corner is a cell's corner on all of them, so a grid may start some cells in. */
#pragma once

#include "batch/job.h"
#include "voxelize/placement.h"

enum { VXL_TILE_COORDINATE_BITS = 21, VXL_MOST_TILES = 1 << 24 };

/* Whether all levels start at the finest one's corner, and not at multiples of their own voxel sizes. A
 * solid's do: what is inside a mesh with holes is estimated cube by cube, so its finest level needs the cubes
 * of a single run too. */
static inline bool vxl_levels_share_origin(const vxl_batch_job *job) {
    return job->settings.grid.bounds || job->settings.shape.solid != VXL_SOLID_NONE;
}

typedef struct vxl_level_grid {
    vxl_lattice lattice;
    int64_t low[3]; /* its first cell, from the tree's corner */
    int64_t sides[3];
} vxl_level_grid;

typedef struct vxl_layout {
    uint32_t first_level, end_level;
    double metres_per_unit; /* the unit of the model and of the levels' lattices; 0 if it is not known */
    vxl_level_grid levels[VXL_MOST_TILESET_LEVELS];
} vxl_layout;

/* The factor from the model's units to the tileset's, which are metres if the model's unit is known. */
static inline double vxl_tileset_scale(const vxl_layout *layout) {
    return layout->metres_per_unit > 0 ? layout->metres_per_unit : 1;
}

/* Scales a lattice from the model's units to the tileset's. */
vxl_lattice vxl_tileset_lattice(const vxl_layout *layout, const vxl_lattice *lattice);

vxl_status vxl_lay_out_levels(vxl_context *context, const vxl_batch_job *job, const vxl_scene *scene,
                              vxl_layout *layout);

static inline vxl_status vxl_too_many_tiles(vxl_context *context) {
    return VXL_FAIL(
        context, VXL_ERROR_LIMIT,
        "its tileset would exceed the limit of 16,777,216 tiles; use a larger \"voxelSize\" or \"tileSize\"");
}
