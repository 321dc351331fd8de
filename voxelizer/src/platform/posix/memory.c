#include "platform/memory.h"

#include "platform/posix/posix.h"

#include <stdlib.h>
#include <sys/mman.h>

#ifndef MADV_HUGEPAGE /* where advice is unknown, the default is given instead */
#define MADV_HUGEPAGE MADV_NORMAL
#endif
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE MADV_NORMAL
#endif

enum { LARGE_BLOCK_BYTES = 4 << 20 };

void *vxl_allocate_pages(size_t bytes) {
    void *data =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return data == MAP_FAILED ? NULL : data;
}

void vxl_free_pages(void *data, size_t bytes) {
    munmap(data, bytes);
}

void *vxl_allocate_aligned(size_t alignment, size_t bytes) {
    return aligned_alloc(alignment, bytes);
}

void vxl_free_aligned(void *data) {
    free(data);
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
