/* RFC 1952. Blocks are deflated alone and end on a byte, so they can simply be joined. */
#include "base/gzip.h"

#include "base/checksum.h"
#include "base/list.h"
#include "base/task_queue.h"

#include <stdlib.h>
#include <zlib.h>

enum { BLOCK_BYTES = 256 << 10, MOST_PACKED = BLOCK_BYTES + BLOCK_BYTES / 8, BLOCKS_PER_THREAD = 4 };
enum { RAW_WINDOW_BITS = -15, MEMORY_LEVEL = 8 };

typedef struct vxl_gzip_block {
    size_t bytes, packed_bytes;
    uint32_t checksum;
    uint8_t packed[MOST_PACKED];
} vxl_gzip_block;

static vxl_status deflate_block(void *argument, size_t number, const vxl_pool_thread *thread) {
    (void)thread;
    const vxl_gzip *gzip = argument;
    vxl_gzip_block *block = &gzip->blocks[number];
    block->bytes = vxl_min_size(gzip->plain.used - number * BLOCK_BYTES, BLOCK_BYTES);
    z_stream state = {.next_in = gzip->plain.buffer + number * BLOCK_BYTES,
                      .avail_in = (uInt)block->bytes,
                      .next_out = block->packed,
                      .avail_out = MOST_PACKED};
    block->checksum = vxl_crc32(0, state.next_in, block->bytes);
    if (deflateInit2(&state, Z_BEST_SPEED, Z_DEFLATED, RAW_WINDOW_BITS, MEMORY_LEVEL, Z_RLE) != Z_OK)
        return VXL_ERROR_MEMORY;
    (void)deflate(&state, Z_SYNC_FLUSH); /* it has room for the worst case */
    block->packed_bytes = state.total_out;
    deflateEnd(&state);
    return VXL_OK;
}

static vxl_status drain(vxl_stream *plain) {
    vxl_gzip *gzip = (vxl_gzip *)plain;
    const size_t count = (plain->used + BLOCK_BYTES - 1) / BLOCK_BYTES;
    VXL_TRY(vxl_run_tasks(plain->context, deflate_block, gzip, count, plain->context->threads));
    for (const vxl_gzip_block *block = gzip->blocks; block < gzip->blocks + count; block++) {
        vxl_put(gzip->packed, block->packed, block->packed_bytes);
        gzip->checksum = (uint32_t)crc32_combine(gzip->checksum, block->checksum, (z_off_t)block->bytes);
    }
    return gzip->packed->status;
}

vxl_status vxl_gzip_open(vxl_stream *packed, vxl_gzip *gzip) {
    static const uint8_t header[] = {0x1F, 0x8B, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 0xFF};
    vxl_context *context = packed->context;
    const size_t count =
        vxl_min_size(BLOCKS_PER_THREAD * context->threads, context->budget.held / BLOCK_BYTES / 4 + 1);
    *gzip = (vxl_gzip){
        {context, .buffer = malloc(count * BLOCK_BYTES), .capacity = count * BLOCK_BYTES, .drain = drain},
        packed,
        malloc(count * sizeof(vxl_gzip_block))};
    vxl_put(packed, header, sizeof header);
    return gzip->plain.buffer && gzip->blocks ? VXL_OK : VXL_OUT_OF_MEMORY(context);
}

vxl_status vxl_gzip_close(vxl_gzip *gzip, vxl_status status) {
    static const uint8_t last_empty_block[] = {3, 0};
    status = vxl_stream_close(&gzip->plain, status);
    free(gzip->blocks);
    VXL_TRY(status);
    vxl_put(gzip->packed, last_empty_block, sizeof last_empty_block);
    vxl_put_number(gzip->packed, gzip->checksum, sizeof(uint32_t));
    vxl_put_number(gzip->packed, gzip->plain.offset, sizeof(uint32_t));
    return gzip->packed->status;
}
