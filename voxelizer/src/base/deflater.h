/* A stream of an array's elements that is deflated on the context's threads. */
#pragma once

#include "base/deflate_block.h"
#include "base/stream.h"

typedef enum vxl_framing {
    VXL_BARE_DEFLATE,
    VXL_GZIP,       /* one member, as in RFC 1952 */
    VXL_ZLIB_BLOCKS /* each VXL_DEFLATE_BLOCK_BYTES are a stream of their own, as in RFC 1950 */
} vxl_framing;

/* Fill `plain` only through the calls that fill a buffer to its end. Then the blocks, and so the file's
 * bytes, are the same for any number of threads. */
typedef struct vxl_deflater {
    vxl_stream plain;
    vxl_stream *packed;
    vxl_framing framing;
    size_t stride;
    uint64_t *next_length; /* for VXL_ZLIB_BLOCKS, set this to room for each one's packed length */
    struct vxl_deflater_block *blocks;
    uint32_t checksum; /* otherwise, the CRC-32 of the plain bytes */
} vxl_deflater;

/* An element is `stride` bytes long. Follow it with vxl_deflater_close() whatever it returns. */
vxl_status vxl_deflater_open(vxl_stream *packed, vxl_framing framing, size_t stride, vxl_deflater *deflater);
/* Ends the packed data if `status` is VXL_OK. Returns the final status. */
vxl_status vxl_deflater_close(vxl_deflater *deflater, vxl_status status);
