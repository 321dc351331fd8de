/* Whether a tile's file is there and whole, as far as its header and its directory tell. */
#pragma once

#include "base/table.h"

#include <voxelizer/tileset.h>

/* Of voxels or a mesh. `packs` has the number of tiles in each that has been checked, by its path. */
vxl_status vxl_check_tile(vxl_context *context, const vxl_tile_info *tile, vxl_table *packs);
