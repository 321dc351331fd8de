/* Buffered, sequential writing. After a failure all further bytes are dropped, so a writer need check
 * `status` only now and then. */
#pragma once

#include "base/file.h"

#include <assert.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are read and written as they lie in memory");

enum { VXL_MOST_CLAIMED = 8192 };

typedef struct vxl_stream vxl_stream;
struct vxl_stream {
    vxl_context *context;
    vxl_output *output; /* NULL to count the bytes only */
    uint64_t offset;    /* of the buffer's first byte */
    uint8_t *buffer;
    size_t used, capacity;
    vxl_status status;
    vxl_status (*drain)(vxl_stream *stream); /* optional: takes the buffer, which is then not written */
};

/* Follow it with vxl_stream_close() whatever it returns. */
vxl_status vxl_stream_open(vxl_context *context, vxl_output *output, uint64_t offset, vxl_stream *stream);
/* Flushes if `status` is VXL_OK. Returns the final status. */
vxl_status vxl_stream_close(vxl_stream *stream, vxl_status status);
void vxl_stream_flush(vxl_stream *stream);

/* These append bytes. Unlike a claim, they fill the buffer to its end before they flush it. */
void vxl_put(vxl_stream *stream, const void *data, size_t bytes);
void vxl_put_repeated(vxl_stream *stream, uint8_t byte, uint64_t count);
void vxl_put_text(vxl_stream *stream, const char *format, ...) VXL_PRINTF(2, 3);
/* Overwrites bytes that were put earlier. */
void vxl_stream_amend_bytes(vxl_stream *stream, uint64_t offset, const void *data, size_t bytes);

static inline void vxl_stream_amend(vxl_stream *stream, uint64_t offset, uint32_t word) {
    vxl_stream_amend_bytes(stream, offset, &word, sizeof word);
}

/* Appends `bytes` bytes, and returns their address for the caller to fill. */
static inline uint8_t *vxl_stream_claim(vxl_stream *stream, size_t bytes) {
    assert(bytes <= VXL_MOST_CLAIMED);
    if (bytes > stream->capacity - stream->used)
        vxl_stream_flush(stream);
    stream->used += bytes;
    return stream->buffer + stream->used - bytes;
}

/* Shortens the last claim so that it ends at `end`. */
static inline void vxl_stream_end_claim(vxl_stream *stream, const uint8_t *end) {
    stream->used = (size_t)(end - stream->buffer);
}

static inline uint64_t vxl_stream_position(const vxl_stream *stream) {
    return stream->offset + stream->used;
}

/* Puts the low `bytes` bytes of a number, little-endian. */
static inline void vxl_put_number(vxl_stream *stream, uint64_t number, size_t bytes) {
    memcpy(vxl_stream_claim(stream, bytes), &number, bytes);
}

/* Puts the text's length as 32 bits, then the text without a terminator. */
static inline void vxl_put_string(vxl_stream *stream, const char *text) {
    vxl_put_number(stream, strlen(text), sizeof(uint32_t));
    vxl_put(stream, text, strlen(text));
}
