/* The OpenGL back end in a context of our own. */
#pragma once

#include "voxelize/backend.h"

enum { VXL_BEST_DEVICE = -1, VXL_BEST_HARDWARE = -2 };

/* Returns at once; the device starts meanwhile, and the back end's `ready` tells how that went. */
vxl_status vxl_headless_start(vxl_context *context, int device, vxl_backend **backend);
vxl_status vxl_headless_list(vxl_context *context, vxl_device_fn visit, void *user);
