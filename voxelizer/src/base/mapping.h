/* Large blocks of anonymous pages, and files that are read whole into them. */
#pragma once

#include "base/input.h"

/* At least VXL_MAPPING_SLACK zeros follow the data, so that a scanner needs no check for the end. Zeroed, it
 * maps nothing. */
typedef struct vxl_mapping {
    char *data;
    size_t bytes;
} vxl_mapping;

vxl_status vxl_map_zeros(vxl_context *context, size_t bytes, vxl_mapping *mapping);
/* These read a whole file into a new mapping, and fail if the file changes meanwhile. */
vxl_status vxl_load_input(vxl_context *context, const vxl_input *input, vxl_mapping *mapping);
vxl_status vxl_load_file(vxl_context *context, const char *path, vxl_mapping *mapping);
void vxl_unmap(vxl_mapping *mapping);
