/* The choice of a reader for a model, and of the process that it runs in. */
#pragma once

#include "scene/import/import.h"

/* From the import's open file to its scene, in the saved pose. `flags` are vxl_load_flags values, and
 * `meanwhile` is as in vxl_load_request. */
vxl_status vxl_read_model(vxl_import *import, uint32_t flags, vxl_status (*meanwhile)(vxl_context *context));

/* Yields `status`, and puts the model's path before a failure's message. */
static inline vxl_status vxl_name_the_model(const vxl_import *import, vxl_status status) {
    return status == VXL_OK
               ? VXL_OK
               : VXL_FAIL(import->context, status, "%s: %s", import->path, import->context->message);
}
