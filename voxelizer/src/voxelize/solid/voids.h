/* The spaces that the outside cannot reach. Cubes are added in Morton order, and each joins its spaces with
 * those of its three earlier sides. Then only a few numbers are kept of it, and no cell. */
#pragma once

#include "voxelize/solid/components.h"

typedef struct vxl_labelled_cube {
    uint32_t first_component, component_count;
    bool is_chunk;               /* or it is empty throughout */
    vxl_side_run *high_sides[3]; /* a tile's, while they wait for a neighbour and have an empty cell */
} vxl_labelled_cube;

/* Zeroed, but for its levels, it is empty. */
typedef struct vxl_voids {
    uint32_t levels;
    vxl_numbers nodes; /* an octree, whose leaves are the cubes' numbers plus 1 */
    VXL_LIST(vxl_labelled_cube) cubes;
    vxl_numbers parents;     /* by space, as in sets.h */
    VXL_LIST(uint8_t) marks; /* by space: its contacts, and in the end whether it is enclosed */
} vxl_voids;

/* A cube that is empty throughout. One that is full is left out. */
vxl_status vxl_voids_add_empty(vxl_context *context, vxl_voids *voids, const vxl_cube *cube,
                               uint8_t contacts);
/* Takes the tile's high sides. */
vxl_status vxl_voids_add_chunk(vxl_context *context, vxl_voids *voids, const vxl_cube *cube,
                               vxl_components *components);
/* Returns the contacts of all the spaces that are enclosed. */
uint8_t vxl_voids_finish(vxl_voids *voids);
/* Whether each space is enclosed, of the cube that was added and holds this one. NULL if none is. */
const uint8_t *vxl_voids_in(const vxl_voids *voids, const vxl_cube *cube);
void vxl_voids_free(vxl_voids *voids);
