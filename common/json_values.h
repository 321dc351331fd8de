/* JSON values that both the library and the command write. Each is NULL if memory runs out. */
#pragma once

#include "platform/text.h"

#include <jansson.h>
#include <stdlib.h>

/* The bytes in the UTF-8 character that `text` starts with, or 0 if it is not valid. */
static inline size_t vxl_character_length(const char *text) {
    for (size_t length = 1; length <= 4 && text[length - 1]; length++) {
        json_t *valid = json_stringn(text, length);
        json_decref(valid);
        if (valid)
            return length;
    }
    return 0;
}

/* JSON must be UTF-8 and a name need not be, so stray bytes become U+FFFD. */
static inline json_t *vxl_json_text(const char *text) {
    static const char replacement[] = "\xEF\xBF\xBD";
    json_t *string = json_string(text);
    char *clean = string ? NULL : malloc(strlen(text) * strlen(replacement) + 1);
    if (!clean)
        return string;
    char *end = clean;
    while (*text) {
        const size_t length = vxl_character_length(text);
        end = length ? vxl_mempcpy(end, text, length) : vxl_stpcpy(end, replacement);
        text += length ? length : 1;
    }
    string = json_stringn(clean, (size_t)(end - clean));
    free(clean);
    return string;
}

static inline json_t *vxl_json_point(const double point[3]) {
    return json_pack("[fff]", point[0], point[1], point[2]);
}

/* These three add to an object or a list. They take over their arguments, and return NULL if one is NULL, so
 * only the last call needs a check. */
static inline json_t *vxl_json_with(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static inline json_t *vxl_json_joined(json_t *object, json_t *more) {
    if (json_object_update_new(object, more) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static inline json_t *vxl_json_longer(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}
