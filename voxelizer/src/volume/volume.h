/* How writers get voxels: by pulling one region's chunk at a time, from a job or from a stored octree. */
#pragma once

#include "base/bits.h"
#include "base/context.h"

#include <voxelizer/octree.h>

enum { VXL_MAX_LEVELS = 16, VXL_BLOCK_NODES = 8, VXL_BLOCK_BYTES = 32 };

enum { VXL_LEAF_OPAQUE = 127, VXL_LEAF_RGB = 0xFFFFFF, VXL_GREY_LEAF = 0x7FC8C8C8 };

/* What fits the .svo header's 32-bit bytesize. Octrees in memory keep to it too. */
#define VXL_MAX_OCTREE_BYTES ((uint64_t)UINT32_MAX)

typedef struct vxl_cube {
    uint32_t corner[3]; /* multiples of its side */
    uint32_t levels;    /* its side is 2^levels cells */
} vxl_cube;

/* A whole octree in its own right, level after level. Unless only counts were asked for, it has either
 * `nodes`, whose indices count from the first of them, or `child_masks`, which take far less room. Without
 * any block it is `only_leaf`, which fills a cube smaller than the whole tree's. */
typedef struct vxl_chunk {
    vxl_cube cube;
    uint32_t blocks[VXL_MAX_LEVELS]; /* on each level, from its top down */
    uint64_t voxels;
    const uint32_t *nodes;
    const uint8_t *child_masks; /* for each block, which of its nodes are filled */
    const uint8_t *leaf_masks;  /* above the last level, which of those are leaves; NULL if none is */
    const uint32_t *leaves;     /* in the order of their nodes, or NULL if all are `only_leaf` */
    uint32_t leaf_count;        /* only with `leaf_masks`; else there is one for each voxel */
    uint32_t only_leaf;
} vxl_chunk;

typedef enum vxl_detail { VXL_COUNTS, VXL_VOXELS } vxl_detail;

/* Cell (x, y, z) starts at origin + (x, y, z) * voxel_size. All zeros if that is not known. */
typedef struct vxl_lattice {
    double origin[3], voxel_size;
    double metres_per_unit; /* of those two; 0 if the unit is not known */
} vxl_lattice;

static inline void vxl_centre_of_cell(const vxl_lattice *lattice, const uint32_t cell[3], double centre[3]) {
    for (int axis = 0; axis < 3; axis++)
        centre[axis] = lattice->origin[axis] + (cell[axis] + 0.5) * lattice->voxel_size;
}

typedef struct vxl_volume vxl_volume;
struct vxl_volume {
    uint32_t size[3];
    vxl_lattice lattice;
    /* Each of these two is zeros unless it is known beforehand. The blocks are by level, and none is shared.
     */
    uint64_t voxels, blocks[VXL_MAX_LEVELS];
    /* A rough guess at what its chunks take in all. UINT64_MAX if it is better pulled twice than held. */
    uint64_t bytes_to_hold;
    struct vxl_ids *ids;      /* NULL if it has none */
    uint32_t finer_id_levels; /* their cells are this many levels below its own */

    /* Starts from the first region, again if need be. */
    vxl_status (*rewind)(vxl_volume *volume);
    /* The next region that holds voxels, in Morton order; at the end, `voxels` is 0. Its arrays last until
     * the next call. Two passes give the same voxels, though perhaps in other regions. */
    vxl_status (*next)(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk);
    /* Whether it is known that no region follows the one last pulled. */
    bool (*is_spent)(const vxl_volume *volume);
    /* Optional: whether the octree provably exceeds `bytes`, judged quickly and without voxelizing. */
    vxl_status (*must_exceed)(vxl_volume *volume, uint64_t bytes, bool *proven);
};

static inline uint32_t vxl_levels_for(const uint32_t size[3]) {
    uint32_t levels = 1;
    while (((size[0] - 1) | (size[1] - 1) | (size[2] - 1)) >> levels)
        levels++;
    return levels;
}

/* What the first levels take as nodes, if the volume knows its blocks. */
static inline uint64_t vxl_known_bytes(const vxl_volume *volume, uint32_t levels) {
    uint64_t blocks = 0;
    for (uint32_t level = 0; level < levels; level++)
        blocks += volume->blocks[level];
    return blocks * VXL_BLOCK_BYTES;
}

static inline uint64_t vxl_node_bytes(const vxl_chunk *chunk) {
    uint64_t blocks = 0;
    for (uint32_t level = 0; level < chunk->cube.levels; level++)
        blocks += chunk->blocks[level];
    return blocks * VXL_BLOCK_BYTES;
}

static inline uint64_t vxl_cells_in(uint32_t levels) {
    return (uint64_t)1 << 3 * levels;
}

static inline vxl_chunk vxl_leaf_chunk(const vxl_cube *cube, uint32_t leaf) {
    return (vxl_chunk){*cube, .voxels = vxl_cells_in(cube->levels), .only_leaf = leaf};
}

static inline bool vxl_is_one_leaf(const vxl_chunk *chunk) {
    return chunk->blocks[0] == 0;
}

/* How many of the `open` blocks above the cube at `last` are also above `next`, in a tree of these levels. */
static inline uint32_t vxl_shared_ancestors(uint32_t levels, uint32_t open, const uint32_t last[3],
                                            const uint32_t next[3]) {
    const uint32_t differing = (last[0] ^ next[0]) | (last[1] ^ next[1]) | (last[2] ^ next[2]);
    uint32_t shared = 0;
    while (shared < open && differing >> (levels - shared) == 0)
        shared++;
    return shared;
}

static inline vxl_status vxl_octree_too_large(vxl_context *context) {
    return VXL_FAIL(
        context, VXL_ERROR_LIMIT,
        "the octree would exceed the 4 GiB limit of the .svo format; write a .svoz, which has no such "
        "limit, or a tileset with `voxelizer batch`, or use fewer cells");
}

/* Which child of its block holds `cell`, where a child is 2^shift cells a side. */
static inline uint32_t vxl_child_holding(const uint32_t cell[3], uint32_t shift) {
    return (cell[0] >> shift & 1) | (cell[1] >> shift & 1) << 1 | (cell[2] >> shift & 1) << 2;
}

static inline vxl_cube vxl_child_cube(const vxl_cube *parent, uint32_t child) {
    vxl_cube cube = {.levels = parent->levels - 1};
    for (int axis = 0; axis < 3; axis++)
        cube.corner[axis] = parent->corner[axis] + ((child >> axis & 1) << cube.levels);
    return cube;
}

static inline vxl_cube vxl_cube_around(const uint32_t cell[3], uint32_t levels) {
    return (vxl_cube){{cell[0] >> levels << levels, cell[1] >> levels << levels, cell[2] >> levels << levels},
                      levels};
}

static inline bool vxl_cube_holds(const vxl_cube *cube, const uint32_t cell[3]) {
    const uint32_t *corner = cube->corner;
    return ((corner[0] ^ cell[0]) | (corner[1] ^ cell[1]) | (corner[2] ^ cell[2])) >> cube->levels == 0;
}

static inline uint64_t vxl_morton_number(const uint32_t cell[3]) {
    uint64_t number = 0;
    for (int axis = 0; axis < 3; axis++)
        number |= (vxl_spread_bits(cell[axis] & 0xFF) | (uint64_t)vxl_spread_bits(cell[axis] >> 8) << 24)
                  << axis;
    return number;
}

/* Other tools' leaves may have no alpha. They are opaque. */
static inline uint32_t vxl_alpha_of_leaf(uint32_t leaf) {
    return leaf >> 24 ? leaf >> 24 : VXL_LEAF_OPAQUE;
}

/* With alpha from 0 to 255. */
static inline uint32_t vxl_rgba_of_leaf(uint32_t leaf) {
    const uint32_t alpha = vxl_alpha_of_leaf(leaf);
    return (leaf & VXL_LEAF_RGB) | (2 * alpha + alpha / 64) << 24;
}
