#include "egl_context.h"

#include "gl_driver.h"

#include <string.h>

/* From EGL_EXT_device_query_name and EGL_EXT_device_type, which older headers lack. */
enum { DEVICE_NAME = 0x335F, DEVICE_TYPE = 0x3590, INTEGRATED_GPU = 0x3592, DISCRETE_GPU = 0x3593 };

static bool has_extension(const vxl_egl *egl, EGLDeviceEXT device, const char *name) {
    const char *extensions = egl->eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
    return extensions && strstr(extensions, name);
}

static void list_devices(vxl_egl *egl) {
    EGLDeviceEXT found[VXL_MAX_DEVICES];
    EGLint count = 0;
    if (!egl->eglQueryDevicesEXT(VXL_MAX_DEVICES, found, &count))
        return;
    for (int software = 0; software < 2; software++) {
        egl->hardware_count = egl->device_count;
        for (int i = 0; i < count; i++) {
            if (has_extension(egl, found[i], "EGL_MESA_device_software") == software)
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

/* Without `report_resets`, a result that a GPU reset has spoilt looks complete. Not every driver offers it.
 */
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

/* Returns whether the EGL call that has just failed did so for lack of memory, and records it. */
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

/* Returns 0 if EGL does not say. */
static EGLAttrib type_of(const vxl_egl *egl, int device) {
    EGLAttrib type = 0;
    if (has_extension(egl, egl->devices[device], "EGL_EXT_device_type"))
        egl->eglQueryDeviceAttribEXT(egl->devices[device], DEVICE_TYPE, &type);
    return type;
}

/* Returns NULL if EGL does not say. */
static const char *name_of(const vxl_egl *egl, int device) {
    return has_extension(egl, egl->devices[device], "EGL_EXT_device_query_name")
               ? egl->eglQueryDeviceStringEXT(egl->devices[device], DEVICE_NAME)
               : NULL;
}

/* Returns the first device that has the same name as this one, which may be itself. */
static int first_of_kind(const vxl_egl *egl, int device) {
    const char *name = name_of(egl, device);
    for (int earlier = 0; name && earlier < device; earlier++) {
        const char *other = name_of(egl, earlier);
        if (other && strcmp(other, name) == 0)
            return earlier;
    }
    return device;
}

/* Opens the device to ask for its dedicated video memory in bytes. Returns 0 if that fails. */
static size_t video_memory_of(vxl_egl *egl, int device) {
    size_t bytes = 0;
    if (vxl_egl_enter(egl, device)) {
        const PFNEGLGETPROCADDRESSPROC find = egl->get_proc_address;
        bytes = vxl_dedicated_video_memory((PFNGLGETINTEGERVPROC)find("glGetIntegerv"),
                                           (PFNGLGETSTRINGIPROC)find("glGetStringi"));
    }
    vxl_egl_leave(egl);
    return bytes;
}

/* Gives each hardware device a score, which is higher for one that is preferred. */
static void score_hardware(vxl_egl *egl, double scores[VXL_MAX_DEVICES]) {
    int kinds = 0; /* of the GPUs that may be discrete */
    for (int device = 0; device < egl->hardware_count; device++)
        kinds += type_of(egl, device) != INTEGRATED_GPU && first_of_kind(egl, device) == device;
    for (int device = 0; device < egl->hardware_count; device++) {
        const EGLAttrib type = type_of(egl, device);
        const int first = first_of_kind(egl, device);
        if (type == INTEGRATED_GPU)
            scores[device] = -1;
        else if (first != device)
            scores[device] = scores[first];
        else /* between devices that report no memory, one that is known to be discrete wins */
            scores[device] = (kinds > 1 ? (double)video_memory_of(egl, device) : 0) + (type == DISCRETE_GPU);
    }
}

void vxl_egl_rank(vxl_egl *egl, int order[VXL_MAX_DEVICES]) {
    double scores[VXL_MAX_DEVICES] = {0};
    if (egl->hardware_count > 1)
        score_hardware(egl, scores);
    for (int device = 0; device < egl->device_count; device++) {
        int place = device;
        for (; device < egl->hardware_count && place > 0 && scores[order[place - 1]] < scores[device];
             place--)
            order[place] = order[place - 1];
        order[place] = device;
    }
}
