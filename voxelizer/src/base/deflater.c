#include "base/deflater.h"

#include "base/checksum.h"
#include "base/list.h"
#include "base/task_queue.h"

#include <stdlib.h>
#include <zlib.h>

enum { BLOCK_BYTES = VXL_DEFLATE_BLOCK_BYTES, BLOCKS_PER_THREAD = 4 };

static const uint8_t last_empty_block[] = {3, 0};

typedef struct vxl_deflater_block {
    size_t bytes;
    uint32_t checksum;
    vxl_deflate_block result;
} block;

static vxl_status deflate_block(void *argument, size_t number, const vxl_pool_thread *thread) {
    (void)thread;
    const vxl_deflater *deflater = argument;
    block *own = &deflater->blocks[number];
    const uint8_t *data = deflater->plain.buffer + number * BLOCK_BYTES;
    own->bytes = vxl_min_size(deflater->plain.used - number * BLOCK_BYTES, BLOCK_BYTES);
    own->checksum = deflater->framing == VXL_ZLIB_BLOCKS ? (uint32_t)adler32_z(1, data, own->bytes)
                                                         : vxl_crc32(0, data, own->bytes);
    vxl_deflate(data, own->bytes, deflater->stride, &own->result);
    return VXL_OK;
}

static void put_zlib_stream(vxl_deflater *deflater, const block *own) {
    vxl_stream *packed = deflater->packed;
    const uint64_t start = vxl_stream_position(packed);
    vxl_put(packed, "\x78\1", 2);
    vxl_put(packed, own->result.packed, own->result.packed_bytes);
    vxl_put(packed, last_empty_block, sizeof last_empty_block);
    vxl_put_number(packed, __builtin_bswap32(own->checksum), sizeof own->checksum);
    *deflater->next_length++ = vxl_stream_position(packed) - start;
}

static vxl_status drain(vxl_stream *plain) {
    vxl_deflater *deflater = (vxl_deflater *)plain;
    const size_t count = (plain->used + BLOCK_BYTES - 1) / BLOCK_BYTES;
    VXL_TRY(vxl_run_tasks(plain->context, deflate_block, deflater, count, plain->context->threads));
    for (const block *own = deflater->blocks; own < deflater->blocks + count; own++) {
        if (deflater->framing == VXL_ZLIB_BLOCKS) {
            put_zlib_stream(deflater, own);
            continue;
        }
        vxl_put(deflater->packed, own->result.packed, own->result.packed_bytes);
        deflater->checksum = (uint32_t)crc32_combine(deflater->checksum, own->checksum, (z_off_t)own->bytes);
    }
    return deflater->packed->status;
}

vxl_status vxl_deflater_open(vxl_stream *packed, vxl_framing framing, size_t stride, vxl_deflater *deflater) {
    static const uint8_t gzip_header[] = {0x1F, 0x8B, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 0xFF};
    vxl_context *context = packed->context;
    const size_t count =
        vxl_min_size(BLOCKS_PER_THREAD * context->threads, context->budget.held / BLOCK_BYTES / 4 + 1);
    *deflater = (vxl_deflater){
        {context, .buffer = malloc(count * BLOCK_BYTES), .capacity = count * BLOCK_BYTES, .drain = drain},
        packed,
        framing,
        stride,
        .blocks = malloc(count * sizeof(block))};
    if (framing == VXL_GZIP)
        vxl_put(packed, gzip_header, sizeof gzip_header);
    return deflater->plain.buffer && deflater->blocks ? VXL_OK : VXL_OUT_OF_MEMORY(context);
}

vxl_status vxl_deflater_close(vxl_deflater *deflater, vxl_status status) {
    status = vxl_stream_close(&deflater->plain, status);
    free(deflater->blocks);
    VXL_TRY(status);
    if (deflater->framing != VXL_ZLIB_BLOCKS)
        vxl_put(deflater->packed, last_empty_block, sizeof last_empty_block);
    if (deflater->framing == VXL_GZIP) {
        vxl_put_number(deflater->packed, deflater->checksum, sizeof(uint32_t));
        vxl_put_number(deflater->packed, deflater->plain.offset, sizeof(uint32_t));
    }
    return deflater->packed->status;
}
