#include "base/list.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void *vxl_large_zeros(size_t count, size_t each) {
    void *data = calloc(count, each);
    vxl_prefer_large_pages(data, count * each);
    return data;
}

vxl_status vxl_map_zeros(vxl_context *context, size_t bytes, vxl_mapping *mapping) {
    *mapping = vxl_map_pages(bytes);
    vxl_prefer_large_pages(mapping->data, bytes);
    return mapping->data ? VXL_OK : VXL_OUT_OF_MEMORY(context);
}

vxl_status vxl_list_reserve(vxl_context *context, void *pointer_to_data, size_t *capacity, size_t count,
                            size_t more, size_t each) {
    assert(count <= *capacity && each > 0);
    if (more <= *capacity - count)
        return VXL_OK;
    if (more > SIZE_MAX - count)
        return VXL_OUT_OF_MEMORY(context);
    const size_t wanted = vxl_max_size(count + more, *capacity + *capacity / 2 + 8);
    void *data = NULL;
    memcpy(&data, pointer_to_data, sizeof data);
    data = wanted <= SIZE_MAX / each ? realloc(data, wanted * each) : NULL;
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
    *kept = texts->at[texts->count++] = vxl_strdup(text);
    return *kept ? VXL_OK : VXL_OUT_OF_MEMORY(context);
}

void vxl_texts_free(vxl_texts *texts) {
    for (size_t i = 0; i < texts->count; i++)
        free(texts->at[i]);
    free(texts->at);
}
