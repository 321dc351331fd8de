/* Finds the voids: the regions of empty cells that the outside cannot reach. Cubes are added in Morton order,
 * and each one's components are united with those that they touch across its three low sides. Only a few
 * numbers are kept for each cube, and no cells. */
#pragma once

#include "voxelize/solid/components.h"

typedef struct vxl_labelled_cube {
    uint32_t first_component, component_count, levels;
    bool is_chunk;               /* otherwise it is all empty */
    vxl_side_run *high_sides[3]; /* a chunk's, until the neighbour comes; NULL if a side has no empty cell */
} vxl_labelled_cube;

/* Zeroed, it is empty. */
typedef struct vxl_voids {
    VXL_LIST(vxl_labelled_cube) cubes;
    VXL_LIST(uint64_t) starts; /* by cube: the Morton number of its first cell */
    vxl_numbers parents;       /* by component, for union-find */
    vxl_bytes marks;           /* by component: its contacts, and in the end whether it is enclosed */
} vxl_voids;

/* Takes over the high sides. An empty cube has one component and no sides. A full one is not added. */
vxl_status vxl_voids_add(vxl_context *context, vxl_voids *voids, const vxl_cube *cube,
                         vxl_components *components);
/* Decides which components are enclosed, and returns all the contacts that those have. */
uint8_t vxl_voids_finish(vxl_voids *voids);
/* For the added cube that holds this one, whether each component is enclosed. NULL if none is. */
const uint8_t *vxl_voids_in(const vxl_voids *voids, const vxl_cube *cube);
void vxl_voids_free(vxl_voids *voids);
