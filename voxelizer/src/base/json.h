/* JSON as text. Jansson's own calls take a lack of memory for bad syntax, or leave a key out in silence. */
#pragma once

#include "base/context.h"

#include <json_values.h>

/* On VXL_ERROR_DATA, `error` says why and there is no message. */
vxl_status vxl_json_parse(vxl_context *context, const char *text, size_t bytes, size_t flags,
                          json_t **document, json_error_t *error);
/* Free the result. NULL if the value is, or if memory runs out. */
char *vxl_json_print(const json_t *value, size_t flags);
