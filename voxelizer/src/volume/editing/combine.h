/* One volume that is made of two. */
#pragma once

#include "volume/editing/alignment.h"

/* Pulls each input once. The result knows its voxels, and no longer needs them. Unless it is NULL it must be
 * closed, even after a failure. */
vxl_status vxl_combine_volumes(const vxl_editing *editing, const vxl_combining *wanted, vxl_volume **result);
