#include "import/polygons/text_parts.h"

#include <stdlib.h>

vxl_status vxl_parted_text_open(const vxl_import *import, vxl_parted_text *text) {
    text->import = import;
    if (vxl_is_utf16(import->head)) {
        VXL_TRY(vxl_map_input(import->context, &import->file, &text->decoded));
        VXL_TRY(vxl_decode_text(import->context, &text->decoded));
        text->bytes = (size_t)(vxl_clear_padding(&text->decoded) - text->decoded.data);
        return VXL_OK;
    }
    char tail[VXL_MAX_PADDING + 1];
    const size_t bytes = vxl_min_size(import->file.bytes, sizeof tail);
    VXL_TRY(vxl_input_read(import->context, &import->file, import->file.bytes - bytes, tail, bytes));
    text->bytes = import->file.bytes - vxl_padding_length(tail, bytes);
    return VXL_OK;
}

void vxl_parted_text_close(vxl_parted_text *text) {
    vxl_unmap(&text->decoded);
    for (size_t i = 0; i < VXL_COUNT_OF(text->buffers); i++)
        free(text->buffers[i].letters.at);
    *text = (vxl_parted_text){0};
}

static vxl_status copy_text(vxl_context *context, const vxl_parted_text *text, size_t offset, size_t bytes,
                            char *copy) {
    if (!text->decoded.data)
        return vxl_input_read(context, &text->import->file, offset, copy, bytes);
    memcpy(copy, text->decoded.data + offset, bytes);
    return VXL_OK;
}

vxl_status vxl_borrow_text(vxl_parted_text *text, size_t offset, size_t bytes, vxl_text_part *part) {
    size_t number = 0;
    while (atomic_exchange(&text->buffers[number].is_lent, true))
        number = (number + 1) % (VXL_COUNT_OF(text->buffers));
    vxl_text_buffer *buffer = part->buffer = &text->buffers[number];
    const size_t copied = vxl_min_size(bytes + VXL_MAPPING_SLACK, text->bytes - offset);
    vxl_status status = VXL_RESERVE(NULL, buffer->letters, copied + VXL_MAPPING_SLACK + VXL_READ_ALIGNMENT);
    char *copy = status == VXL_OK ? vxl_place_to_read(buffer->letters.at, offset) : NULL;
    if (status == VXL_OK)
        status = copy_text(NULL, text, offset, copied, copy);
    if (status != VXL_OK) {
        vxl_give_back_text(part);
        return status;
    }
    memset(copy + copied, 0, VXL_MAPPING_SLACK);
    part->begin = copy;
    part->end = part->begin + bytes;
    return VXL_OK;
}

void vxl_give_back_text(const vxl_text_part *part) {
    part->buffer->is_lent = false;
}

vxl_status vxl_borrow_failure(const vxl_parted_text *text, vxl_status status) {
    vxl_context *context = text->import->context;
    if (status == VXL_OK)
        return VXL_OK;
    return status == VXL_ERROR_MEMORY ? VXL_OUT_OF_MEMORY(context)
                                      : VXL_FAIL(context, status, "the system failed to read a part of it");
}

vxl_status vxl_find_chunk_end(vxl_parted_text *text, size_t offset, bool (*starts_chunk)(const char *at),
                              size_t *end) {
    enum { CHUNK_BYTES = 1 << 19, USUAL_REACH = 1024 };
    *end = text->bytes;
    if (text->bytes - offset <= CHUNK_BYTES)
        return VXL_OK;
    offset += CHUNK_BYTES;
    for (size_t reach = USUAL_REACH;; reach *= 2) {
        vxl_text_part part;
        const size_t bytes = vxl_min_size(reach, text->bytes - offset);
        VXL_TRY(vxl_borrow_failure(text, vxl_borrow_text(text, offset, bytes, &part)));
        const char *at = part.begin;
        while (at < part.end && !starts_chunk(at = vxl_skip_space(vxl_line_end(at))))
            at += *at == '\0';
        *end = offset + vxl_min_size((size_t)(at - part.begin), bytes);
        vxl_give_back_text(&part);
        if (*end < offset + bytes || *end == text->bytes)
            return VXL_OK;
    }
}

vxl_status vxl_copy_text_up_to(const vxl_parted_text *text, size_t offset, vxl_mapping *copy) {
    enum { WORD_BYTES = 256 };
    vxl_context *context = text->import->context;
    VXL_TRY(vxl_map_zeros(context, vxl_min_size(offset + WORD_BYTES, text->bytes), copy));
    const vxl_status status = copy_text(context, text, 0, copy->bytes, copy->data);
    if (status != VXL_OK)
        vxl_unmap(copy);
    return status;
}

vxl_status vxl_describe_place(const vxl_parted_text *text, size_t offset, const char *cause) {
    vxl_mapping copy;
    VXL_TRY(vxl_copy_text_up_to(text, offset, &copy));
    vxl_fail_at(text->import->context, &copy, copy.data + offset, cause);
    vxl_unmap(&copy);
    return VXL_OK;
}
