/* Checking the options of a load. */
#pragma once

#include "base/context.h"

#include <voxelizer/model.h>

/* Copies and checks the caller's options. `theirs` may be NULL, for the defaults. */
vxl_status vxl_load_options_read(vxl_context *context, const vxl_load_options *theirs,
                                 vxl_load_options *ours);
