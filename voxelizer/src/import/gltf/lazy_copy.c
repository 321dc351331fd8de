#include "import/gltf/lazy_copy.h"

#include "base/arrays.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 18 };

vxl_status vxl_lazy_open(vxl_context *context, const vxl_input *input, vxl_lazy_copy *copy) {
    *copy = (vxl_lazy_copy){input, .has_block = calloc(input->bytes / BLOCK_BYTES + 1, sizeof(bool))};
    return copy->has_block ? vxl_map_zeros(context, input->bytes, &copy->bytes) : VXL_OUT_OF_MEMORY(context);
}

vxl_status vxl_lazy_fetch(vxl_context *context, const vxl_lazy_copy *copy, const char *start, size_t count) {
    if (!copy)
        return VXL_OK;
    const size_t offset = (size_t)(start - copy->bytes.data);
    const size_t end = (vxl_min_size(offset + count, copy->bytes.bytes) + BLOCK_BYTES - 1) / BLOCK_BYTES;
    for (size_t block = offset / BLOCK_BYTES; block < end; block++) {
        const size_t first = block;
        while (block < end && !copy->has_block[block])
            block++;
        if (block == first)
            continue;
        const size_t from = first * BLOCK_BYTES;
        VXL_TRY(vxl_input_read(context, copy->input, from, copy->bytes.data + from,
                               vxl_min_size(block * BLOCK_BYTES, copy->bytes.bytes) - from));
        memset(copy->has_block + first, true, block - first);
    }
    return VXL_OK;
}

void vxl_lazy_close(vxl_lazy_copy *copy) {
    vxl_unmap(&copy->bytes);
    free(copy->has_block);
    *copy = (vxl_lazy_copy){0};
}
