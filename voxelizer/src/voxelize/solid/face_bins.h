/* Most faces are much smaller than a chunk, and matter only to the one or two chunks that they lie in. They
 * are sorted into bins by chunk once, so that the traversal need not pass them down from cube to cube. */
#pragma once

#include "volume/rechunk.h"
#include "voxelize/solid/crossings.h"

/* Each entry is the Morton number of a chunk << 32 | the number of a face. */
typedef VXL_LIST(uint64_t) vxl_binned_faces;

/* If the face crosses at most one of the planes through the chunks' first centres, adds it to the bins that
 * it reaches in a grid of these levels, and returns true. It is given relative to the grid's first centre.
 * The list must have room for two entries. */
bool vxl_bin_face(const vxl_local_face *face, uint32_t number, uint32_t levels, vxl_binned_faces *binned);
vxl_status vxl_sort_bins(vxl_context *context, uint32_t levels, vxl_binned_faces *binned);
/* The slice of a sorted list that belongs to a cube no smaller than a chunk. */
vxl_binned_faces vxl_bins_in(const vxl_binned_faces *sorted, const vxl_cube *cube);
