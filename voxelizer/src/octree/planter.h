/* An octree made from leaves in any order. */
#pragma once

#include "base/list.h"
#include "octree/octree.h"

typedef struct vxl_planter {
    vxl_context *context;
    uint32_t size[3];
    uint32_t levels;
    VXL_LIST(uint32_t) nodes;
} vxl_planter;

/* Follow it with vxl_planter_end() whatever it returns. */
vxl_status vxl_planter_begin(vxl_context *context, const uint32_t size[3], vxl_planter *planter);
/* Smaller than the whole tree. It may replace a leaf of its own size, and must meet no other. */
vxl_status vxl_plant(vxl_planter *planter, const vxl_cube *cube, uint32_t leaf);
/* Makes the octree if `status` is VXL_OK. Returns the final status. */
vxl_status vxl_planter_end(vxl_planter *planter, vxl_status status, const vxl_lattice *lattice,
                           vxl_octree **octree);
