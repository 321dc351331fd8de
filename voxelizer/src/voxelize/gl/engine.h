/* The compute passes that take a region from triangles to nodes. See docs/how-it-works.md. */
#pragma once

#include "voxelize/backend.h"
#include "voxelize/gl/device.h"
#include "voxelize/triangles.h"

enum { VXL_MAX_TREE64_DEPTH = VXL_MAX_LEVELS / 2 };

/* The sizes of the shaders' records. */
enum {
    VXL_ITEM_BYTES = 16,
    VXL_ADDRESS_BYTES = 8,
    VXL_MASK_BYTES = 8,
    VXL_CUBE_BYTES = 32,
    VXL_SUMS_BYTES = 32
};
enum { VXL_ALPHA_TEST_BINDING = 7 };

/* As many of a region's triangles as one buffer holds, and their items. */
typedef struct vxl_gl_batch {
    vxl_buffer shapes, shadings, alpha_tests, ids, items, cube_indices;
    uint32_t item_count;
} vxl_gl_batch;

/* The occupied cubes of one size, in Morton order. Tier 0 is the bricks. */
typedef struct vxl_tree64_level {
    vxl_buffer cubes;
    uint32_t cube_count;
    uint32_t children, octants, shared; /* totals over its cubes */
} vxl_tree64_level;

/* Buffers are kept from one region to the next, and only grow. */
typedef struct vxl_engine {
    vxl_device device;
    const vxl_placement *placement;
    GLuint texel_store;
    size_t batch_triangles;
    bool has_passed_self_test; /* see vxl_engine_self_test() */

    vxl_cube cube; /* of the voxels held */
    VXL_LIST(vxl_gl_batch) batches;
    size_t batches_in_use;
    vxl_buffer dense_masks;   /* see dense_level.glsl */
    vxl_gl_batch dense_cubes; /* those that are marked */
    uint32_t dense_level;     /* 0 for none */
    bool is_shaded;           /* the batches have shadings, and the bricks know their shared cells */
    bool has_ids;             /* the batches have ids */
    uint32_t uniform_colour;  /* unless 0, it stands for all of `colours` */
    vxl_tree64_level tree64[VXL_MAX_TREE64_DEPTH];
    vxl_buffer waiting, counts, sums, colours, ids, bricks, nodes;

    VXL_LIST(vxl_triangle_shape) staged_shapes;
    VXL_LIST(vxl_triangle_shading) staged_shadings;
    VXL_LIST(vxl_alpha_test) staged_alpha_tests;
    vxl_value_list staged_ids;
} vxl_engine;

static inline uint32_t vxl_tree64_depth(const vxl_cube *cube) {
    return (cube->levels + 1) / 2;
}

static inline uint32_t vxl_last_brick(const vxl_cube *cube) {
    return ((1U << cube->levels) - 1) >> VXL_BRICK_LEVELS;
}

/* Log2 of the side of the dense_cubes' array. */
static inline uint32_t vxl_dense_side_bits(const vxl_cube *cube, uint32_t dense_level) {
    const uint32_t levels_in_cube = 2 * dense_level + VXL_BRICK_LEVELS;
    return cube->levels > levels_in_cube ? cube->levels - levels_in_cube : 0;
}

static inline uint32_t vxl_dense_cube_count(const vxl_cube *cube, uint32_t dense_level) {
    return 1U << 3 * vxl_dense_side_bits(cube, dense_level);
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

/* tree64.c: items to levels, and levels to `nodes`, or to the packed list in `bricks` and `colours`. */
/* Fails if the driver gets a sum with a known answer wrong. Some accept every call and run nothing, which
 * would look like an empty result. Only the first success costs anything. */
vxl_status vxl_engine_self_test(vxl_engine *engine);
vxl_status vxl_engine_rank(vxl_engine *engine);
vxl_chunk vxl_engine_counts(const vxl_engine *engine);
vxl_status vxl_engine_build(vxl_engine *engine);
vxl_status vxl_engine_pack(vxl_engine *engine);

/* shade.c: the texel store, and `colours`. */
vxl_status vxl_engine_set_scene(vxl_engine *engine, const vxl_placement *placement);
vxl_status vxl_engine_shade(vxl_engine *engine);
/* Fills `ids`. */
vxl_status vxl_engine_label(vxl_engine *engine);
