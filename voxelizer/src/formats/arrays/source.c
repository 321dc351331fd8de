#include "formats/arrays/source.h"

#include "base/arrays.h"
#include "formats/formats.h"

#include <inttypes.h>
#include <zlib.h>

/* For gzip, the buffer has a second piece for the packed bytes. */
enum { PIECE_BYTES = 128 << 10, GZIP_OR_ZLIB_WINDOW = 32 + 15, MOST_DEFLATE_RATIO = 1032 };

static vxl_status read_input(vxl_source *source, uint8_t *piece, size_t *bytes) {
    const size_t offset = source->start + source->input_read;
    *bytes = vxl_min_size(source->input->bytes - offset, PIECE_BYTES);
    source->input_read += *bytes;
    return vxl_input_read(source->context, source->input, offset, piece, *bytes);
}

static vxl_status start_gzip(vxl_source *source) {
    VXL_TRY(VXL_ALLOCATE(source->context, source->gzip, 1));
    return inflateInit2(source->gzip, GZIP_OR_ZLIB_WINDOW) == Z_OK ? VXL_OK
                                                                   : VXL_OUT_OF_MEMORY(source->context);
}

/* A further gzip member may follow the first. Any other bytes after one are left unread. */
static vxl_status inflate_piece(vxl_source *source) {
    VXL_TRY(source->gzip ? VXL_OK : start_gzip(source));
    z_stream *gzip = source->gzip;
    gzip->next_out = source->buffer;
    gzip->avail_out = PIECE_BYTES;
    while (gzip->avail_out == PIECE_BYTES) {
        if (gzip->avail_in == 0) {
            size_t bytes = 0;
            VXL_TRY(read_input(source, gzip->next_in = source->buffer + PIECE_BYTES, &bytes));
            VXL_TRY(vxl_poll(source->context));
            gzip->avail_in = (uInt)bytes;
        }
        if (source->gzip_has_ended && (gzip->avail_in == 0 || *gzip->next_in != 0x1F))
            break;
        if (source->gzip_has_ended)
            inflateReset(gzip);
        const int result = inflate(gzip, Z_NO_FLUSH);
        source->gzip_has_ended = result == Z_STREAM_END;
        if (result == Z_MEM_ERROR)
            return VXL_OUT_OF_MEMORY(source->context);
        if (result != Z_OK && result != Z_STREAM_END)
            return VXL_FAIL(source->context, VXL_ERROR_DATA, "its gzip data is %s",
                            result == Z_BUF_ERROR ? "truncated" : "damaged");
    }
    source->end = PIECE_BYTES - gzip->avail_out;
    return VXL_OK;
}

/* Leaves the buffer empty only at the end. */
static vxl_status refill(vxl_source *source) {
    source->next = source->end = 0;
    if (!source->buffer && !(source->buffer = malloc((size_t)PIECE_BYTES * (source->is_gzip ? 2 : 1))))
        return VXL_OUT_OF_MEMORY(source->context);
    VXL_TRY(vxl_poll(source->context));
    if (!source->archive)
        return source->is_gzip ? inflate_piece(source) : read_input(source, source->buffer, &source->end);
    if (!source->open.file)
        VXL_TRY(vxl_member_open(source->context, source->archive, source->member, &source->open));
    return vxl_member_read(source->context, &source->open, source->buffer, PIECE_BYTES, &source->end);
}

vxl_status vxl_source_read(vxl_source *source, void *data, uint64_t bytes) {
    for (uint64_t done = 0; done < bytes;) {
        if (source->next == source->end)
            VXL_TRY(refill(source));
        if (source->end == 0)
            return VXL_FAIL(source->context, VXL_ERROR_DATA, "it is truncated");
        const size_t part = vxl_min_size(bytes - done, source->end - source->next);
        if (data)
            memcpy((uint8_t *)data + done, source->buffer + source->next, part);
        source->next += part;
        source->position += part;
        done += part;
    }
    return VXL_OK;
}

vxl_status vxl_source_require(const vxl_source *source, uint64_t bytes) {
    const uint64_t stored = source->archive ? vxl_archive_bytes(source->archive, source->member)
                                            : source->input->bytes - source->start;
    if (source->is_gzip && bytes / MOST_DEFLATE_RATIO > stored)
        return VXL_FAIL(source->context, VXL_ERROR_DATA,
                        "it is truncated: %" PRIu64 " bytes of gzip cannot hold %" PRIu64, stored, bytes);
    if (!source->is_gzip && bytes > stored - source->position)
        return VXL_FAIL(source->context, VXL_ERROR_DATA,
                        "it is truncated, with %" PRIu64 " of %" PRIu64 " bytes of data",
                        stored - source->position, bytes);
    return VXL_OK;
}

vxl_status vxl_source_seek(vxl_source *source, uint64_t position) {
    if (position < source->position) {
        vxl_source_close(source);
        source->position = source->next = source->end = source->input_read = 0;
        source->gzip_has_ended = false;
    }
    return vxl_source_read(source, NULL, position - source->position);
}

vxl_status vxl_source_finish(vxl_source *source) {
    if (source->archive || source->is_gzip) {
        VXL_TRY(source->next == source->end ? refill(source) : VXL_OK);
        if (source->next < source->end)
            return VXL_FAIL(source->context, VXL_ERROR_DATA, "it has more data than its header calls for");
    }
    if (source->archive)
        return VXL_OK;
    const uint64_t used = source->gzip ? source->input_read - source->gzip->avail_in : source->position;
    vxl_warn_of_tail(source->context, source->input->path, source->input->bytes - source->start - used);
    return vxl_input_check(source->context, source->input);
}

void vxl_source_close(vxl_source *source) {
    if (source->gzip)
        inflateEnd(source->gzip);
    vxl_member_close(&source->open);
    VXL_FREE_ALL(source->gzip, source->buffer);
    source->gzip = NULL;
    source->buffer = NULL;
}
