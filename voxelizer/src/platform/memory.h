/* Memory in whole pages, and advice on pages, which a system may ignore. */
#pragma once

#include <stddef.h>

/* Pages of zeros that take no memory until they are written, and go back to the system when unmapped. At
 * least VXL_MAPPING_SLACK zeros follow the data, so that a scanner needs no check for the end. Zeroed, it
 * maps nothing. */
typedef struct vxl_mapping {
    char *data;
    size_t bytes;
} vxl_mapping;

enum { VXL_MAPPING_SLACK = 64 };

/* Maps nothing if memory runs out. */
vxl_mapping vxl_map_pages(size_t bytes);
void vxl_unmap(vxl_mapping *mapping);

/* Asks for large pages if the block is large. They spare most of its page faults and TLB misses. */
void vxl_prefer_large_pages(void *data, size_t bytes);
/* Takes the page faults of a range now, without changing its content. */
void vxl_prefault(void *data, size_t bytes);
