/* What lies beyond the grid's borders. Where bounds cut the model, a coarse sketch of all of it tells a room
 * that they have cut open from the outside. */
#pragma once

#include "octree/octree.h"
#include "voxelize/region.h"

typedef enum vxl_contact {
    VXL_MEETS_OUTSIDE = 1,
    VXL_MEETS_CUT = 2,     /* a border beyond which the model goes on */
    VXL_MEETS_INTERIOR = 4 /* the sketch's, at such a border */
} vxl_contact;

/* A space that only touches the sketch's surface is too narrow to judge, and stays empty. */
static inline bool vxl_is_enclosed(uint8_t contacts) {
    return !(contacts & VXL_MEETS_OUTSIDE) && contacts != VXL_MEETS_CUT;
}

/* The sketch's only two leaves. */
enum { VXL_PROXY_SURFACE = 1 << 24, VXL_PROXY_INTERIOR = 2 << 24 };

typedef struct vxl_borders {
    const vxl_placement *placement;
    vxl_octree *proxy;       /* NULL if no border cuts the model */
    double scale, offset[3]; /* from a cell to the sketch's */
} vxl_borders;

/* Whether they share a cell. */
static inline bool vxl_box_meets_cube(const vxl_box *box, const vxl_cube *cube) {
    for (int axis = 0; axis < 3; axis++) {
        if (box->high[axis] <= cube->corner[axis] ||
            box->low[axis] >= cube->corner[axis] + (1U << cube->levels))
            return false;
    }
    return true;
}

/* Sets all but the sketch, and gives its grid. False if none is needed. */
bool vxl_plan_proxy(const vxl_placement *placement, vxl_borders *borders, vxl_grid *grid);

/* The vxl_contact values of a box of whole cells that may be filled. */
uint8_t vxl_contacts_of(const vxl_borders *borders, const vxl_box *box);
