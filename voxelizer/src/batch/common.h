/* Paths, hashes and JSON, as all of a batch needs them. */
#pragma once

#include "base/json.h"
#include "base/list.h"

#include <limits.h>
#include <string.h>

typedef struct vxl_file_name {
    char text[PATH_MAX];
} vxl_file_name;

vxl_status vxl_name_file(vxl_context *context, vxl_file_name *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* As an editor may have saved it. It must be an object. */
vxl_status vxl_read_json(vxl_context *context, const char *path, size_t most_mib, json_t **document);

/* False unless it is a list of exactly that many numbers. */
bool vxl_json_numbers(const json_t *list, size_t count, double *numbers);

static inline uint64_t vxl_json_count(const json_t *object, const char *key) {
    const json_int_t count = json_integer_value(json_object_get(object, key));
    return count > 0 ? (uint64_t)count : 0;
}

/* FNV-1a. */
#define VXL_EMPTY_HASH 0xCBF29CE484222325U

static inline uint64_t vxl_hash(uint64_t hash, const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001B3U;
    return hash;
}

static inline uint64_t vxl_hash_text(uint64_t hash, const char *text) {
    return vxl_hash(hash, text, strlen(text) + 1);
}
