/* Deals a region's triangles out to its tiles, in one pass on all threads. Only tiles that a triangle may
 * reach take any time or room. */
#pragma once

#include "cpu/bins.h"

/* Appends the bins in no order, and counts their bytes. VXL_ERROR_LIMIT once those exceed the context's
 * budget. */
vxl_status vxl_deal_to_tiles(vxl_context *context, const vxl_placement *placement, const vxl_region *region,
                             uint32_t tile_levels, vxl_bins *bins);
