#include "base/file.h"

#include <errno.h>
#include <string.h>

vxl_status vxl_file_error(vxl_context *context, const char *action, const char *path) {
    const vxl_status status = errno == ENOMEM ? VXL_ERROR_MEMORY : VXL_ERROR_FILE;
    return VXL_FAIL(context, status, "cannot %s %s: %s", action, path, vxl_last_error().text);
}

static vxl_status not_regular(vxl_context *context, const char *action, const char *path,
                              vxl_file_kind kind) {
    return VXL_FAIL(context, VXL_ERROR_FILE, "cannot %s %s: it is %s", action, path,
                    kind == VXL_FOLDER ? "a folder" : "not a regular file");
}

vxl_status vxl_file_open(vxl_context *context, const char *path, vxl_file *file, uint64_t *bytes) {
    *file = vxl_open_file(path);
    if (!vxl_file_is_open(*file))
        return vxl_file_error(context, "open", path);
    const vxl_file_info info = vxl_info_of_file(*file);
    *bytes = info.bytes;
    if (info.kind == VXL_REGULAR_FILE)
        return VXL_OK;
    vxl_close_file(file);
    return info.kind == VXL_NO_FILE ? vxl_file_error(context, "read", path)
                                    : not_regular(context, "read", path, info.kind);
}

vxl_status vxl_file_read(vxl_context *context, const char *path, vxl_file file, uint64_t offset, void *data,
                         size_t bytes) {
    if (vxl_read_at(file, offset, data, bytes) == bytes)
        return VXL_OK;
    return errno != 0 ? vxl_file_error(context, "read", path)
                      : VXL_FAIL(context, VXL_ERROR_DATA, "%s is truncated", path);
}

const char *vxl_path_extension(const char *path) {
    const char *dot = strrchr(path + vxl_path_folder_length(path), '.');
    return dot ? dot : "";
}

bool vxl_path_ends_in(const char *path, const char *ending) {
    const size_t length = strlen(path);
    return length >= strlen(ending) && vxl_strcasecmp(path + length - strlen(ending), ending) == 0;
}

vxl_status vxl_output_open(vxl_context *context, const char *path, vxl_output *output) {
    *output = (vxl_output){.path = path};
    if (vxl_whole_file_open(&output->file, path))
        return VXL_OK;
    const vxl_status status = vxl_file_error(context, "write", path);
    const vxl_file_kind kind = vxl_info_of_path(path).kind;
    return kind == VXL_NO_FILE || kind == VXL_REGULAR_FILE ? status
                                                           : not_regular(context, "write", path, kind);
}

vxl_status vxl_output_reserve(vxl_context *context, vxl_output *output, uint64_t bytes) {
    if (output->memory)
        return VXL_RESERVE(context, *output->memory, vxl_max_size(bytes, output->bytes) - output->bytes);
    return vxl_reserve_file(output->file.handle, bytes) ? VXL_OK
                                                        : vxl_file_error(context, "write", output->path);
}

static vxl_status write_to_memory(vxl_context *context, vxl_bytes *memory, size_t offset, const void *data,
                                  size_t bytes) {
    const size_t end = vxl_max_size(offset + bytes, memory->count);
    VXL_TRY(VXL_RESERVE(context, *memory, end - memory->count));
    if (offset > memory->count)
        memset(memory->at + memory->count, 0, offset - memory->count);
    memcpy(memory->at + offset, data, bytes);
    memory->count = end;
    return VXL_OK;
}

vxl_status vxl_output_write(vxl_context *context, vxl_output *output, uint64_t offset, const void *data,
                            size_t bytes) {
    const double start = vxl_seconds();
    if (output->memory)
        VXL_TRY(bytes > 0 ? write_to_memory(context, output->memory, offset, data, bytes) : VXL_OK);
    else if (!vxl_write_at(output->file.handle, offset, data, bytes))
        return vxl_file_error(context, "write", output->path);
    if (output->observe)
        output->observe(output, offset, data, bytes);
    output->seconds += vxl_seconds() - start;
    if (offset + bytes > output->bytes)
        output->bytes = offset + bytes;
    return VXL_OK;
}

vxl_status vxl_output_close(vxl_context *context, vxl_output *output, vxl_status status) {
    const bool is_in_place = vxl_whole_file_close(&output->file, status == VXL_OK);
    return status == VXL_OK && !is_in_place ? vxl_file_error(context, "write", output->path) : status;
}

vxl_status vxl_output_check(vxl_context *context, const char *path) {
    vxl_output trial;
    const vxl_status status = vxl_output_open(context, path, &trial);
    vxl_output_close(context, &trial, VXL_CANCELLED);
    return status;
}
