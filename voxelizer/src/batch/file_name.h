/* Building paths, which are refused if they grow too long, and converting them to and from URIs. */
#pragma once

#include "base/file.h"
#include "base/json.h"
#include "platform/file.h"

typedef struct vxl_file_name {
    char text[VXL_PATH_BYTES];
} vxl_file_name;

vxl_status vxl_name_file(vxl_context *context, vxl_file_name *name, const char *format, ...) VXL_PRINTF(3, 4);

/* Joins two texts and percent-encodes them, so that JSON can hold any name. NULL if memory ran out. */
json_t *vxl_uri_of(const char *start, const char *end);
/* Decodes `uri` as a path relative to the folder of the file `beside`. */
vxl_status vxl_path_of_uri(vxl_context *context, const char *beside, const char *uri, vxl_file_name *path);
