/* Binning: finds the triangles that may reach each chunk of a region, in one pass on all threads. Only chunks
 * that a triangle may reach take any time or memory. */
#pragma once

#include "voxelize/region.h"
#include "voxelize/snap.h"

/* The triangles that one thread found for one chunk. So a chunk may have several bins. */
typedef struct vxl_bin {
    vxl_cube cube;
    uint32_t triangles;
    vxl_spans spans;
} vxl_bin;

/* A region's bins. Zeroed, the list is empty. */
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

/* Whether the bins alone, without their triangles, could take half the budget if the triangles were scattered
 * through the region. */
bool vxl_chunks_may_be_too_many(const vxl_context *context, const vxl_placement *placement,
                                const vxl_region *region, uint32_t chunk_levels);

/* Fills the binner's bins, which must be empty. Chunks have `chunk_levels`, or fewer where they have many
 * triangles. VXL_ERROR_LIMIT if the bins exceed the context's budget, which a region of one chunk never does.
 * Follow it with vxl_bins_free() whatever it returns. */
vxl_status vxl_bins_fill(const vxl_binner *binner, const vxl_region *region, uint32_t chunk_levels);
void vxl_bins_free(vxl_bins *bins);
