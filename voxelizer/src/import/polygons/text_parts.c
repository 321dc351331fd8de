#include "import/polygons/text_parts.h"

#include "base/task_queue.h"

static vxl_status find_length(const vxl_import *import, vxl_parted_text *text) {
    if (vxl_is_utf16(import->head)) {
        VXL_TRY(vxl_load_input(import->context, &import->file, &text->decoded));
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
    free(text->parts.at);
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

/* Reads a range into a free buffer, which the caller must release even if this fails. Sets no message. */
static vxl_status borrow(vxl_parted_text *text, size_t offset, size_t bytes, vxl_text_buffer **buffer,
                         const char **letters) {
    size_t number = 0;
    while (atomic_exchange(&text->buffers[number].is_in_use, true))
        number = (number + 1) % VXL_COUNT_OF(text->buffers);
    *buffer = &text->buffers[number];
    const size_t copied = vxl_min_size(bytes + VXL_MAPPING_SLACK, text->bytes - offset);
    VXL_TRY(VXL_RESERVE(NULL, (*buffer)->letters, copied + VXL_MAPPING_SLACK + VXL_READ_ALIGNMENT));
    char *copy = vxl_place_to_read((*buffer)->letters.at, offset);
    memset(copy + copied, 0, VXL_MAPPING_SLACK);
    *letters = copy;
    return copy_text(NULL, text, offset, copied, copy);
}

static vxl_status explain(const vxl_parted_text *text, vxl_status status) {
    if (status == VXL_ERROR_MEMORY)
        return VXL_OUT_OF_MEMORY(text->import->context);
    return status == VXL_OK
               ? VXL_OK
               : VXL_FAIL(text->import->context, status, "the system failed to read a part of it");
}

static vxl_status find_part_end(vxl_parted_text *text, size_t offset, bool (*starts_part)(const char *at),
                                size_t *end) {
    enum { PART_BYTES = 1 << 19, USUAL_REACH = 1024 };
    *end = text->bytes;
    if (text->bytes - offset <= PART_BYTES)
        return VXL_OK;
    offset += PART_BYTES;
    for (size_t reach = USUAL_REACH;; reach *= 2) {
        vxl_text_buffer *buffer = NULL;
        const char *begin = NULL;
        const size_t bytes = vxl_min_size(reach, text->bytes - offset);
        VXL_TRY(explain(text, borrow(text, offset, bytes, &buffer, &begin)));
        const char *at = begin;
        while (at < begin + bytes && !starts_part(at = vxl_skip_space(vxl_line_end(at))))
            at += *at == '\0';
        *end = offset + vxl_min_size((size_t)(at - begin), bytes);
        buffer->is_in_use = false;
        if (*end < offset + bytes || *end == text->bytes)
            return VXL_OK;
    }
}

vxl_status vxl_parted_text_open(const vxl_import *import, bool (*starts_part)(const char *at),
                                vxl_parted_text *text) {
    text->import = import;
    VXL_TRY(find_length(import, text));
    for (size_t at = 0, next = 0; at < text->bytes; at = next) {
        VXL_TRY(find_part_end(text, at, starts_part, &next));
        VXL_TRY(VXL_PUSH(import->context, text->parts, (vxl_text_range){at, next - at}));
    }
    return VXL_OK;
}

typedef struct part_reader {
    vxl_parted_text *text;
    vxl_text_part_fn take;
    void *user;
} part_reader;

static void read_part(void *argument, size_t index) {
    const part_reader *reader = argument;
    vxl_text_range *part = &reader->text->parts.at[index];
    vxl_text_buffer *buffer = NULL;
    const char *letters = NULL;
    part->status = borrow(reader->text, part->offset, part->bytes, &buffer, &letters);
    if (part->status == VXL_OK)
        reader->take(reader->user, index, letters);
    buffer->is_in_use = false;
}

vxl_status vxl_read_parts(vxl_parted_text *text, double from, double to, vxl_text_part_fn take, void *user) {
    VXL_TRY(vxl_parallel(text->import->context, (vxl_progress_range){VXL_STAGE_LOAD, from, to},
                         text->parts.count, read_part, &(part_reader){text, take, user}));
    for (size_t i = 0; i < text->parts.count; i++)
        VXL_TRY(explain(text, text->parts.at[i].status));
    return VXL_OK;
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

vxl_status vxl_fail_in_text(const vxl_parted_text *text, vxl_text_problem problem) {
    vxl_mapping copy;
    VXL_TRY(vxl_copy_text_up_to(text, problem.offset, &copy));
    vxl_fail_at(text->import->context, &copy, copy.data + problem.offset, problem.cause);
    vxl_unmap(&copy);
    return VXL_ERROR_DATA;
}
