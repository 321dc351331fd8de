/* A stream that is compressed into one gzip member, on the context's threads. */
#pragma once

#include "base/stream.h"

/* Fill `plain` only through the calls that fill a buffer to its end. Then the blocks, and so the file's
 * bytes, are the same for any number of threads. */
typedef struct vxl_gzip {
    vxl_stream plain;
    vxl_stream *packed;
    struct vxl_gzip_block *blocks;
    uint32_t checksum;
} vxl_gzip;

/* Follow it with vxl_gzip_close() whatever it returns. */
vxl_status vxl_gzip_open(vxl_stream *packed, vxl_gzip *gzip);
/* Ends the member if `status` is VXL_OK. Returns the final status. */
vxl_status vxl_gzip_close(vxl_gzip *gzip, vxl_status status);
