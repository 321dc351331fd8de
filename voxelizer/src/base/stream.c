#include "base/stream.h"

#include "base/list.h"

#include <stdlib.h>

vxl_status vxl_stream_open(vxl_context *context, vxl_output *output, uint64_t offset, vxl_stream *stream) {
    const size_t capacity = vxl_max_size(context->budget.staged, VXL_MOST_CLAIMED);
    *stream = (vxl_stream){context, output, offset, malloc(capacity), .capacity = capacity};
    return stream->buffer ? VXL_OK : VXL_OUT_OF_MEMORY(context);
}

void vxl_stream_flush(vxl_stream *stream) {
    if (stream->status == VXL_OK && stream->drain)
        stream->status = stream->drain(stream);
    else if (stream->status == VXL_OK && stream->output)
        stream->status =
            vxl_output_write(stream->context, stream->output, stream->offset, stream->buffer, stream->used);
    if (stream->status == VXL_OK)
        stream->status = vxl_poll(stream->context);
    stream->offset += stream->used;
    stream->used = 0;
}

vxl_status vxl_stream_close(vxl_stream *stream, vxl_status status) {
    if (status == VXL_OK && stream->used > 0)
        vxl_stream_flush(stream);
    free(stream->buffer);
    stream->buffer = NULL;
    return status == VXL_OK ? stream->status : status;
}

/* Flushes a full buffer, and returns how many of `bytes` fit in it. */
static size_t make_room(vxl_stream *stream, uint64_t bytes) {
    if (stream->used == stream->capacity)
        vxl_stream_flush(stream);
    return vxl_min_size(bytes, stream->capacity - stream->used);
}

void vxl_put(vxl_stream *stream, const void *data, size_t bytes) {
    for (size_t done = 0; done < bytes && stream->status == VXL_OK;) {
        const size_t part = make_room(stream, bytes - done);
        memcpy(stream->buffer + stream->used, (const char *)data + done, part);
        stream->used += part;
        done += part;
    }
}

void vxl_put_repeated(vxl_stream *stream, uint8_t byte, uint64_t count) {
    while (count > 0 && stream->status == VXL_OK) {
        const size_t part = make_room(stream, count);
        memset(stream->buffer + stream->used, byte, part);
        stream->used += part;
        count -= part;
    }
}

void vxl_put_text(vxl_stream *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = vxl_new_text_from(format, arguments);
    va_end(arguments);
    if (text)
        vxl_put(stream, text, strlen(text));
    else if (stream->status == VXL_OK)
        stream->status = VXL_OUT_OF_MEMORY(stream->context);
    free(text);
}

void vxl_stream_amend_bytes(vxl_stream *stream, uint64_t offset, const void *data, size_t bytes) {
    if (offset >= stream->offset && stream->status == VXL_OK) {
        memcpy(stream->buffer + (offset - stream->offset), data, bytes);
        return;
    }
    vxl_stream_flush(stream); /* their end may still be waiting */
    if (stream->status == VXL_OK)
        stream->status = vxl_output_write(stream->context, stream->output, offset, data, bytes);
}
