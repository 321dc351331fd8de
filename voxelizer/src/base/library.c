#include "base/library.h"

#include "base/fork_lock.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

static bool find_functions(void *handle, const vxl_library *library) {
    char *function = library->functions;
    for (const char *name = library->names; *name; name += strlen(name) + 1) {
        void *address = dlsym(handle, name);
        if (!address)
            return false;
        function = mempcpy(function, &address, sizeof address);
    }
    return true;
}

static vxl_status load(vxl_context *context, vxl_library *library) {
    errno = 0;
    void *handle = dlopen(library->file, RTLD_LAZY | RTLD_LOCAL);
    if (handle && find_functions(handle, library)) {
        library->is_loaded = true;
        return VXL_OK;
    }
    const vxl_status status =
        errno == ENOMEM
            ? VXL_OUT_OF_MEMORY(context)
            : VXL_FAIL(context, VXL_ERROR_FILE, "it needs %s, which cannot be loaded (%s); install that",
                       library->file, dlerror());
    if (handle)
        dlclose(handle);
    return status;
}

vxl_status vxl_library_load(vxl_context *context, vxl_library *library) {
    if (library->is_loaded)
        return VXL_OK;
    vxl_lock_forking();
    const vxl_status status = library->is_loaded ? VXL_OK : load(context, library);
    vxl_unlock_forking();
    return status;
}
