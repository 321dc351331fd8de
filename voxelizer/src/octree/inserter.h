/* An octree made from leaves in any order. */
#pragma once

#include "base/list.h"
#include "octree/octree.h"
#include "volume/colour.h"

typedef struct vxl_inserter {
    vxl_context *context;
    uint32_t size[3];
    uint32_t levels;
    VXL_LIST(uint32_t) nodes;
} vxl_inserter;

/* Follow it with vxl_inserter_end() whatever it returns. */
vxl_status vxl_inserter_begin(vxl_context *context, const uint32_t size[3], vxl_inserter *inserter);
/* Inserts a leaf smaller than the whole tree. It may replace one of its size, but overlap no other. */
vxl_status vxl_insert_leaf(vxl_inserter *inserter, const vxl_cube *cube, uint32_t leaf);
/* Makes the octree if `status` is VXL_OK. Returns the final status. */
vxl_status vxl_inserter_end(vxl_inserter *inserter, vxl_status status, const vxl_lattice *lattice,
                            vxl_octree **octree);
