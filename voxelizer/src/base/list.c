#include "base/list.h"

#include <stdlib.h>
#include <string.h>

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
    *capacity = wanted;
    return VXL_OK;
}
