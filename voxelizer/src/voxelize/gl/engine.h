/* The state of the OpenGL back end, and the groups of compute passes that work on it.
 *
 * An item is one triangle's cells within one brick. The items are ordered in a 64-tree, in which a cube has
 * 4x4x4 children. Its level 0 is the bricks, and each of its levels stands for two levels of the octree. */
#pragma once

#include "base/arrays.h"
#include "voxelize/backend.h"
#include "voxelize/gl/device.h"
#include "voxelize/triangles.h"

enum { VXL_MAX_TREE64_DEPTH = VXL_MAX_LEVELS / 2 };

/* The sizes of the shaders' records. */
enum { VXL_ITEM_BYTES = 16, VXL_CUBE_BYTES = 32, VXL_SUMS_BYTES = 32 };

/* As many of a region's triangles as one buffer holds, and their items. */
typedef struct vxl_gl_batch {
    vxl_buffer shapes, shadings, alpha_tests, ids, items, cube_indices;
    uint32_t item_count;
} vxl_gl_batch;

/* One level of the 64-tree: the occupied cubes of one size, in Morton order. */
typedef struct vxl_tree64_level {
    vxl_buffer cubes;
    uint32_t cube_count;
    uint32_t children, octants, shared; /* totals over its cubes */
} vxl_tree64_level;

/* Buffers are kept from one region to the next, and only grow. */
typedef struct vxl_engine {
    vxl_backend backend; /* its calls depend on whose GL context this is */
    vxl_device device;
    const vxl_placement *placement;
    GLuint texel_store;
    size_t batch_triangles;
    bool has_passed_self_test; /* see vxl_engine_self_test() */

    vxl_chunk chunk; /* the cube of the voxels that it holds, and their counts */
    VXL_LIST(vxl_gl_batch) batches;
    size_t batches_in_use;
    vxl_buffer dense_masks;   /* see dense_level.glsl */
    vxl_gl_batch dense_cubes; /* the occupied cubes of the dense level, as items */
    uint32_t dense_level;     /* 0 if no level is dense */
    uint32_t dense_side_bits; /* log2 of the dense level's side, in cubes */
    bool is_shaded;           /* the batches have shading data, and the bricks know their shared cells */
    bool has_ids;             /* the batches have ids */
    vxl_tree64_level tree64[VXL_MAX_TREE64_DEPTH];
    vxl_buffer waiting, counters, sums, colours, ids, bricks, nodes;
    vxl_triangle_arrays staged; /* one batch, on its way to the device */
    vxl_surface_chunk read_back;
} vxl_engine;

static inline uint32_t vxl_tree64_depth(const vxl_cube *cube) {
    return (cube->levels + 1) / 2;
}

static inline uint32_t vxl_last_brick(const vxl_cube *cube) {
    return ((1U << cube->levels) - 1) >> VXL_BRICK_LEVELS;
}

/* engine.c. These do the work of a back end's calls, in the GL context that is current. A whole region
 * becomes one chunk. `placement` must be set for the first. The last does not free the struct itself. */
vxl_status vxl_engine_set_scene(vxl_engine *engine);
vxl_status vxl_engine_voxelize(vxl_engine *engine);
vxl_status vxl_engine_read(vxl_engine *engine);
void vxl_engine_close(vxl_engine *engine);

/* rasterize.c. The first forgets the voxels held, and leaves one empty batch in use for the given cube. */
vxl_status vxl_engine_reset(vxl_engine *engine, vxl_cube cube);
/* Turns the region's triangles into the batches' items. VXL_ERROR_LIMIT asks for a smaller region. */
vxl_status vxl_engine_rasterize(vxl_engine *engine, const vxl_region *region);

/* tree64.c. The first fails if the driver gets a known sum wrong: some accept every call and run nothing,
 * which would look like an empty result. It does nothing once it has passed. */
vxl_status vxl_engine_self_test(vxl_engine *engine);
/* Builds the 64-tree from the items, which gives each voxel its index, and fills in `chunk`'s counts. */
vxl_status vxl_engine_rank(vxl_engine *engine);
/* Writes the octree to `nodes`, from the 64-tree and a colour for each voxel. */
vxl_status vxl_engine_build(vxl_engine *engine, const vxl_buffer *colours);
/* Lists the 64-tree's bricks in `bricks`, as vxl_brick records. */
vxl_status vxl_engine_pack(vxl_engine *engine);
/* Fills `ids` from the ids of the items' triangles. */
vxl_status vxl_engine_label(vxl_engine *engine);

/* shade.c. The second fills `colours`. */
vxl_status vxl_engine_upload_texels(vxl_engine *engine);
vxl_status vxl_engine_shade(vxl_engine *engine);
