#include "base/mapping.h"

#include "base/list.h"

vxl_status vxl_map_zeros(vxl_context *context, size_t bytes, vxl_mapping *mapping) {
    *mapping = (vxl_mapping){0};
    void *data = bytes <= SIZE_MAX / 2 ? vxl_allocate_pages(bytes + VXL_MAPPING_SLACK) : NULL;
    if (!data)
        return VXL_OUT_OF_MEMORY(context);
    vxl_prefer_large_pages(data, bytes);
    *mapping = (vxl_mapping){data, bytes};
    return VXL_OK;
}

void vxl_unmap(vxl_mapping *mapping) {
    if (mapping->data)
        vxl_free_pages(mapping->data, mapping->bytes + VXL_MAPPING_SLACK);
    *mapping = (vxl_mapping){0};
}
