/* A distance grows by one voxel size for each cell, so its slope is the same nearly everywhere. That tells it
 * from other floats, and gives the voxel size of one that has no placement. */
#pragma once

#include "volume/store.h"

/* Finds the slope that most of the store's distances have, in their own unit for each cell, or 0 if they have
 * none in common. The least and the greatest value do not count, since the field may be truncated to them. */
vxl_status vxl_find_slope(vxl_store *store, double *slope);
