/* Growable arrays whose growth can fail without losing their content, and large blocks of zeros. */
#pragma once

#include "base/context.h"
#include "platform/memory.h"

#define VXL_LIST(type)                                                                                       \
    struct {                                                                                                 \
        type *at;                                                                                            \
        size_t count, capacity;                                                                              \
    }

/* The pointer past the last element. An empty list's `at` may be NULL, to which C may not add even 0. */
#define VXL_END(list) ((list).count > 0 ? (list).at + (list).count : (list).at)

/* Makes room for `more` elements after the last, and returns a status. It is a call even if there is room, so
 * the hottest loops look at the capacity first. */
#define VXL_RESERVE(context, list, more)                                                                     \
    vxl_list_reserve(context, &(list).at, &(list).capacity, (list).count, more, sizeof *(list).at)

vxl_status vxl_list_reserve(vxl_context *context, void *pointer_to_data, size_t *capacity, size_t count,
                            size_t more, size_t each);

/* Copies that many elements to the end, and returns a status. */
#define VXL_APPEND(context, list, elements, how_many)                                                        \
    vxl_list_append(context, &(list).at, &(list).capacity, &(list).count, elements, how_many,                \
                    sizeof *(list).at)

vxl_status vxl_list_append(vxl_context *context, void *pointer_to_data, size_t *capacity, size_t *count,
                           const void *elements, size_t more, size_t each);

typedef VXL_LIST(uint8_t) vxl_bytes;

typedef VXL_LIST(char *) vxl_texts;

/* Appends a copy of `text`, and points `*kept` to the copy. */
vxl_status vxl_keep_text(vxl_context *context, vxl_texts *texts, const char *text, const char **kept);
void vxl_texts_free(vxl_texts *texts);

/* calloc() and vxl_map_pages(), each followed by vxl_prefer_large_pages(). */
void *vxl_large_zeros(size_t count, size_t each);
vxl_status vxl_map_zeros(vxl_context *context, size_t bytes, vxl_mapping *mapping);

static inline size_t vxl_min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline int32_t vxl_min_int(int32_t a, int32_t b) {
    return a < b ? a : b;
}

static inline int32_t vxl_max_int(int32_t a, int32_t b) {
    return a > b ? a : b;
}

static inline size_t vxl_max_size(size_t a, size_t b) {
    return a > b ? a : b;
}
