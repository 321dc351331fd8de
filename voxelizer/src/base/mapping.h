/* Large blocks of anonymous pages. */
#pragma once

#include "base/context.h"

/* At least VXL_MAPPING_SLACK zeros follow the data, so that a scanner needs no check for the end. Zeroed, it
 * maps nothing. */
typedef struct vxl_mapping {
    char *data;
    size_t bytes;
} vxl_mapping;

enum { VXL_MAPPING_SLACK = 64 };

vxl_status vxl_map_zeros(vxl_context *context, size_t bytes, vxl_mapping *mapping);
void vxl_unmap(vxl_mapping *mapping);
