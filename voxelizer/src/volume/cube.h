/* Aligned cubes of cells, as an octree divides a grid, and their Morton order. */
#pragma once

#include "base/bits.h"

#include <stdbool.h>

/* A block is the eight children of one cube. As nodes, it takes VXL_BLOCK_BYTES. */
enum { VXL_MAX_LEVELS = 16, VXL_BLOCK_NODES = 8, VXL_BLOCK_BYTES = 32 };

typedef struct vxl_cube {
    uint32_t corner[3]; /* its first cell; multiples of its side */
    uint32_t levels;    /* its side is 2^levels cells */
} vxl_cube;

/* Returns the levels of the smallest cube, of at least two cells a side, that holds such a grid. */
static inline uint32_t vxl_levels_for(const uint32_t size[3]) {
    uint32_t levels = 1;
    while (((size[0] - 1) | (size[1] - 1) | (size[2] - 1)) >> levels)
        levels++;
    return levels;
}

static inline uint64_t vxl_cells_in(uint32_t levels) {
    return (uint64_t)1 << 3 * levels;
}

/* Returns which child of its block holds `cell`, where a child is 2^shift cells a side. */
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

/* Counts the blocks that the paths from the root to the cells `last` and `next` have in common, up to `open`,
 * in a tree of these levels. */
static inline uint32_t vxl_shared_ancestors(uint32_t levels, uint32_t open, const uint32_t last[3],
                                            const uint32_t next[3]) {
    const uint32_t differing = (last[0] ^ next[0]) | (last[1] ^ next[1]) | (last[2] ^ next[2]);
    uint32_t shared = 0;
    while (shared < open && differing >> (levels - shared) == 0)
        shared++;
    return shared;
}

/* Interleaves the bits of the cell's coordinates, x lowest. A cube's cells get consecutive numbers. */
static inline uint64_t vxl_morton_number(const uint32_t cell[3]) {
    uint64_t number = 0;
    for (int axis = 0; axis < 3; axis++)
        number |= (vxl_spread_bits(cell[axis] & 0xFF) | (uint64_t)vxl_spread_bits(cell[axis] >> 8) << 24)
                  << axis;
    return number;
}

/* Returns the cube of these levels that holds the cell with that Morton number. */
static inline vxl_cube vxl_cube_at(uint64_t number, uint32_t levels) {
    vxl_cube cube = {.levels = levels};
    for (uint32_t bit = 3 * levels; number >> bit != 0; bit++)
        cube.corner[bit % 3] |= (uint32_t)(number >> bit & 1) << bit / 3;
    return cube;
}

/* The cells whose Morton numbers run from `first` up to but not including `end`. */
typedef struct vxl_cell_range {
    uint64_t first, end;
} vxl_cell_range;

static inline vxl_cell_range vxl_cells_of(const vxl_cube *cube) {
    const uint64_t first = vxl_morton_number(cube->corner);
    return (vxl_cell_range){first, first + vxl_cells_in(cube->levels)};
}
