/* A coarser level of a source, made as it is pulled. The voxels are those of vxl_octree_coarsen(). */
#pragma once

#include "octree/dice.h"
#include "octree/mean.h"

/* It must not move once it has been pulled. */
typedef struct vxl_coarse_source {
    vxl_source source;
    vxl_dice fine;
    uint32_t dropped; /* levels */
    vxl_transfer transfer;
    vxl_subtree die; /* pulled and not yet used, if it has voxels */
    VXL_LIST(vxl_mean) of_blocks;
    VXL_LIST(uint32_t) leaves;
    /* Where a coarse cell is several dice. By height: what the cubes around the last one hold, if `is_open`.
     */
    vxl_mean means[VXL_MAX_LEVELS];
    uint32_t last_corner[3];
    bool is_open;
} vxl_coarse_source;

vxl_status vxl_check_level(vxl_context *context, const uint32_t size[3], uint32_t level);
/* Only the size, the lattice, the blocks and the ids. */
vxl_source vxl_coarser_grid(const vxl_source *fine, uint32_t levels);

/* `levels` must be fewer than the source has. */
void vxl_coarse_begin(vxl_context *context, vxl_source *fine, uint32_t levels, vxl_stage stage,
                      vxl_coarse_source *coarse);
/* It may be zeroed. */
void vxl_coarse_free(vxl_coarse_source *coarse);
