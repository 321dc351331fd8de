/* The connected components of a set of a whole grid's cells. Cubes are added in Morton order, and each one's
 * components are united with those that they touch across its three low sides. Only a few numbers are kept
 * for each cube, and no cells. */
#pragma once

#include "volume/components.h"

typedef struct vxl_labelled_cube {
    uint32_t first_component, component_count, levels;
    bool is_chunk;               /* otherwise all its cells are in the set */
    vxl_side_run *high_sides[3]; /* a chunk's, until the neighbour comes; NULL if a side has no such cell */
} vxl_labelled_cube;

/* Zeroed, it is empty. */
typedef struct vxl_connectivity {
    VXL_LIST(vxl_labelled_cube) cubes;
    VXL_LIST(uint64_t) starts; /* by cube: the Morton number of its first cell */
    vxl_value_list parents;    /* by component of a cube, for union-find */
    vxl_bytes marks;           /* likewise */
} vxl_connectivity;

/* Takes over the high sides. A cube that is wholly in the set has one component and no sides. One without any
 * cell of the set need not be added. */
vxl_status vxl_connectivity_add(vxl_context *context, vxl_connectivity *all, const vxl_cube *cube,
                                vxl_components *components);
/* Gives each component the marks of all that are connected to it, and the first of those as its parent. The
 * caller then sets each mark to true or false. */
void vxl_join_marks(vxl_connectivity *all);
/* The marks of the components of the added cube that holds this one. NULL if none is true. */
const uint8_t *vxl_marks_in(const vxl_connectivity *all, const vxl_cube *cube);
void vxl_connectivity_free(vxl_connectivity *all);
