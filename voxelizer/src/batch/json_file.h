/* Reading the JSON of jobs and tilesets. */
#pragma once

#include "base/json.h"
#include "base/list.h"

/* Fails unless the UTF-8 text is one JSON object. */
vxl_status vxl_parse_json_object(vxl_context *context, const char *text, size_t bytes, json_t **document);
/* Reads a file of UTF-8 or UTF-16, and fails unless it holds one JSON object. */
vxl_status vxl_read_json(vxl_context *context, const char *path, size_t most_mib, json_t **document);

static inline uint64_t vxl_json_count(const json_t *object, const char *key) {
    const json_int_t count = json_integer_value(json_object_get(object, key));
    return count > 0 ? (uint64_t)count : 0;
}

/* Copies a list of exactly `count` numbers, and returns false for any other value. */
static inline bool vxl_json_numbers(const json_t *list, size_t count, double *numbers) {
    bool is_valid = json_array_size(list) == count;
    for (size_t i = 0; is_valid && i < count; i++) {
        is_valid = json_is_number(json_array_get(list, i));
        numbers[i] = json_number_value(json_array_get(list, i));
    }
    return is_valid;
}
