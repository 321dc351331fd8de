/* Lists EGL's devices, chooses one, and opens a GL context on it. It needs no EGL or GL header. */
#pragma once

#include "base/context.h"

struct vxl_device;
struct vxl_egl;

enum { VXL_BEST_DEVICE = -1, VXL_BEST_HARDWARE = -2 };

/* Makes a new GL context current on this thread, which must have none, and opens `device` in it. `wanted` is
 * a device's number, VXL_BEST_DEVICE or VXL_BEST_HARDWARE. After a success, vxl_egl_leave() destroys the GL
 * context. `context` must outlast the device. */
vxl_status vxl_open_egl_device(vxl_context *context, int wanted, struct vxl_egl *egl,
                               struct vxl_device *device);
/* Reports each device that has OpenGL 4.5, the preferred one first. */
vxl_status vxl_list_egl_devices(vxl_context *context, vxl_device_fn visit, void *user);
