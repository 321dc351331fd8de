#include "base/json.h"

#include "base/list.h"

#include <errno.h>

vxl_status vxl_json_parse(vxl_context *context, const char *text, size_t bytes, size_t flags,
                          json_t **document, json_error_t *error) {
    errno = 0;
    if ((*document = json_loadb(text, bytes, flags, error)))
        return VXL_OK;
    return errno == ENOMEM ? VXL_OUT_OF_MEMORY(context) : VXL_ERROR_DATA;
}

typedef struct printout {
    VXL_LIST(char) text;
    bool has_gap;
} printout;

static int add_text(const char *text, size_t bytes, void *user) {
    printout *made = user;
    made->has_gap |= VXL_APPEND(NULL, made->text, text, bytes) != VXL_OK;
    return made->has_gap ? -1 : 0;
}

char *vxl_json_print(const json_t *value, size_t flags) {
    printout made = {0};
    if (json_dump_callback(value, add_text, &made, flags) == 0 && add_text("", 1, &made) == 0)
        return made.text.at;
    free(made.text.at);
    return NULL;
}
