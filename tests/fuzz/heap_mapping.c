/* Stands in for the library's mappings, since AddressSanitizer sees a read past the end only on the heap. */
#include "base/file.h"
#include "base/mapping.h"
#include "fuzz.h"

#include <unistd.h>

vxl_status map_zeros(vxl_context *used, size_t bytes, vxl_mapping *mapping) __asm__("__wrap_vxl_map_zeros");
vxl_status map_file(vxl_context *used, const char *path, vxl_mapping *mapping) __asm__("__wrap_vxl_map_file");
void unmap(vxl_mapping *mapping) __asm__("__wrap_vxl_unmap");

vxl_status map_zeros(__attribute__((unused)) vxl_context *used, size_t bytes, vxl_mapping *mapping) {
    *mapping = (vxl_mapping){calloc(bytes + VXL_MAPPING_SLACK, 1), bytes};
    return VXL_OK;
}

vxl_status map_file(vxl_context *used, const char *path, vxl_mapping *mapping) {
    enum { MOST_BYTES = 1 << 20 }; /* an input may name any file of the machine */
    *mapping = (vxl_mapping){0};
    int descriptor = -1;
    uint64_t bytes = 0;
    VXL_TRY(vxl_file_open(used, path, &descriptor, &bytes));
    map_zeros(used, bytes < MOST_BYTES ? bytes : MOST_BYTES, mapping);
    const vxl_status status = vxl_file_read(used, path, descriptor, 0, mapping->data, mapping->bytes);
    close(descriptor);
    if (status != VXL_OK)
        unmap(mapping);
    return status;
}

void unmap(vxl_mapping *mapping) {
    free(mapping->data);
    *mapping = (vxl_mapping){0};
}
