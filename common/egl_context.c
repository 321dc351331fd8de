#include "egl_context.h"

#include <string.h>

static void list_devices(vxl_egl *egl) {
    EGLDeviceEXT found[VXL_MAX_DEVICES];
    EGLint count = 0;
    if (!egl->eglQueryDevicesEXT(VXL_MAX_DEVICES, found, &count))
        return;
    for (int software = 0; software < 2; software++) {
        egl->hardware_count = egl->device_count;
        for (int i = 0; i < count; i++) {
            const char *extensions = egl->eglQueryDeviceStringEXT(found[i], EGL_EXTENSIONS);
            if ((extensions && strstr(extensions, "EGL_MESA_device_software")) == software)
                egl->devices[egl->device_count++] = found[i];
        }
    }
}

bool vxl_egl_load(vxl_egl *egl, PFNEGLGETPROCADDRESSPROC find) {
    *egl = (vxl_egl){find};
    bool has_all = true;
#define FIND(function) has_all &= (egl->function = (__typeof__(function) *)find(#function)) != NULL;
    VXL_EGL_FUNCTIONS(FIND)
    if (has_all)
        list_devices(egl);
    return egl->device_count > 0;
}

/* Unless resets are reported, a result that one has spoilt would pass for whole. */
static EGLContext create_context(const vxl_egl *egl, bool report_resets) {
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                             EGL_NONE};
    EGLConfig config = EGL_NO_CONFIG_KHR;
    EGLint config_count = 0;
    egl->eglChooseConfig(egl->display, wanted, &config, 1, &config_count);
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 4,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 5,
                                 EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                 EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                 report_resets ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY : EGL_NONE,
                                 EGL_LOSE_CONTEXT_ON_RESET,
                                 EGL_NONE};
    return egl->eglCreateContext(egl->display, config_count > 0 ? config : EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
                                 attributes);
}

/* Call it right after an EGL call has failed, while the error is still that call's. */
static bool ran_out_of_memory(vxl_egl *egl) {
    const bool did = egl->eglGetError() == EGL_BAD_ALLOC;
    egl->lacked_memory |= did;
    return did;
}

bool vxl_egl_enter(vxl_egl *egl, int device) {
    egl->display = egl->eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, egl->devices[device], NULL);
    if (!egl->display || !egl->eglInitialize(egl->display, NULL, NULL) || !egl->eglBindAPI(EGL_OPENGL_API))
        return false;
    egl->context = create_context(egl, true);
    if (!egl->context && !ran_out_of_memory(egl))
        egl->context = create_context(egl, false);
    if (egl->context && egl->eglMakeCurrent(egl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, egl->context))
        return true;
    ran_out_of_memory(egl);
    return false;
}

/* The display is never terminated: the whole process shares it, and the caller's contexts would die with it.
 */
void vxl_egl_leave(vxl_egl *egl) {
    if (egl->context) {
        egl->eglMakeCurrent(egl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        egl->eglDestroyContext(egl->display, egl->context);
    }
    egl->eglReleaseThread();
    egl->context = EGL_NO_CONTEXT;
}
