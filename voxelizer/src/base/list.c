#include "base/list.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGE_BLOCK_BYTES = 4 << 20 };

void vxl_prefer_large_pages(void *data, size_t bytes) {
    /* From the page's start: advising only part of a mapping splits it, and realloc() must then copy. */
    const size_t into_page = (uintptr_t)data % (size_t)getpagesize();
    if (data && bytes >= LARGE_BLOCK_BYTES)
        (void)madvise((char *)data - into_page, bytes + into_page, MADV_HUGEPAGE);
}

void *vxl_large_zeros(size_t count, size_t each) {
    void *data = calloc(count, each);
    vxl_prefer_large_pages(data, count * each);
    return data;
}

vxl_status vxl_list_reserve(vxl_context *context, void *pointer_to_data, size_t *capacity, size_t count,
                            size_t more, size_t each) {
    if (more <= *capacity - count)
        return VXL_OK;
    if (more > SIZE_MAX - count)
        return VXL_OUT_OF_MEMORY(context);
    const size_t wanted = vxl_max_size(count + more, *capacity + *capacity / 2 + 8);
    void *data = NULL;
    memcpy(&data, pointer_to_data, sizeof data);
    data = reallocarray(data, wanted, each);
    if (!data)
        return VXL_OUT_OF_MEMORY(context);
    memcpy(pointer_to_data, &data, sizeof data);
    vxl_prefer_large_pages(data, wanted * each);
    *capacity = wanted;
    return VXL_OK;
}

vxl_status vxl_list_append(vxl_context *context, void *pointer_to_data, size_t *capacity, size_t *count,
                           const void *elements, size_t more, size_t each) {
    if (more == 0)
        return VXL_OK;
    VXL_TRY(vxl_list_reserve(context, pointer_to_data, capacity, *count, more, each));
    char *data = NULL;
    memcpy(&data, pointer_to_data, sizeof data);
    memcpy(data + *count * each, elements, more * each);
    *count += more;
    return VXL_OK;
}

vxl_status vxl_keep_text(vxl_context *context, vxl_texts *texts, const char *text, const char **kept) {
    VXL_TRY(VXL_RESERVE(context, *texts, 1));
    *kept = texts->at[texts->count++] = strdup(text);
    return *kept ? VXL_OK : VXL_OUT_OF_MEMORY(context);
}

void vxl_texts_free(vxl_texts *texts) {
    for (size_t i = 0; i < texts->count; i++)
        free(texts->at[i]);
    free(texts->at);
}
