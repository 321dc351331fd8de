/* A volume on a coarser grid, made as it is pulled. A coarse cell is filled if any voxel lies in it, and each
 * channel's row says what value it gets. */
#pragma once

#include "volume/colour.h"
#include "volume/rechunk.h"

typedef struct vxl_coarsener {
    vxl_volume volume;
    vxl_volume pieces;    /* a fine chunk cut short, or one coarse cell, at a time; without labels */
    vxl_rechunker chunks; /* of those */
    vxl_context *context;
    vxl_volume_cursor fine;
    uint64_t next_cell; /* the Morton number, on the fine grid, from which it goes on */
    uint32_t dropped_levels;
    vxl_srgb_tables srgb;
    VXL_LIST(vxl_mean) of_leaves, of_blocks;                            /* of one channel in one chunk */
    struct vxl_channel_means *of_keys;                                  /* for a volume that has keys */
    vxl_value_list values[VXL_CHANNEL_COUNT];                           /* of the last piece */
    vxl_run_list fine_runs[VXL_CHANNEL_COUNT], runs[VXL_CHANNEL_COUNT]; /* that wait, and of the last chunk */
} vxl_coarsener;

/* Refuses a level that a grid of this size lacks. */
vxl_status vxl_check_level(vxl_context *context, const uint32_t size[3], uint32_t level);

/* The result has `levels` levels, from 1 to as many as `fine` has. */
void vxl_coarsen(vxl_context *context, vxl_volume *fine, uint32_t levels, vxl_coarsener *coarse);
/* It may be zeroed. */
void vxl_coarsener_free(vxl_coarsener *coarse);
