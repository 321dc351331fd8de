/* Files and large blocks in mapped memory. */
#pragma once

#include "base/context.h"

/* Writable, without changing the file. At least VXL_MAPPING_SLACK zeros follow the data, so that a scanner
 * needs no check for the end. Zeroed, it maps nothing. */
typedef struct vxl_mapping {
    char *data;
    size_t bytes;
    bool is_file;
} vxl_mapping;

enum { VXL_MAPPING_SLACK = 64 };

vxl_status vxl_map_zeros(vxl_context *context, size_t bytes, vxl_mapping *mapping);
vxl_status vxl_map_file(vxl_context *context, const char *path, vxl_mapping *mapping);
/* Stops counting an unchanged part of a file as the process's memory, until it is read again. */
void vxl_mapping_let_go(const vxl_mapping *mapping, const char *begin, const char *end);
void vxl_unmap(vxl_mapping *mapping);
