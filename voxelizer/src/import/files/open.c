/* Opening the files that a model names. */
#include "import/import.h"

vxl_status vxl_import_open(const vxl_import *import, vxl_context *context, const char *path,
                           vxl_input *input) {
    (void)import;
    return vxl_input_open(context, path, input);
}

vxl_status vxl_import_copy(const vxl_import *import, const char *path, vxl_mapping *copy) {
    *copy = (vxl_mapping){0};
    vxl_input input;
    VXL_TRY(vxl_import_open(import, import->context, path, &input));
    const vxl_status status = vxl_map_input(import->context, &input, copy);
    vxl_input_close(&input);
    return status;
}
