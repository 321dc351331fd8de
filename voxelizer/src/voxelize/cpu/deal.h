/* Deals a region's triangles out to its tiles, in one pass on all threads. Only tiles that a triangle may
 * reach take any time or room. */
#pragma once

#include "voxelize/cpu/bins.h"

/* Whether, were the triangles scattered through the region, its bins would take half the budget while still
 * empty. */
bool vxl_tiles_may_be_too_many(const vxl_context *context, const vxl_placement *placement,
                               const vxl_region *region, uint32_t tile_levels);

/* Appends the bins in no order, and counts their bytes. VXL_ERROR_LIMIT once those exceed the context's
 * budget. */
vxl_status vxl_deal_to_tiles(vxl_context *context, const vxl_dealer *dealer, const vxl_region *region,
                             uint32_t tile_levels, vxl_bins *bins);
