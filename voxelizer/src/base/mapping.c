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

vxl_status vxl_load_input(vxl_context *context, const vxl_input *input, vxl_mapping *mapping) {
    VXL_TRY(vxl_map_zeros(context, input->bytes, mapping));
    vxl_status status = vxl_input_read(context, input, 0, mapping->data, input->bytes);
    if (status == VXL_OK)
        status = vxl_input_check(context, input);
    if (status != VXL_OK)
        vxl_unmap(mapping);
    return status;
}

vxl_status vxl_load_file(vxl_context *context, const char *path, vxl_mapping *mapping) {
    *mapping = (vxl_mapping){0};
    vxl_input input;
    VXL_TRY(vxl_input_open(context, path, &input));
    const vxl_status status = vxl_load_input(context, &input, mapping);
    vxl_input_close(&input);
    return status;
}

void vxl_unmap(vxl_mapping *mapping) {
    if (mapping->data)
        vxl_free_pages(mapping->data, mapping->bytes + VXL_MAPPING_SLACK);
    *mapping = (vxl_mapping){0};
}
