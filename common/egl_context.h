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
    X(eglDestroyContext) X(eglReleaseThread) X(eglGetError) X(eglQueryDeviceAttribEXT)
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

/* Finds EGL's functions with `find`, which is eglGetProcAddress(), and lists the devices. Returns false if
 * there is none. */
bool vxl_egl_load(vxl_egl *egl, PFNEGLGETPROCADDRESSPROC find);
/* Lists the devices' numbers, the preferred one first: hardware by its dedicated video memory, of which a
 * device that EGL calls integrated has least, and then software. Learning that memory takes a context on each
 * kind of GPU, so it is done only if it can matter, and the calling thread must have no current context. */
void vxl_egl_rank(vxl_egl *egl, int order[VXL_MAX_DEVICES]);
/* Makes a context on that device current. The calling thread must have no current context. */
bool vxl_egl_enter(vxl_egl *egl, int device);
/* Destroys the context. Call it even if entering failed. */
void vxl_egl_leave(vxl_egl *egl);
