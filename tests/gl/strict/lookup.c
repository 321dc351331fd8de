/* Finding functions: the layer's where it has one, and else the system's. */
#include "layer.h"

#include <dlfcn.h>
#include <string.h>

gl_faults faults;

static any_function function_in(void *library, const char *name) {
    void *address = dlsym(library, name);
    any_function function = NULL;
    memcpy(&function, &address, sizeof address);
    return function;
}

static any_function find_in_system(const char *name) {
    if (strncmp(name, "glfw", 4) == 0)
        return function_in(RTLD_NEXT, name);
    void *egl = dlopen(SYSTEM_EGL, RTLD_NOW);
    const any_function exported = function_in(egl, name);
    return exported ? exported : ((PFNEGLGETPROCADDRESSPROC)function_in(egl, "eglGetProcAddress"))(name);
}

any_function system_function(const char *name, _Atomic(any_function) *cache) {
    if (!*cache)
        *cache = find_in_system(name);
    return *cache;
}

any_function eglGetProcAddress(const char *procname) {
    faults.lookups++;
    if (faults.is_absent)
        return NULL;
    const any_function own = function_in(dlopen("libEGL.so.1", RTLD_NOW | RTLD_NOLOAD), procname);
    return own ? own : find_in_system(procname);
}
