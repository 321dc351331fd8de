/* Takes the OpenGL back end's place in a build without it. */
#include "voxelize/gl/headless.h"

vxl_status vxl_headless_start(vxl_context *context, int device, vxl_backend **backend) {
    (void)device;
    (void)backend;
    return VXL_FAIL(context, VXL_ERROR_DEVICE,
                    "this build has no OpenGL back end; use " VXL_NAME("device=cpu"));
}

vxl_status vxl_list_egl_devices(vxl_context *context, vxl_device_fn visit, void *user) {
    (void)context;
    (void)visit;
    (void)user;
    return VXL_OK;
}
