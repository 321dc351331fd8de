/* Estimates whether a job is faster on a GPU than on the CPU. */
#pragma once

#include "voxelize/placement.h"

/* The context's threads and memory play no part, since devices round colours differently and those settings
 * must not change the result. A spec whose grid is wrong is not faster on a GPU: its job reports the error.
 */
vxl_status vxl_is_faster_on_gpu(vxl_context *context, const vxl_voxel_spec *spec, bool *is_faster);
