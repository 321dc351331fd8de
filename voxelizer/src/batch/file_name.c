#include "batch/file_name.h"

#include <stdarg.h>
#include <stdio.h>

vxl_status vxl_name_file(vxl_context *context, vxl_file_name *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(name->text, sizeof name->text, format, arguments);
    va_end(arguments);
    return length < PATH_MAX ? VXL_OK
                             : VXL_FAIL(context, VXL_ERROR_LIMIT,
                                        "a path would exceed the limit of 4,095 bytes: %s", name->text);
}
