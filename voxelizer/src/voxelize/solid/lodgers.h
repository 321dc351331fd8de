/* Most faces are small beside a tile, and matter only to the one or two that they lie in. Those are sorted by
 * tile once, so that the descent need not hand them down from cube to cube. */
#pragma once

#include "volume/volume.h"
#include "voxelize/solid/crossings.h"

/* A solid's tile is a cube of up to 64 cells a side. Its size is fixed, so that neither threads nor memory
 * can change what it holds. */
enum { VXL_FILL_LEVELS = 6, VXL_FILL_SIDE = 64 };

/* Its tile's Morton number << 32 | the face. */
typedef VXL_LIST(uint64_t) vxl_lodgers;

/* If the face crosses no line between the first centres of tiles, adds it for each tile of a grid with these
 * levels that it reaches, and returns true. It is seen from the grid's first centre. There must be room for
 * two. */
bool vxl_lodge(const vxl_lattice_face *face, uint32_t number, uint32_t levels, vxl_lodgers *lodgers);
vxl_status vxl_sort_lodgers(vxl_context *context, uint32_t levels, vxl_lodgers *lodgers);
/* Those of a cube no smaller than a tile, in the same array. */
vxl_lodgers vxl_lodgers_in(const vxl_lodgers *sorted, const vxl_cube *cube);
