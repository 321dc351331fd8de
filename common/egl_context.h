/* Headless OpenGL 4.5 contexts through EGL, which need not be linked. */
#pragma once

#define EGL_NO_X11
#define EGL_EGLEXT_PROTOTYPES /* only for their types */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <stdbool.h>

enum { VXL_MAX_DEVICES = 64 };

// clang-format off
#define VXL_EGL_FUNCTIONS(X) X(eglQueryDevicesEXT) X(eglQueryDeviceStringEXT) X(eglGetPlatformDisplayEXT) \
    X(eglInitialize) X(eglBindAPI) X(eglChooseConfig) X(eglCreateContext) X(eglMakeCurrent) \
    X(eglDestroyContext) X(eglReleaseThread) X(eglGetError)
// clang-format on
#define VXL_EGL_POINTER(function) __typeof__(function) *function; // NOLINT(bugprone-macro-parentheses)

typedef struct vxl_egl {
    PFNEGLGETPROCADDRESSPROC get_proc_address;
    VXL_EGL_FUNCTIONS(VXL_EGL_POINTER)

    EGLDeviceEXT devices[VXL_MAX_DEVICES]; /* hardware first */
    int device_count, hardware_count;
    EGLDisplay display;
    EGLContext context;
    bool lacked_memory; /* creating a context failed for lack of memory on some device */
} vxl_egl;

/* `find` is eglGetProcAddress(). False if there is no device. */
bool vxl_egl_load(vxl_egl *egl, PFNEGLGETPROCADDRESSPROC find);
/* Makes a context on that device current. The calling thread must have no current context. */
bool vxl_egl_enter(vxl_egl *egl, int device);
/* Destroys the context. Call it even if entering failed. */
void vxl_egl_leave(vxl_egl *egl);
