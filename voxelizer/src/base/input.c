#include "base/input.h"

#include "base/file.h"
#include "base/task_queue.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

enum { SLICE_BYTES = 2 << 20, BYTES_BETWEEN_POLLS = 32 * SLICE_BYTES, ENDED_EARLY = -1 };

static vxl_status has_changed(vxl_context *context, const char *path) {
    return VXL_FAIL(context, VXL_ERROR_FILE, "%s changed while it was being read; try again once it is saved",
                    path);
}

static bool is_unchanged(const vxl_file_info *then, vxl_file_info now) {
    return vxl_is_same_id(then->id, now.id) && then->bytes == now.bytes &&
           vxl_is_same_time(then->modified, now.modified);
}

vxl_status vxl_check_version(vxl_context *context, const char *path, const vxl_file_info *version) {
    return is_unchanged(version, vxl_info_of_path(path)) ? VXL_OK : has_changed(context, path);
}

vxl_status vxl_input_check(vxl_context *context, const vxl_input *input) {
    return input->data || is_unchanged(&input->version, vxl_info_of_file(input->file))
               ? VXL_OK
               : has_changed(context, input->path);
}

vxl_status vxl_input_open(vxl_context *context, const char *path, vxl_input *input) {
    uint64_t bytes = 0;
    *input = (vxl_input){path};
    VXL_TRY(vxl_file_open(context, path, &input->file, &bytes));
    input->version = vxl_info_of_file(input->file);
    input->bytes = input->version.bytes;
    return VXL_OK;
}

void vxl_input_close(const vxl_input *input) {
    if (input->owns_data)
        vxl_unmap(&(vxl_mapping){(char *)input->data, input->bytes});
    vxl_file file = input->file;
    vxl_close_file(&file);
}

typedef struct file_range {
    vxl_file file;
    size_t offset, bytes;
    char *data;
    atomic_int error; /* an errno, or ENDED_EARLY */
} file_range;

static void read_slice(void *argument, size_t slice) {
    file_range *range = argument;
    const size_t start = slice * SLICE_BYTES;
    const size_t bytes = vxl_min_size(range->bytes - start, SLICE_BYTES);
    if (vxl_read_at(range->file, range->offset + start, range->data + start, bytes) < bytes)
        range->error = errno != 0 ? errno : ENDED_EARLY;
}

vxl_status vxl_input_read(vxl_context *context, const vxl_input *input, size_t offset, void *data,
                          size_t bytes) {
    if (input->data) {
        memcpy(data, input->data + offset, bytes);
        return VXL_OK;
    }
    for (size_t done = 0; done < bytes; done += BYTES_BETWEEN_POLLS) {
        if (context && done > 0)
            VXL_TRY(vxl_poll(context));
        file_range range = {input->file, offset + done, vxl_min_size(bytes - done, BYTES_BETWEEN_POLLS),
                            (char *)data + done};
        vxl_parallel(context, (vxl_progress_range){0}, (range.bytes - 1) / SLICE_BYTES + 1, read_slice,
                     &range);
        if (range.error == ENDED_EARLY)
            return has_changed(context, input->path);
        if (range.error != 0) {
            errno = range.error;
            return vxl_file_error(context, "read", input->path);
        }
    }
    return VXL_OK;
}

vxl_status vxl_load_input(vxl_context *context, const vxl_input *input, vxl_mapping *mapping) {
    VXL_TRY(vxl_map_zeros(context, input->bytes, mapping));
    vxl_status status = vxl_input_read(context, input, 0, mapping->data, input->bytes);
    if (status == VXL_OK)
        status = vxl_input_check(context, input);
    if (status != VXL_OK)
        vxl_unmap(mapping);
    return status;
}

vxl_status vxl_load_file(vxl_context *context, const char *path, vxl_mapping *mapping) {
    *mapping = (vxl_mapping){0};
    vxl_input input;
    VXL_TRY(vxl_input_open(context, path, &input));
    const vxl_status status = vxl_load_input(context, &input, mapping);
    vxl_input_close(&input);
    return status;
}
