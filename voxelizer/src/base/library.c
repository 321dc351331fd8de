#include "base/library.h"

#include "platform/library.h"

#include <errno.h>

vxl_status vxl_library_load(vxl_context *context, vxl_library *library) {
    vxl_cause cause;
    if (library->is_loaded ||
        vxl_load_functions(library->file, library->names, library->functions, &library->is_loaded, &cause))
        return VXL_OK;
    return errno == ENOMEM
               ? VXL_OUT_OF_MEMORY(context)
               : VXL_FAIL(context, VXL_ERROR_FILE, "it needs %s, which cannot be loaded (%s); install that",
                          library->file, cause.text);
}
