/* Deals a region's triangles out to its chunks, in one pass on all threads. Only chunks that a triangle may
 * reach take any time or room. */
#pragma once

#include "voxelize/cpu/bins.h"

/* Whether, were the triangles scattered through the region, its bins would take half the budget while still
 * empty. */
bool vxl_chunks_may_be_too_many(const vxl_context *context, const vxl_placement *placement,
                                const vxl_region *region, uint32_t chunk_levels);

/* Appends the bins in no order, and counts their bytes. VXL_ERROR_LIMIT once those exceed the context's
 * budget. */
vxl_status vxl_bin_triangles(vxl_context *context, const vxl_binner *binner, const vxl_region *region,
                             uint32_t chunk_levels, vxl_bins *bins);
