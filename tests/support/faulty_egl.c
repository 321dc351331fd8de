#include "faulty_egl.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <dlfcn.h>
#include <string.h>

egl_faults faults;

typedef __eglMustCastToProperFunctionPointerType any_function;

static any_function real_function(const char *name) {
    void *entry = dlsym(dlopen(SYSTEM_EGL, RTLD_NOW), "eglGetProcAddress");
    PFNEGLGETPROCADDRESSPROC find = NULL;
    memcpy(&find, &entry, sizeof entry);
    return find(name);
}

static const char *query_device_string(EGLDeviceEXT device, EGLint name) {
    return faults.claims_hardware
               ? ""
               : ((PFNEGLQUERYDEVICESTRINGEXTPROC)real_function("eglQueryDeviceStringEXT"))(device, name);
}

static GLenum reset_status(void) {
    return --faults.checks_to_reset == 0 ? GL_UNKNOWN_CONTEXT_RESET : GL_NO_ERROR;
}

any_function eglGetProcAddress(const char *procname) {
    faults.lookups++;
    if (faults.is_absent)
        return NULL;
    if (strcmp(procname, "eglQueryDeviceStringEXT") == 0)
        return (any_function)query_device_string;
    return strcmp(procname, "glGetGraphicsResetStatus") == 0 ? (any_function)reset_status
                                                             : real_function(procname);
}
