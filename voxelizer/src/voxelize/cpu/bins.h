/* A region's chunks in Morton order, each with the triangles that may reach it. */
#pragma once

#include "voxelize/region.h"
#include "voxelize/snap.h"

/* What one thread found for one chunk. */
typedef struct vxl_bin {
    vxl_cube cube;
    uint32_t triangles;
    vxl_spans spans;
} vxl_bin;

/* Zeroed, there are none. */
typedef struct vxl_bins {
    VXL_LIST(vxl_bin) all;           /* in Morton order */
    VXL_LIST(uint32_t) chunk_starts; /* each chunk's first bin, and then the end */
    size_t bytes;
} vxl_bins;

typedef struct vxl_binner {
    const vxl_placement *placement;
    vxl_snap_fn snap;
} vxl_binner;

/* Chunks have these levels, or fewer where triangles crowd. VXL_ERROR_LIMIT if they exceed the context's
 * budget, which one chunk's never do. Follow it with vxl_bins_free() whatever it returns. */
vxl_status vxl_bins_fill(vxl_context *context, const vxl_binner *binner, const vxl_region *region,
                         uint32_t chunk_levels, vxl_bins *bins);
void vxl_bins_free(vxl_bins *bins);
