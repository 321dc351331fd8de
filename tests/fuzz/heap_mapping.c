/* Stands in for the library's mappings, since AddressSanitizer sees a read past the end only on the heap. */
#include "base/input.h"
#include "fuzz.h"

vxl_status map_zeros(vxl_context *used, size_t bytes, vxl_mapping *mapping) __asm__("__wrap_vxl_map_zeros");
vxl_status load_file(vxl_context *used, const char *path,
                     vxl_mapping *mapping) __asm__("__wrap_vxl_load_file");
vxl_status load_input(vxl_context *used, const vxl_input *input,
                      vxl_mapping *mapping) __asm__("__wrap_vxl_load_input");
void unmap(vxl_mapping *mapping) __asm__("__wrap_vxl_unmap");

vxl_status map_zeros(__attribute__((unused)) vxl_context *used, size_t bytes, vxl_mapping *mapping) {
    *mapping = (vxl_mapping){calloc(bytes + VXL_MAPPING_SLACK, 1), bytes};
    return VXL_OK;
}

vxl_status load_input(vxl_context *used, const vxl_input *input, vxl_mapping *mapping) {
    enum { MOST_BYTES = 1 << 20 }; /* a job may name any file of the machine */
    map_zeros(used, input->bytes < MOST_BYTES ? input->bytes : MOST_BYTES, mapping);
    const vxl_status status = vxl_input_read(used, input, 0, mapping->data, mapping->bytes);
    if (status != VXL_OK)
        unmap(mapping);
    return status;
}

vxl_status load_file(vxl_context *used, const char *path, vxl_mapping *mapping) {
    *mapping = (vxl_mapping){0};
    vxl_input input;
    VXL_TRY(vxl_input_open(used, path, &input));
    const vxl_status status = load_input(used, &input, mapping);
    vxl_input_close(&input);
    return status;
}

void unmap(vxl_mapping *mapping) {
    free(mapping->data);
    *mapping = (vxl_mapping){0};
}
