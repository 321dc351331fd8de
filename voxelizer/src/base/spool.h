/* Temporary bytes that are appended and read back. They stay in memory within the budget, and beyond it go to
 * a nameless file in the output's folder, whose disk is likely to have room. */
#pragma once

#include "base/stream.h"

typedef struct vxl_spool {
    vxl_context *context;
    const vxl_output *beside; /* NULL to keep all in memory */
    vxl_output spilled;       /* the file, with the first bytes; the rest are in `tail` */
    VXL_LIST(uint8_t) tail;
} vxl_spool;

static inline vxl_spool vxl_spool_beside(vxl_context *context, const vxl_output *output) {
    return (vxl_spool){context, output, {.path = output ? output->path : NULL}};
}

static inline uint64_t vxl_spool_bytes(const vxl_spool *spool) {
    return spool->spilled.bytes + spool->tail.count;
}

/* Appends that many bytes, for the caller to fill before the next call. */
vxl_status vxl_spool_extend(vxl_spool *spool, size_t bytes, void **room);
vxl_status vxl_spool_append(vxl_spool *spool, const void *data, size_t bytes);
vxl_status vxl_spool_read(const vxl_spool *spool, uint64_t offset, void *data, size_t bytes);
/* Points `*data` to those bytes, which are read into `buffer` unless they are in memory. */
vxl_status vxl_spool_view(const vxl_spool *spool, uint64_t offset, size_t bytes, vxl_bytes *buffer,
                          const void **data);
/* Appends those bytes to a stream. */
vxl_status vxl_put_spooled(vxl_stream *stream, const vxl_spool *spool, uint64_t offset, uint64_t bytes);
/* Forgets the bytes, and keeps their room. */
void vxl_spool_empty(vxl_spool *spool);
void vxl_spool_free(vxl_spool *spool);
