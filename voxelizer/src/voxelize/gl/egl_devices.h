/* Chooses one of EGL's devices, and opens a GL context on it. */
#pragma once

#include "voxelize/gl/device.h"

#include <egl_context.h>

/* Makes a new GL context current on this thread, which must have none, and opens `device` in it. `wanted` is
 * a device's number, VXL_BEST_DEVICE or VXL_BEST_HARDWARE. After a success, vxl_egl_leave() destroys the GL
 * context. `context` must outlast the device. */
vxl_status vxl_open_egl_device(vxl_context *context, int wanted, vxl_egl *egl, vxl_device *device);
