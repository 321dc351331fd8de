/* Headless OpenGL 4.5 contexts through EGL, which is loaded at run time. */
#pragma once

#include "base/context.h"

#define EGL_EGL_PROTOTYPES 0
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

enum { VXL_MAX_DEVICES = 64 };

typedef struct vxl_egl {
    PFNEGLGETPROCADDRESSPROC get_proc_address;
    PFNEGLGETPLATFORMDISPLAYEXTPROC get_platform_display;
    PFNEGLINITIALIZEPROC initialize;
    PFNEGLBINDAPIPROC bind_api;
    PFNEGLCHOOSECONFIGPROC choose_config;
    PFNEGLCREATECONTEXTPROC create_context;
    PFNEGLMAKECURRENTPROC make_current;
    PFNEGLDESTROYCONTEXTPROC destroy_context;
    PFNEGLRELEASETHREADPROC release_thread;
    PFNEGLGETERRORPROC get_error;

    EGLDeviceEXT devices[VXL_MAX_DEVICES]; /* hardware first */
    int device_count, hardware_count;
    EGLDisplay display;
    EGLContext context;
    bool lacked_memory; /* for a context, on some device */
} vxl_egl;

vxl_status vxl_egl_load(vxl_context *context, vxl_egl *egl);
/* Makes a context on that device current. Use a thread that has no other. */
bool vxl_egl_enter(vxl_egl *egl, int device);
/* Also after a failure to enter. */
void vxl_egl_leave(vxl_egl *egl);
vxl_status vxl_egl_no_device(vxl_context *context);
