#include "platform/library.h"

#include "platform/posix/posix.h"
#include "platform/text.h"

#include <dlfcn.h>
#include <stdio.h>

static bool find_functions(void *library, const char *names, void *functions) {
    for (const char *name = names; *name; name += strlen(name) + 1) {
        void *address = dlsym(library, name);
        if (!address)
            return false;
        functions = vxl_mempcpy(functions, &address, sizeof address);
    }
    return true;
}

/* In WebAssembly without dynamic linking, dlopen() fails and says so. */
bool vxl_load_functions(const char *file, const char *names, void *functions, _Atomic bool *is_loaded,
                        vxl_cause *cause) {
    vxl_lock_forking();
    errno = 0;
    void *library = *is_loaded ? NULL : dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (library)
        *is_loaded = find_functions(library, names, functions);
    const bool is_done = *is_loaded;
    const int error = errno;
    if (!is_done)
        snprintf(cause->text, sizeof cause->text, "%s", error == ENOMEM ? "" : dlerror());
    if (!is_done && library)
        dlclose(library);
    vxl_unlock_forking();
    errno = error;
    return is_done;
}
