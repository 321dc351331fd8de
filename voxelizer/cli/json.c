#include "json.h"

#include <stdlib.h>
#include <string.h>
#include <terminal.h>

/* The length of the valid character that `text` starts with, or 0. Jansson is the judge of what it accepts.
 */
static size_t character_length(const char *text) {
    for (size_t length = 1; length <= 4 && text[length - 1]; length++) {
        json_t *valid = json_stringn(text, length);
        const bool found = valid != NULL;
        json_decref(valid);
        if (found)
            return length;
    }
    return 0;
}

json_t *json_text(const char *text) {
    static const char replacement[] = "\xEF\xBF\xBD";
    char *clean = malloc(strlen(text) * strlen(replacement) + 1);
    if (!clean)
        return NULL;
    char *end = clean;
    while (*text) {
        const size_t length = character_length(text);
        end = length ? mempcpy(end, text, length) : stpcpy(end, replacement);
        text += length ? length : 1;
    }
    json_t *string = json_stringn(clean, (size_t)(end - clean));
    free(clean);
    return string;
}

json_t *json_size(const uint32_t size[3]) {
    return json_pack("[iii]", (int)size[0], (int)size[1], (int)size[2]);
}

json_t *json_point(const double point[3]) {
    return json_pack("[fff]", point[0], point[1], point[2]);
}

json_t *json_with_placement(json_t *object, const double origin[3], double voxel_size) {
    json_object_set_new(object, "origin", voxel_size > 0 ? json_point(origin) : json_null());
    json_object_set_new(object, "voxel_size", voxel_size > 0 ? json_real(voxel_size) : json_null());
    return object;
}

bool print_json(json_t *object) {
    if (!object) {
        report_error("out of memory");
        return false;
    }
    json_dumpf(object, stdout, 0);
    putchar('\n');
    json_decref(object);
    return true;
}
