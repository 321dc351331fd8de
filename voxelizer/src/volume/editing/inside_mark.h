/* A cell beyond a level set's band is on the side of the voxels next to it. So a grid that lies wholly
 * inside, where no cell is within the band, would pass for outside. It keeps its first cell as a voxel
 * instead. */
#pragma once

#include "volume/editing/operand.h"

/* Whether the volume has distances in a band, and no voxel to tell its side. */
bool vxl_lacks_side(const vxl_volume *volume, uint64_t voxels);
/* Adds that voxel to an empty store, with the band's width as its distance. */
vxl_status vxl_mark_inside(vxl_store *store);
