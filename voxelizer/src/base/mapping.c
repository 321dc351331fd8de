#include "base/mapping.h"

#include "base/file.h"
#include "base/list.h"

#include <sys/mman.h>
#include <unistd.h>

vxl_status vxl_map_zeros(vxl_context *context, size_t bytes, vxl_mapping *mapping) {
    *mapping = (vxl_mapping){0};
    if (bytes > SIZE_MAX / 2)
        return VXL_OUT_OF_MEMORY(context);
    void *data = mmap(NULL, bytes + VXL_MAPPING_SLACK, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED)
        return VXL_OUT_OF_MEMORY(context);
    vxl_prefer_large_pages(data, bytes);
    *mapping = (vxl_mapping){data, bytes};
    return VXL_OK;
}

static vxl_status map_descriptor(vxl_context *context, const char *path, int descriptor, size_t bytes,
                                 vxl_mapping *mapping) {
    VXL_TRY(vxl_map_zeros(context, bytes, mapping));
    mapping->is_file = true;
    if (bytes == 0 || mmap(mapping->data, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, descriptor, 0) != MAP_FAILED)
        return VXL_OK;
    const vxl_status status = vxl_file_error(context, "map", path);
    vxl_unmap(mapping);
    return status;
}

vxl_status vxl_map_file(vxl_context *context, const char *path, vxl_mapping *mapping) {
    *mapping = (vxl_mapping){0};
    int descriptor = -1;
    uint64_t bytes = 0;
    VXL_TRY(vxl_file_open(context, path, &descriptor, &bytes));
    const vxl_status status = map_descriptor(context, path, descriptor, bytes, mapping);
    close(descriptor);
    return status;
}

void vxl_mapping_let_go(const vxl_mapping *mapping, const char *begin, const char *end) {
    const size_t page = (size_t)getpagesize();
    const size_t first = ((size_t)(begin - mapping->data) + page - 1) / page * page;
    const size_t last = (size_t)(end - mapping->data) / page * page;
    if (mapping->is_file && first < last)
        (void)madvise(mapping->data + first, last - first, MADV_DONTNEED);
}

void vxl_unmap(vxl_mapping *mapping) {
    if (mapping->data)
        munmap(mapping->data, mapping->bytes + VXL_MAPPING_SLACK);
    *mapping = (vxl_mapping){0};
}
