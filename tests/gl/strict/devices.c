/* What EGL and GL say about the devices, and the mock GPUs. */
#include "layer.h"

#include <string.h>

enum { DEVICE_TYPE = 0x3590, INTEGRATED_GPU = 0x3592, DISCRETE_GPU = 0x3593 }; /* EGL_EXT_device_type */
enum { DEDICATED_VIDMEM = 0x9047, CURRENT_AVAILABLE_VIDMEM = 0x9049 };         /* GL_NVX_gpu_memory_info */
enum { MOST_DEVICES = 64 };

static _Thread_local const mock_gpu *displayed;

const mock_gpu *gpu_of_last_display(void) {
    return displayed;
}

/* Returns NULL for one of the system's devices. */
static const mock_gpu *as_mock(const void *device) {
    for (const mock_gpu *gpu = faults.mock_gpus; gpu && gpu->name; gpu++) {
        if (gpu == device)
            return gpu;
    }
    return NULL;
}

static EGLDeviceEXT software_device(void) {
    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    REAL(eglQueryDevicesEXT)(MOST_DEVICES, devices, &count);
    for (EGLint i = 0; i < count; i++) {
        if (strstr(REAL(eglQueryDeviceStringEXT)(devices[i], EGL_EXTENSIONS), "EGL_MESA_device_software"))
            return devices[i];
    }
    complain("mock GPUs need Mesa's software driver");
    return EGL_NO_DEVICE_EXT;
}

EGLBoolean eglQueryDevicesEXT(EGLint max_devices, EGLDeviceEXT *devices, EGLint *num_devices) {
    if (!faults.mock_gpus || !devices)
        return REAL(eglQueryDevicesEXT)(max_devices, devices, num_devices);
    devices[0] = software_device();
    *num_devices = 1;
    for (const mock_gpu *gpu = faults.mock_gpus; gpu->name && *num_devices < max_devices; gpu++)
        devices[(*num_devices)++] = (EGLDeviceEXT)gpu;
    return EGL_TRUE;
}

const char *eglQueryDeviceStringEXT(EGLDeviceEXT device, EGLint name) {
    static const char *const extensions[2][2] = {
        {"", "EGL_EXT_device_query_name"},
        {"EGL_EXT_device_type", "EGL_EXT_device_query_name EGL_EXT_device_type"}};
    const mock_gpu *gpu = as_mock(device);
    if (!gpu)
        return faults.claims_hardware || faults.hides_in_hardware
                   ? ""
                   : REAL(eglQueryDeviceStringEXT)(device, name);
    if (name == EGL_EXTENSIONS)
        return extensions[gpu->type != MOCK_UNTYPED][gpu->tells_egl_name];
    if (name != EGL_RENDERER_EXT || !gpu->tells_egl_name)
        complain("a device is asked for string 0x%X, which it does not have", name);
    return gpu->name;
}

EGLBoolean eglQueryDeviceAttribEXT(EGLDeviceEXT device, EGLint attribute, EGLAttrib *value) {
    const mock_gpu *gpu = as_mock(device);
    if (!gpu)
        return REAL(eglQueryDeviceAttribEXT)(device, attribute, value);
    if (attribute != DEVICE_TYPE || gpu->type == MOCK_UNTYPED)
        complain("a device is asked for attribute 0x%X, which it does not have", attribute);
    *value = gpu->type == MOCK_DISCRETE ? DISCRETE_GPU : INTEGRATED_GPU;
    return EGL_TRUE;
}

EGLDisplay eglGetPlatformDisplayEXT(EGLenum platform, void *native_display, const EGLint *attrib_list) {
    displayed = as_mock(native_display);
    return REAL(eglGetPlatformDisplayEXT)(platform, displayed ? software_device() : native_display,
                                          attrib_list);
}

EGLDisplay eglGetPlatformDisplay(EGLenum platform, void *native_display, const EGLAttrib *attrib_list) {
    displayed = as_mock(native_display);
    return REAL(eglGetPlatformDisplay)(platform, displayed ? software_device() : native_display, attrib_list);
}

const GLubyte *glGetString(GLenum name) {
    if (name == GL_RENDERER && current()->gpu)
        return (const GLubyte *)current()->gpu->name;
    return name == GL_RENDERER && faults.claims_hardware ? (const GLubyte *)"a GPU" : REAL(glGetString)(name);
}

static bool reports_video_memory(void) {
    return current()->gpu || faults.video_memory_kib != 0;
}

/* GL_NVX_gpu_memory_info comes after the driver's own extensions. */
const GLubyte *glGetStringi(GLenum name, GLuint index) {
    GLint count = 0;
    REAL(glGetIntegerv)(GL_NUM_EXTENSIONS, &count);
    if (name == GL_EXTENSIONS && index == (GLuint)count && reports_video_memory())
        return (const GLubyte *)"GL_NVX_gpu_memory_info";
    return REAL(glGetStringi)(name, index);
}

bool answers_for_video_memory(GLenum name, GLint *value) {
    if (!reports_video_memory())
        return false;
    if (name == GL_NUM_EXTENSIONS) {
        REAL(glGetIntegerv)(name, value);
        ++*value;
        return true;
    }
    if (name < DEDICATED_VIDMEM || name > CURRENT_AVAILABLE_VIDMEM)
        return false;
    *value = current()->gpu ? current()->gpu->video_memory_kib : faults.video_memory_kib;
    return true;
}
