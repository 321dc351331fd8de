/* Paths that are put together, and refused if they grow too long. */
#pragma once

#include "base/context.h"

#include <limits.h>

typedef struct vxl_file_name {
    char text[PATH_MAX];
} vxl_file_name;

vxl_status vxl_name_file(vxl_context *context, vxl_file_name *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
