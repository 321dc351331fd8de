#include "platform/memory.h"

#include "platform/posix/posix.h"

#include <sys/mman.h>

#ifndef MADV_HUGEPAGE /* where advice is unknown, the default is given instead */
#define MADV_HUGEPAGE MADV_NORMAL
#endif
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE MADV_NORMAL
#endif

enum { LARGE_BLOCK_BYTES = 4 << 20 };

vxl_mapping vxl_map_pages(size_t bytes) {
    void *data = bytes <= SIZE_MAX / 2 ? mmap(NULL, bytes + VXL_MAPPING_SLACK, PROT_READ | PROT_WRITE,
                                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                                       : MAP_FAILED;
    return data == MAP_FAILED ? (vxl_mapping){0} : (vxl_mapping){data, bytes};
}

void vxl_unmap(vxl_mapping *mapping) {
    if (mapping->data)
        munmap(mapping->data, mapping->bytes + VXL_MAPPING_SLACK);
    *mapping = (vxl_mapping){0};
}

/* It starts at the page's start, since advising only part of a mapping splits it, and realloc() must then
 * copy. */
static void advise(void *data, size_t bytes, int advice) {
    const size_t into_page = (uintptr_t)data % vxl_page_bytes();
    (void)madvise((char *)data - into_page, bytes + into_page, advice);
}

void vxl_prefer_large_pages(void *data, size_t bytes) {
    if (data && bytes >= LARGE_BLOCK_BYTES)
        advise(data, bytes, MADV_HUGEPAGE);
}

void vxl_prefault(void *data, size_t bytes) {
    advise(data, bytes, MADV_POPULATE_WRITE);
}
