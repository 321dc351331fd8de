/* The OpenGL back end in a context of our own. */
#pragma once

#include "voxelize/backend.h"
#include "voxelize/gl/egl_devices.h"

/* Returns at once; the device starts meanwhile, and the back end's `ready` tells how that went. `device` is
 * as for vxl_open_egl_device(). */
vxl_status vxl_headless_start(vxl_context *context, int device, vxl_backend **backend);
