/* JSON as a tree that points into its own text. Jansson allocates every key and value, which takes several
 * times as long as all else in a file of many small meshes. The getters take NULL, and values of any kind. */
#pragma once

#include "base/arrays.h"

typedef enum vxl_json_kind {
    VXL_JSON_NULL,
    VXL_JSON_FALSE,
    VXL_JSON_TRUE,
    VXL_JSON_INTEGER,
    VXL_JSON_REAL, /* left as text, since most are never asked for */
    VXL_JSON_STRING,
    VXL_JSON_ARRAY,
    VXL_JSON_OBJECT
} vxl_json_kind;

typedef struct vxl_json {
    const char *key; /* NULL outside an object */
    union {
        int64_t integer;
        char *text;
        const struct vxl_json *children;
    };
    uint32_t count;      /* of children, or of a real's letters */
    uint16_t key_length; /* or UINT16_MAX, if it is longer */
    uint8_t kind;
} vxl_json;

/* The members of a larger object are sorted by key. */
enum { VXL_JSON_MAX_UNSORTED = 32 };

/* Zeroed, it is empty. */
typedef struct vxl_json_tree {
    vxl_json root;
    VXL_LIST(vxl_json *) blocks;
} vxl_json_tree;

/* Parses `text` into `tree`. A zero and 7 more bytes must follow the text, which is changed and must outlive
 * the tree. Members that are null are left out, since some exporters write that for what is absent.
 * VXL_ERROR_DATA, with no message, if it is not JSON. Free its blocks whatever this returns. */
vxl_status vxl_json_scan(vxl_context *context, char *text, size_t bytes, vxl_json_tree *tree);

/* Finds a member of an object of more than VXL_JSON_MAX_UNSORTED members, by bisection. */
const vxl_json *vxl_json_search(const vxl_json *sorted, const char *key);
/* The value as a double. NAN if it is not a number, or is too large. */
double vxl_json_number(const vxl_json *value);

static inline bool vxl_json_is(const vxl_json *value, vxl_json_kind kind) {
    return value && value->kind == kind;
}

/* The member with that key, or NULL. If several have it, the last wins. */
static inline const vxl_json *vxl_json_member(const vxl_json *object, const char *key) {
    if (!object || object->kind != VXL_JSON_OBJECT)
        return NULL;
    if (object->count > VXL_JSON_MAX_UNSORTED)
        return vxl_json_search(object, key);
    const size_t length = strlen(key);
    for (size_t i = object->count; i-- > 0;) {
        if (object->children[i].key_length == length && memcmp(object->children[i].key, key, length) == 0)
            return &object->children[i];
    }
    return NULL;
}

static inline size_t vxl_json_member_count(const vxl_json *object) {
    return vxl_json_is(object, VXL_JSON_OBJECT) ? object->count : 0;
}

static inline size_t vxl_json_length(const vxl_json *array) {
    return vxl_json_is(array, VXL_JSON_ARRAY) ? array->count : 0;
}

static inline const vxl_json *vxl_json_element(const vxl_json *array, size_t index) {
    return index < vxl_json_length(array) ? &array->children[index] : NULL;
}

/* The value's text, or "" if it is not a string. */
static inline const char *vxl_json_string(const vxl_json *value) {
    return vxl_json_is(value, VXL_JSON_STRING) ? value->text : "";
}

/* The value as a whole number from 0 to 10^15, which may be written as 4.0. Anything else is negative. */
static inline int64_t vxl_json_natural(const vxl_json *value) {
    if (vxl_json_is(value, VXL_JSON_INTEGER))
        return value->integer;
    const double number = vxl_json_number(value);
    return number >= 0 && number < 1e15 && number == (double)(int64_t)number ? (int64_t)number : -1;
}
