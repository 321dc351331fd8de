/* Reading a model as the readers' callers do, to see what its scene does not keep. */
#pragma once

#include "import/readers.h"
#include "support.h"

static inline vxl_import import_from_memory(const char *name, const void *data, size_t bytes,
                                            bool for_voxels_only) {
    vxl_import import = {context,
                         name,
                         VXL_LOAD_IN_PROCESS,
                         .for_voxels_only = for_voxels_only,
                         .scene = empty_scene(),
                         .file = vxl_input_from_memory(name, data, bytes)};
    assert_ok(vxl_read_model(&import));
    return import;
}

static inline void end_import(vxl_import *import) {
    vxl_scene_destroy(import->scene);
    vxl_import_end(import);
}
