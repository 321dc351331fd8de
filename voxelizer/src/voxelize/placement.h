/* What a caller asks to have voxelized, and the scene placed on its grid. */
#pragma once

#include "base/bits.h"
#include "scene/axes.h"
#include "scene/turned.h"
#include "volume/colour.h"
#include "voxelize/appearances.h"
#include "voxelize/subgrid.h"

#include <rules.h>
#include <voxelizer/voxels.h>

/* All that decides a result, as the caller gave it. */
typedef struct vxl_voxel_spec {
    const vxl_scene *scene;
    const vxl_grid *grid;
    vxl_shape_options shape; /* already checked */
    bool is_colourless;      /* any colour will do */
    bool is_dense;           /* the output has a value for every cell */
    bool may_be_empty;
    const vxl_subgrid *subgrid;       /* optional */
    const vxl_wanted_cells *wanted;   /* optional */
    bool has_ids;                     /* the result has the id channel */
    const struct vxl_output *scratch; /* optional: a file beside which a solid's ids may be set aside */
} vxl_voxel_spec;

typedef struct vxl_placement {
    const vxl_scene *scene;
    vxl_grid grid;
    vxl_affine world_to_cell;
    int32_t low[3], high[3];         /* cells from `low` up to but not including `high` may be filled */
    bool ends_low[3], ends_high[3];  /* the model has nothing beyond that border */
    uint32_t uniform_colour;         /* the colour of every voxel, or 0 if they differ */
    bool has_alpha, has_alpha_tests; /* true if any mesh has them */
    bool is_thin;
    vxl_colour_mode colour_mode; /* the mean if nothing varies */
    /* Three sets of the channels of VXL_WITH_SHADING: those that the result has; those of them that vary,
     * which the back end makes; and those for which each triangle has a vxl_channel_shading. Emission may be
     * in the last alone, and is then added to the colour. */
    vxl_channel_set channels, varying, sampled;
    uint32_t uniform[VXL_CHANNEL_COUNT];     /* the values of the result's other channels of that kind */
    const struct vxl_visibility *visibility; /* NULL if it is not needed, or not known */
    bool has_ids;                            /* the back end gives each voxel the least id of its triangles */
    const vxl_wanted_cells *wanted;
} vxl_placement;

/* The channels whose values a back end makes from the triangles' shading data. */
static inline vxl_channel_set vxl_made_channels(const vxl_placement *placement) {
    return placement->varying | (placement->uniform_colour ? 0U : VXL_WITH_COLOUR);
}

static inline bool vxl_is_shaded(const vxl_placement *placement) {
    return vxl_made_channels(placement) != 0;
}

static inline bool vxl_adds_emission(const vxl_placement *placement) {
    return placement->sampled != placement->varying;
}

/* Whether it matters from which side surface is seen. */
static inline bool vxl_needs_sides(const vxl_placement *placement) {
    return placement->colour_mode != VXL_COLOUR_MEAN || placement->varying & VXL_WITH_NORMAL;
}

/* The bytes that a voxel's values take, ids aside. */
static inline size_t vxl_bytes_of_values(const vxl_placement *placement) {
    return vxl_count_bits(vxl_made_channels(placement)) * sizeof(uint32_t);
}

/* Sets the chunk's values for each channel that does not vary. */
static inline void vxl_set_uniform_values(const vxl_placement *placement, vxl_chunk *chunk) {
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        chunk->channels[channel].uniform = placement->uniform[channel];
    chunk->colour.uniform = placement->uniform_colour;
}

/* Whether the model goes on beyond any border. */
static inline bool vxl_is_cut(const vxl_placement *placement) {
    bool is_cut = false;
    for (int axis = 0; axis < 3; axis++)
        is_cut |= !placement->ends_low[axis] || !placement->ends_high[axis];
    return is_cut;
}

/* Estimates how many surface voxels the whole scene has, counting those outside the grid. */
static inline double vxl_scene_voxels(const vxl_placement *placement) {
    return placement->scene->totals.projected_area / placement->grid.voxel_size / placement->grid.voxel_size;
}

/* Snapping moves a vertex by up to this many cells, so less than it cannot reach into another cell. */
#define VXL_SNAP_NOISE (0.5 / VXL_FIXED_ONE)

/* The multiple of the voxel size at which a grid starts that has to hold `low`. */
static inline double vxl_first_multiple(double low, double voxel_size) {
    return floor(low / voxel_size + VXL_SNAP_NOISE);
}

/* How many cells a grid needs from its origin to reach `high`. */
static inline double vxl_cells_to(double high, double origin, double voxel_size) {
    return vxl_max(1, ceil(fabs(high - origin) / voxel_size - VXL_SNAP_NOISE));
}

/* The half width of the distance's band in cells, as given or by default; 0 without that channel. */
static inline double vxl_band_of(const vxl_shape_options *shape) {
    return !(shape->channels & VXL_WITH_DISTANCE) ? 0 : shape->band != 0 ? shape->band : 3;
}

/* Copies and checks the caller's options, and clears the colour's and the id's bits in `channels`. `theirs`
 * may be NULL, for the defaults. */
vxl_status vxl_shape_options_read(vxl_context *context, const vxl_shape_options *theirs,
                                  vxl_shape_options *ours);
vxl_status vxl_require_triangles(vxl_context *context, const vxl_scene *scene);

/* Two steps of vxl_place(). The first sets the fields of a zeroed placement that say which cells and values
 * are wanted. The second checks the caller's grid, and sets `grid`, `world_to_cell`, `low` and `high`. */
void vxl_choose_channels(const vxl_appearances *appearances, const vxl_shape_options *shape,
                         bool is_colourless, vxl_placement *placement);
vxl_status vxl_place_grid(vxl_context *context, const vxl_grid *theirs, vxl_placement *placement);

/* Checks the caller's grid, and turns the scene for it. Follow it with vxl_turned_scene_end() whatever it
 * returns. */
vxl_status vxl_turn_for_grid(vxl_context *context, const vxl_scene *scene, const vxl_grid *theirs,
                             vxl_turned_scene *turned);
/* Checks the caller's grid, and places the scene on it. If the grid turns it, it must be turned already. */
vxl_status vxl_place(vxl_context *context, const vxl_voxel_spec *spec, vxl_placement *placement);
