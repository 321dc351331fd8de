/* What a region of empty cells meets at the grid's borders. Where the bounds cut the model, a proxy, which is
 * a coarse solid of the whole model, tells a room that they have cut open from the outside. */
#pragma once

#include "octree/octree.h"
#include "voxelize/region.h"

typedef enum vxl_contact {
    VXL_MEETS_OUTSIDE = 1,
    VXL_MEETS_CUT = 2,     /* a border beyond which the model goes on */
    VXL_MEETS_INTERIOR = 4 /* the proxy's interior, at such a border */
} vxl_contact;

/* Whether such a region is filled. One that meets only the proxy's surface is too narrow to judge. */
static inline bool vxl_is_enclosed(uint8_t contacts) {
    return !(contacts & VXL_MEETS_OUTSIDE) && contacts != VXL_MEETS_CUT;
}

/* The colours that mark the proxy's two kinds of voxel. */
enum { VXL_PROXY_SURFACE = 1 << 24, VXL_PROXY_INTERIOR = 2 << 24 };

typedef struct vxl_borders {
    const vxl_placement *placement;
    vxl_octree *proxy;       /* NULL if no border cuts the model */
    double scale, offset[3]; /* from the grid's cell coordinates to the proxy's */
} vxl_borders;

/* Sets all of `borders` but the proxy, and gives the proxy's grid. Returns false if no proxy is needed. */
bool vxl_plan_proxy(const vxl_placement *placement, vxl_borders *borders, vxl_grid *grid);

/* The vxl_contact flags of a box of whole cells, all of which may be filled. */
uint8_t vxl_contacts_of(const vxl_borders *borders, const vxl_box *box);
