#include "batch/file_name.h"

#include "base/list.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

static vxl_status too_long(vxl_context *context, const vxl_file_name *name) {
    return VXL_FAIL(context, VXL_ERROR_LIMIT, "a path would exceed the limit of 4,095 bytes: %s", name->text);
}

vxl_status vxl_name_file(vxl_context *context, vxl_file_name *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(name->text, sizeof name->text, format, arguments);
    va_end(arguments);
    return length < VXL_PATH_BYTES ? VXL_OK : too_long(context, name);
}

static char *escape(const char *text, char *end) {
    for (; *text; text++) {
        if (vxl_is_letter(*text) || vxl_is_digit(*text) || strchr("/-._~", *text))
            *end++ = *text;
        else
            end += snprintf(end, sizeof "%00", "%%%02X", (unsigned char)*text);
    }
    return end;
}

json_t *vxl_uri_of(const char *start, const char *end) {
    char *text = malloc(3 * (strlen(start) + strlen(end)) + 1);
    json_t *uri = text ? json_stringn(text, (size_t)(escape(end, escape(start, text)) - text)) : NULL;
    free(text);
    return uri;
}

vxl_status vxl_path_of_uri(vxl_context *context, const char *beside, const char *uri, vxl_file_name *path) {
    size_t length = vxl_min_size(vxl_path_folder_length(beside), VXL_PATH_BYTES - 1);
    memcpy(path->text, beside, length);
    for (; *uri && length < VXL_PATH_BYTES - 1; uri++) {
        const int byte = vxl_escaped_byte(uri);
        path->text[length++] = (char)(byte < 0 ? *uri : byte);
        uri += byte < 0 ? 0 : 2;
    }
    path->text[length] = '\0';
    return *uri ? too_long(context, path) : VXL_OK;
}
