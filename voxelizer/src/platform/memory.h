/* Memory in whole pages or at an alignment, and advice on pages, which a system may ignore. */
#pragma once

#include <stddef.h>

/* Zeroed pages that take no memory until they are written, and go back to the system when freed. Or NULL. */
void *vxl_allocate_pages(size_t bytes);
void vxl_free_pages(void *data, size_t bytes);

/* `bytes` must be a multiple of `alignment`, a power of two. On some systems free() cannot release the block.
 */
void *vxl_allocate_aligned(size_t alignment, size_t bytes);
void vxl_free_aligned(void *data);

/* Asks for large pages if the block is large. They spare most of its page faults and TLB misses. */
void vxl_prefer_large_pages(void *data, size_t bytes);
/* Takes the page faults of a range now, without changing its content. */
void vxl_prefault(void *data, size_t bytes);
