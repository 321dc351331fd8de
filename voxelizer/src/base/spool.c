#include "base/spool.h"

#include <stdlib.h>
#include <string.h>

enum { LARGE_BYTES = 1 << 20 };

vxl_status vxl_spool_extend(vxl_spool *spool, size_t bytes, void **room) {
    vxl_context *context = spool->context;
    vxl_file *file = &spool->spilled.file.handle;
    const size_t most = vxl_file_is_open(*file) ? context->budget.staged : context->budget.held / 2;
    const bool may_spill = spool->beside && !spool->beside->memory;
    if (may_spill && spool->tail.count > most) {
        if (!vxl_file_is_open(*file))
            *file = vxl_open_scratch_file(spool->beside->file.target);
        VXL_TRY(!vxl_file_is_open(*file) ? vxl_file_error(context, "write", spool->beside->path)
                                         : vxl_output_write(context, &spool->spilled, spool->spilled.bytes,
                                                            spool->tail.at, spool->tail.count));
        spool->tail.count = 0;
    }
    /* A tail that keeps moving as it grows would get small pages, whose faults take longer than filling them.
     */
    const size_t count = spool->tail.count;
    const bool is_large =
        may_spill && bytes > spool->tail.capacity - count && count + bytes > LARGE_BYTES && count < most;
    VXL_TRY(VXL_RESERVE(context, spool->tail, is_large ? bytes + most - count : bytes));
    *room = spool->tail.at + spool->tail.count;
    spool->tail.count += bytes;
    return VXL_OK;
}

vxl_status vxl_spool_append(vxl_spool *spool, const void *data, size_t bytes) {
    if (bytes == 0)
        return VXL_OK;
    void *room = NULL;
    VXL_TRY(vxl_spool_extend(spool, bytes, &room));
    memcpy(room, data, bytes);
    return VXL_OK;
}

vxl_status vxl_spool_read(const vxl_spool *spool, uint64_t offset, void *data, size_t bytes) {
    const uint64_t filed = spool->spilled.bytes;
    const size_t from_file = offset < filed ? vxl_min_size(bytes, filed - offset) : 0;
    VXL_TRY(vxl_file_read(spool->context, spool->spilled.path, spool->spilled.file.handle, offset, data,
                          from_file));
    if (from_file < bytes)
        memcpy((char *)data + from_file, spool->tail.at + (offset + from_file - filed), bytes - from_file);
    return VXL_OK;
}

vxl_status vxl_spool_view(const vxl_spool *spool, uint64_t offset, size_t bytes, vxl_bytes *buffer,
                          const void **data) {
    if (offset >= spool->spilled.bytes) {
        *data = spool->tail.at + (offset - spool->spilled.bytes);
        return VXL_OK;
    }
    VXL_TRY(VXL_RESERVE(spool->context, *buffer, bytes));
    *data = buffer->at;
    return vxl_spool_read(spool, offset, buffer->at, bytes);
}

vxl_status vxl_put_spooled(vxl_stream *stream, const vxl_spool *spool, uint64_t offset, uint64_t bytes) {
    for (const uint64_t end = offset + bytes; offset < end && stream->status == VXL_OK;) {
        if (stream->used == stream->capacity)
            vxl_stream_flush(stream);
        const size_t part = vxl_min_size(end - offset, stream->capacity - stream->used);
        VXL_TRY(vxl_spool_read(spool, offset, stream->buffer + stream->used, part));
        stream->used += part;
        offset += part;
    }
    return stream->status;
}

void vxl_spool_empty(vxl_spool *spool) {
    spool->spilled.bytes = spool->tail.count = 0;
}

void vxl_spool_free(vxl_spool *spool) {
    vxl_close_file(&spool->spilled.file.handle);
    free(spool->tail.at);
}
