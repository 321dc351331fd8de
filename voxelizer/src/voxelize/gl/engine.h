/* The compute passes that take a region from triangles to nodes. See docs/how-it-works.md. */
#pragma once

#include "voxelize/backend.h"
#include "voxelize/gl/device.h"
#include "voxelize/triangles.h"

enum { VXL_MAX_TIERS = VXL_MAX_LEVELS / 2 };

/* The sizes of the shaders' records. */
enum {
    VXL_ITEM_BYTES = 16,
    VXL_ADDRESS_BYTES = 8,
    VXL_SEED_BYTES = 8,
    VXL_CUBE_BYTES = 32,
    VXL_SUMS_BYTES = 32
};
enum { VXL_STENCIL_BINDING = 7 };

/* As many of a region's triangles as one buffer holds, and their items. */
typedef struct vxl_gl_batch {
    vxl_buffer shapes, paints, stencils, ids, items, homes;
    uint32_t item_count;
} vxl_gl_batch;

/* The occupied cubes of one size, in Morton order. Tier 0 is the bricks. */
typedef struct vxl_tier {
    vxl_buffer cubes;
    uint32_t cube_count;
    uint32_t children, octants, contested; /* totals over its cubes */
} vxl_tier;

/* Buffers are kept from one region to the next, and only grow. */
typedef struct vxl_engine {
    vxl_device device;
    const vxl_placement *placement;
    GLuint texel_store;
    size_t batch_triangles;
    bool is_proven; /* see vxl_engine_prove() */

    vxl_cube cube; /* of the voxels held */
    VXL_LIST(vxl_gl_batch) batches;
    size_t batches_in_use;
    vxl_buffer seed_array; /* see seeds.glsl */
    vxl_gl_batch seeds;    /* those that are marked */
    uint32_t seed_tier;    /* 0 for none */
    bool is_painted;       /* the batches have paints, and the bricks know their contested cells */
    bool has_ids;          /* the batches have ids */
    uint32_t only_leaf;    /* unless 0, it stands for all of `colours` */
    vxl_tier tiers[VXL_MAX_TIERS];
    vxl_buffer waiting, counts, sums, colours, ids, bricks, nodes;

    VXL_LIST(vxl_triangle_shape) staged_shapes;
    VXL_LIST(vxl_triangle_paint) staged_paints;
    VXL_LIST(vxl_triangle_stencil) staged_stencils;
    vxl_value_list staged_ids;
} vxl_engine;

static inline uint32_t vxl_tier_count(const vxl_cube *cube) {
    return (cube->levels + 1) / 2;
}

static inline uint32_t vxl_last_brick(const vxl_cube *cube) {
    return ((1U << cube->levels) - 1) >> VXL_BRICK_LEVELS;
}

/* Log2 of the side of the seeds' array. */
static inline uint32_t vxl_seed_side_bits(const vxl_cube *cube, uint32_t seed_tier) {
    const uint32_t levels_in_seed = 2 * seed_tier + VXL_BRICK_LEVELS;
    return cube->levels > levels_in_seed ? cube->levels - levels_in_seed : 0;
}

static inline uint32_t vxl_seed_count(const vxl_cube *cube, uint32_t seed_tier) {
    return 1U << 3 * vxl_seed_side_bits(cube, seed_tier);
}

/* engine.c: the passes in order. */
vxl_status vxl_engine_voxelize(vxl_engine *engine, const vxl_region *region, vxl_detail detail,
                               vxl_chunk *counts);
/* Takes up a packed list that is in the first batch's items and in `colours`. */
vxl_status vxl_engine_adopt(vxl_engine *engine, const vxl_cube *cube, uint32_t bricks, vxl_chunk *counts);
/* Lets go of the region held, leaving one batch in use and empty. */
vxl_status vxl_engine_reset(vxl_engine *engine);
void vxl_engine_close(vxl_engine *engine);

/* rasterize.c: triangles to items. */
vxl_status vxl_engine_add_batch(vxl_engine *engine);
vxl_status vxl_engine_rasterize(vxl_engine *engine, const vxl_region *region);

/* tiers.c: items to tiers, and tiers to `nodes`, or to the packed list in `bricks` and `colours`. */
/* Fails if the driver gets a sum with a known answer wrong. Some accept every call and run nothing, which
 * would look like an empty result. Only the first success costs anything. */
vxl_status vxl_engine_prove(vxl_engine *engine);
vxl_status vxl_engine_rank(vxl_engine *engine);
vxl_chunk vxl_engine_counts(const vxl_engine *engine);
vxl_status vxl_engine_build(vxl_engine *engine);
vxl_status vxl_engine_pack(vxl_engine *engine);

/* shade.c: the texel store, and `colours`. */
vxl_status vxl_engine_set_scene(vxl_engine *engine, const vxl_placement *placement);
vxl_status vxl_engine_shade(vxl_engine *engine);
/* Fills `ids`. */
vxl_status vxl_engine_label(vxl_engine *engine);
