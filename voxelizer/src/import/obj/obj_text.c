#include "import/obj/obj_text.h"

#include <stdlib.h>

vxl_status vxl_obj_text_open(const vxl_import *import, vxl_obj_text *text) {
    text->import = import;
    if (vxl_is_utf16(import->head)) {
        VXL_TRY(vxl_map_input(import->context, &import->file, &text->decoded));
        VXL_TRY(vxl_decode_text(import->context, &text->decoded));
        text->bytes = (size_t)(vxl_text_end(&text->decoded) - text->decoded.data);
        return VXL_OK;
    }
    char last = 0;
    VXL_TRY(vxl_input_read(import->context, &import->file, import->file.bytes - 1, &last, 1));
    text->bytes = import->file.bytes - (last == '\0'); /* as vxl_text_end() has it */
    return VXL_OK;
}

void vxl_obj_text_close(vxl_obj_text *text) {
    vxl_unmap(&text->decoded);
    for (size_t i = 0; i < sizeof text->buffers / sizeof *text->buffers; i++)
        free(text->buffers[i].letters.at);
    *text = (vxl_obj_text){0};
}

static vxl_status copy_text(vxl_context *context, const vxl_obj_text *text, size_t offset, size_t bytes,
                            char *copy) {
    if (!text->decoded.data)
        return vxl_input_read(context, &text->import->file, offset, copy, bytes);
    memcpy(copy, text->decoded.data + offset, bytes);
    return VXL_OK;
}

vxl_status vxl_obj_borrow(vxl_obj_text *text, size_t offset, size_t bytes, vxl_obj_part *part) {
    size_t number = 0;
    while (atomic_exchange(&text->buffers[number].is_lent, true))
        number = (number + 1) % (sizeof text->buffers / sizeof *text->buffers);
    vxl_obj_buffer *buffer = part->buffer = &text->buffers[number];
    const size_t copied = vxl_min_size(bytes + VXL_MAPPING_SLACK, text->bytes - offset);
    vxl_status status = VXL_RESERVE(NULL, buffer->letters, copied + VXL_MAPPING_SLACK + VXL_READ_ALIGNMENT);
    char *copy = status == VXL_OK ? vxl_place_to_read(buffer->letters.at, offset) : NULL;
    if (status == VXL_OK)
        status = copy_text(NULL, text, offset, copied, copy);
    if (status != VXL_OK) {
        vxl_obj_give_back(part);
        return status;
    }
    memset(copy + copied, 0, VXL_MAPPING_SLACK);
    part->begin = copy;
    part->end = part->begin + bytes;
    return VXL_OK;
}

void vxl_obj_give_back(const vxl_obj_part *part) {
    part->buffer->is_lent = false;
}

vxl_status vxl_obj_text_failure(const vxl_obj_text *text, vxl_status status) {
    vxl_context *context = text->import->context;
    if (status == VXL_OK)
        return VXL_OK;
    return status == VXL_ERROR_MEMORY ? VXL_OUT_OF_MEMORY(context)
                                      : VXL_FAIL(context, status, "the system failed to read a part of it");
}

vxl_status vxl_obj_next_statement(vxl_obj_text *text, size_t offset, size_t *next) {
    enum { USUAL_REACH = 1024 };
    for (size_t reach = USUAL_REACH;; reach *= 2) {
        vxl_obj_part part;
        const size_t bytes = vxl_min_size(reach, text->bytes - offset);
        VXL_TRY(vxl_obj_text_failure(text, vxl_obj_borrow(text, offset, bytes, &part)));
        const char *at = part.begin;
        while (at < part.end && !vxl_is_letter(*(at = vxl_skip_space(vxl_line_end(at)))))
            at += *at == '\0';
        *next = offset + vxl_min_size((size_t)(at - part.begin), bytes);
        vxl_obj_give_back(&part);
        if (*next < offset + bytes || *next == text->bytes)
            return VXL_OK;
    }
}

vxl_status vxl_obj_copy_up_to(const vxl_obj_text *text, size_t offset, vxl_mapping *copy) {
    enum { WORD_BYTES = 256 };
    vxl_context *context = text->import->context;
    VXL_TRY(vxl_map_zeros(context, vxl_min_size(offset + WORD_BYTES, text->bytes), copy));
    const vxl_status status = copy_text(context, text, 0, copy->bytes, copy->data);
    if (status != VXL_OK)
        vxl_unmap(copy);
    return status;
}
