/* Allocating, freeing, extending and sorting arrays. */
#pragma once

#include "base/list.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define VXL_COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Points `pointer` at `count` zeroed elements; yields a status. The second asks for large pages. */
#define VXL_ALLOCATE(context, pointer, count)                                                                \
    (((pointer) = calloc(count, sizeof *(pointer))) ? VXL_OK : VXL_OUT_OF_MEMORY(context))
#define VXL_ALLOCATE_LARGE(context, pointer, count)                                                          \
    (((pointer) = vxl_large_zeros(count, sizeof *(pointer))) ? VXL_OK : VXL_OUT_OF_MEMORY(context))

static inline void vxl_free_all(void *const *blocks, size_t count) {
    for (size_t i = 0; i < count; i++)
        free(blocks[i]);
}

#define VXL_FREE_ALL(...) vxl_free_all((void *[]){__VA_ARGS__}, VXL_COUNT_OF(((void *[]){__VA_ARGS__})))

/* Frees each pointer in a VXL_LIST of them, and then the list. */
#define VXL_FREE_POINTERS(list)                                                                              \
    do {                                                                                                     \
        for (size_t each = 0; each < (list).count; each++)                                                   \
            free((list).at[each]);                                                                           \
        free((list).at);                                                                                     \
    } while (0)

/* Appends one value to a VXL_LIST; yields a status. */
#define VXL_PUSH(context, list, ...)                                                                         \
    (VXL_RESERVE(context, list, 1) == VXL_OK                                                                 \
         ? ((list).at[(list).count] = (__VA_ARGS__), (list).count++, VXL_OK)                                 \
         : VXL_ERROR_MEMORY)

/* qsort() for a VXL_LIST, whose pointer is NULL while it is empty. */
#define VXL_SORT(list, compare)                                                                              \
    ((list).count > 0 ? qsort((list).at, (list).count, sizeof *(list).at, compare) : (void)0)

/* Returns -1, 0 or 1, as qsort() expects. */
static inline int vxl_compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

/* The value of that type whose bytes start at `at`, which need not be aligned. */
#define VXL_UNALIGNED(type, at) (*(type *)memcpy(&(type){0}, at, sizeof(type)))
