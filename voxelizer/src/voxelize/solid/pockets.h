/* The spaces that the outside cannot reach. Cubes are added in Morton order, and each joins its spaces with
 * those of its three earlier sides. Then only a few numbers are kept of it, and no cell. */
#pragma once

#include "voxelize/solid/spaces.h"

typedef struct vxl_surveyed_cube {
    uint32_t first_space, space_count;
    bool is_tile;                /* or it is empty throughout */
    vxl_side_run *high_sides[3]; /* a tile's, while they wait for a neighbour and have an empty cell */
} vxl_surveyed_cube;

/* Zeroed, but for its levels, it is empty. */
typedef struct vxl_pockets {
    uint32_t levels;
    vxl_numbers nodes; /* an octree, whose leaves are the cubes' numbers plus 1 */
    VXL_LIST(vxl_surveyed_cube) cubes;
    vxl_numbers parents;     /* by space, as in sets.h */
    VXL_LIST(uint8_t) marks; /* by space: its contacts, and in the end whether it is enclosed */
} vxl_pockets;

/* A cube that is empty throughout. One that is full is left out. */
vxl_status vxl_pockets_add_empty(vxl_context *context, vxl_pockets *pockets, const vxl_cube *cube,
                                 uint8_t contacts);
/* Takes the tile's high sides. */
vxl_status vxl_pockets_add_tile(vxl_context *context, vxl_pockets *pockets, const vxl_cube *cube,
                                vxl_spaces *spaces);
/* Returns the contacts of all the spaces that are enclosed. */
uint8_t vxl_pockets_finish(vxl_pockets *pockets);
/* Whether each space is enclosed, of the cube that was added and holds this one. NULL if none is. */
const uint8_t *vxl_pockets_in(const vxl_pockets *pockets, const vxl_cube *cube);
void vxl_pockets_free(vxl_pockets *pockets);
