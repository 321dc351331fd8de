/* Lists a region's chunks in Morton order, each with the triangles that may reach it. */
#pragma once

#include "voxelize/cpu/binning.h"

/* Fills the binner's bins, which must be empty. Chunks have `chunk_levels`, or fewer where they have many
 * triangles. VXL_ERROR_LIMIT if the bins exceed the context's budget, which a region of one chunk never does.
 * Follow it with vxl_bins_free() whatever it returns. */
vxl_status vxl_bins_fill(const vxl_binner *binner, const vxl_region *region, uint32_t chunk_levels);
void vxl_bins_free(vxl_bins *bins);
