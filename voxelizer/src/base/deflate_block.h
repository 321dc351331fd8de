/* Deflate (RFC 1951) for arrays, in which an element is mostly like the one before. It looks for repeats only
 * at that one distance, which makes it several times as fast as zlib's fastest level. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { VXL_DEFLATE_BLOCK_BYTES = 256 << 10, VXL_MOST_DEFLATE_STRIDE = 16 };

typedef struct vxl_deflate_block {
    size_t packed_bytes;
    uint8_t packed[2 * VXL_DEFLATE_BLOCK_BYTES];
    uint32_t edges[VXL_DEFLATE_BLOCK_BYTES / 2 + 4]; /* where each repeat starts and ends */
} vxl_deflate_block;

/* Packs at least one byte, of elements that are `stride` bytes long. The result ends on a whole byte and is
 * not marked as the last, so results can be joined. */
void vxl_deflate(const uint8_t *data, size_t bytes, size_t stride, vxl_deflate_block *block);
