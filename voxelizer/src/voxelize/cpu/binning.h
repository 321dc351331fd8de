/* Deals a region's triangles out to its chunks, in one pass on all threads. Only chunks that a triangle may
 * reach take any time or room. */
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
    vxl_context *context;
    const vxl_placement *placement;
    vxl_snap_fn snap;
    vxl_bins *bins;
} vxl_binner;

/* Whether, were the triangles scattered through the region, its bins would take half the budget while still
 * empty. */
bool vxl_chunks_may_be_too_many(const vxl_context *context, const vxl_placement *placement,
                                const vxl_region *region, uint32_t chunk_levels);

/* Appends the bins in no order, and counts their bytes. VXL_ERROR_LIMIT once those exceed the context's
 * budget. */
vxl_status vxl_bin_triangles(const vxl_binner *binner, const vxl_region *region, uint32_t chunk_levels);
