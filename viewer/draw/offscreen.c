#include "draw/offscreen.h"

#include "notice.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <glad/gl.h>
#include <string.h>

enum { MOST_DEVICES = 64 };

static bool is_software(EGLDeviceEXT device) {
    const PFNEGLQUERYDEVICESTRINGEXTPROC query =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    const char *extensions = query ? query(device, EGL_EXTENSIONS) : NULL;
    return extensions && strstr(extensions, "EGL_MESA_device_software");
}

/* Right after a call that failed. */
static bool ran_out_of_memory(bool *on_any_device) {
    const bool did = eglGetError() == EGL_BAD_ALLOC;
    *on_any_device |= did;
    return did;
}

/* Unless resets are reported, a picture that one has spoilt would be saved as if it were whole. */
static EGLContext create_context(EGLDisplay display, EGLConfig config, bool *lacked_memory) {
    static const EGLint attributes[] = {EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                                        EGL_LOSE_CONTEXT_ON_RESET,
                                        EGL_CONTEXT_MAJOR_VERSION,
                                        4,
                                        EGL_CONTEXT_MINOR_VERSION,
                                        5,
                                        EGL_NONE};
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, attributes);
    if (context || ran_out_of_memory(lacked_memory))
        return context;
    return eglCreateContext(display, config, EGL_NO_CONTEXT, attributes + 2);
}

static bool enter(EGLDeviceEXT device, bool *lacked_memory) {
    static const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                                    EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    EGLConfig config = EGL_NO_CONFIG_KHR;
    EGLint configs = 0;
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglChooseConfig(display, wanted, &config, 1, &configs))
        return false;
    EGLContext context = create_context(display, configs > 0 ? config : EGL_NO_CONFIG_KHR, lacked_memory);
    if (context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) &&
        gladLoadGL(eglGetProcAddress))
        return true;
    ran_out_of_memory(lacked_memory);
    eglReleaseThread();
    if (context)
        eglDestroyContext(display, context);
    return false;
}

/* As Mesa does for a display adapter with no 3D of its own, which EGL lists as hardware. */
static bool renders_in_software(void) {
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    return !renderer || strcasestr(renderer, "llvmpipe") || strcasestr(renderer, "softpipe");
}

bool open_offscreen(void) {
    const PFNEGLQUERYDEVICESEXTPROC list = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    if (list)
        list(MOST_DEVICES, devices, &count);
    bool lacked_memory = false;
    for (int software = 0; software < 2; software++) {
        for (EGLint i = 0; i < count; i++) {
            if (is_software(devices[i]) != software || !enter(devices[i], &lacked_memory))
                continue;
            if (software || !renders_in_software())
                return true;
            close_offscreen();
        }
    }
    if (lacked_memory)
        return FAILED("the device has no memory for an OpenGL context");
    return FAILED("found no device with OpenGL 4.5; install your GPU's driver, or Mesa's software one "
                  "(Debian and Ubuntu: libegl-mesa0 libgl1-mesa-dri)");
}

void close_offscreen(void) {
    EGLDisplay display = eglGetCurrentDisplay();
    EGLContext context = eglGetCurrentContext();
    eglReleaseThread();
    eglDestroyContext(display, context);
}
