/* Most faces are small beside a tile, and matter only to the one or two that they lie in. Those are sorted by
 * tile once, so that the descent need not hand them down from cube to cube. */
#pragma once

#include "volume/rechunk.h"
#include "voxelize/solid/crossings.h"

/* Its tile's Morton number << 32 | the face. */
typedef VXL_LIST(uint64_t) vxl_binned_faces;

/* If the face crosses no line between the first centres of tiles, adds it for each tile of a grid with these
 * levels that it reaches, and returns true. It is seen from the grid's first centre. There must be room for
 * two. */
bool vxl_bin_face(const vxl_local_face *face, uint32_t number, uint32_t levels, vxl_binned_faces *binned);
vxl_status vxl_sort_bins(vxl_context *context, uint32_t levels, vxl_binned_faces *binned);
/* Those of a cube no smaller than a tile, in the same array. */
vxl_binned_faces vxl_bins_in(const vxl_binned_faces *sorted, const vxl_cube *cube);
