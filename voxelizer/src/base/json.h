/* Parsing and printing JSON. Without memory, Jansson's own calls report bad syntax or silently drop a key. */
#pragma once

#include "base/context.h"

#include <json_values.h>

/* VXL_ERROR_DATA means bad syntax: `error` then has the cause, and the context's message is not set. */
vxl_status vxl_json_parse(vxl_context *context, const char *text, size_t bytes, size_t flags,
                          json_t **document, json_error_t *error);
/* Returns text from malloc(); or NULL if `value` is NULL or memory runs out. */
char *vxl_json_print(const json_t *value, size_t flags);
