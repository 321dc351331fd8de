/* Globs with choices in braces, such as "*.{obj,stl}". */
#pragma once

#include "base/list.h"

enum { VXL_MOST_GLOB_BYTES = 1024 };

/* Appends one plain glob for each choice of each pair of braces. */
vxl_status vxl_add_globs(vxl_context *context, const char *pattern, vxl_texts *patterns);
