/* A coarser level of a volume, made as it is pulled. The voxels are those of vxl_octree_coarsen(). */
#pragma once

#include "volume/rechunk.h"
#include "volume/mean.h"

/* It must not move once it has been pulled. */
typedef struct vxl_coarse_volume {
    vxl_volume volume;
    vxl_rechunker fine;
    uint32_t dropped; /* levels */
    vxl_transfer transfer;
    vxl_chunk chunk; /* pulled and not yet used, if it has voxels */
    VXL_LIST(vxl_mean) of_blocks;
    VXL_LIST(uint32_t) leaves;
    /* Where a coarse cell is several chunks. By height: what the cubes around the last one hold, if `is_open`.
     */
    vxl_mean means[VXL_MAX_LEVELS];
    uint32_t last_corner[3];
    bool is_open;
} vxl_coarse_volume;

vxl_status vxl_check_level(vxl_context *context, const uint32_t size[3], uint32_t level);
/* Only the size, the lattice, the blocks and the ids. */
vxl_volume vxl_coarser_grid(const vxl_volume *fine, uint32_t levels);

/* `levels` must be fewer than the volume has. */
void vxl_coarse_begin(vxl_context *context, vxl_volume *fine, uint32_t levels, vxl_stage stage,
                      vxl_coarse_volume *coarse);
/* It may be zeroed. */
void vxl_coarse_free(vxl_coarse_volume *coarse);
