#include "batch/json_file.h"

#include "base/text.h"

vxl_status vxl_parse_json_object(vxl_context *context, const char *text, size_t bytes, json_t **document) {
    json_error_t error;
    const vxl_status status =
        vxl_json_parse(context, text, bytes, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, document, &error);
    if (status == VXL_ERROR_DATA)
        return VXL_FAIL(context, VXL_ERROR_DATA, "line %d: it is not valid JSON: %s%s", error.line,
                        error.text,
                        json_error_code(&error) == json_error_invalid_utf8 ? "; save it as UTF-8" : "");
    VXL_TRY(status);
    return json_is_object(*document)
               ? VXL_OK
               : VXL_FAIL(context, VXL_ERROR_DATA, "it is not one JSON object, in braces");
}

static vxl_status parse(vxl_context *context, vxl_mapping *file, size_t most_mib, json_t **document) {
    if (file->bytes > most_mib << 20)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "it exceeds the limit of %zu MiB", most_mib);
    const char *end = NULL;
    VXL_TRY(vxl_decode_whole_text(context, file, &end));
    const char *start = file->data + vxl_mark_length(file->data);
    return vxl_parse_json_object(context, start, (size_t)(end - start), document);
}

vxl_status vxl_read_json(vxl_context *context, const char *path, size_t most_mib, json_t **document) {
    vxl_mapping file;
    VXL_TRY(vxl_load_file(context, path, &file));
    const vxl_status status = parse(context, &file, most_mib, document);
    vxl_unmap(&file);
    return status == VXL_OK ? VXL_OK : VXL_FAIL(context, status, "%s: %s", path, context->message);
}
