#include "base/file.h"

#include "base/fork_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

vxl_status vxl_file_error(vxl_context *context, const char *action, const char *path) {
    char text[128];
    const int number = errno;
    vxl_lock_forking();
    const char *cause = strerror_r(number, text, sizeof text);
    vxl_unlock_forking();
    return VXL_FAIL(context, number == ENOMEM ? VXL_ERROR_MEMORY : VXL_ERROR_FILE, "cannot %s %s: %s", action,
                    path, cause);
}

static vxl_status not_regular(vxl_context *context, const char *action, const char *path, mode_t mode) {
    return VXL_FAIL(context, VXL_ERROR_FILE, "cannot %s %s: it is %s", action, path,
                    S_ISDIR(mode) ? "a folder" : "not a regular file");
}

vxl_status vxl_file_open(vxl_context *context, const char *path, int *descriptor, uint64_t *bytes) {
    const int opened = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (opened < 0)
        return vxl_file_error(context, "open", path);
    struct stat facts;
    vxl_status status = VXL_OK;
    if (fstat(opened, &facts) != 0) {
        status = vxl_file_error(context, "read", path);
    } else if (!S_ISREG(facts.st_mode)) {
        status = not_regular(context, "read", path, facts.st_mode);
    } else {
        *descriptor = opened;
        *bytes = (uint64_t)facts.st_size;
        return VXL_OK;
    }
    close(opened);
    return status;
}

vxl_status vxl_file_read(vxl_context *context, const char *path, int descriptor, uint64_t offset, void *data,
                         size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        const ssize_t got =
            TEMP_FAILURE_RETRY(pread(descriptor, (char *)data + done, bytes - done, (off_t)(offset + done)));
        if (got < 0)
            return vxl_file_error(context, "read", path);
        if (got == 0)
            return VXL_FAIL(context, VXL_ERROR_DATA, "%s is truncated", path);
        done += (size_t)got;
    }
    return VXL_OK;
}

size_t vxl_path_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

const char *vxl_path_extension(const char *path) {
    const char *dot = strrchr(path + vxl_path_folder_length(path), '.');
    return dot ? dot : "";
}

bool vxl_path_ends_in(const char *path, const char *ending) {
    const size_t length = strlen(path);
    return length >= strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0;
}

vxl_status vxl_output_open(vxl_context *context, const char *path, vxl_output *output) {
    *output = (vxl_output){.path = path, .file.descriptor = -1};
    struct stat earlier;
    const bool replacing = stat(path, &earlier) == 0;
    if (!replacing && errno != ENOENT)
        return vxl_file_error(context, "write", path);
    if (replacing && !S_ISREG(earlier.st_mode))
        return not_regular(context, "write", path, earlier.st_mode);
    if (replacing && access(path, W_OK) != 0)
        return vxl_file_error(context, "write", path);
    if (!vxl_whole_file_open(&output->file, path, replacing ? &earlier : NULL))
        return vxl_file_error(context, "write", path);
    return VXL_OK;
}

vxl_status vxl_scratch_open(vxl_context *context, const vxl_output *beside, int *descriptor) {
    *descriptor = vxl_open_scratch_file(beside->file.target);
    return *descriptor < 0 ? vxl_file_error(context, "write", beside->path) : VXL_OK;
}

vxl_status vxl_output_reserve(vxl_context *context, vxl_output *output, uint64_t bytes) {
    /* Any other failure means that this file system cannot reserve. */
    if (fallocate(output->file.descriptor, 0, 0, (off_t)bytes) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        return vxl_file_error(context, "write", output->path);
    return VXL_OK;
}

vxl_status vxl_output_write(vxl_context *context, vxl_output *output, uint64_t offset, const void *data,
                            size_t bytes) {
    const double start = vxl_seconds();
    if (!vxl_whole_file_write(&output->file, offset, data, bytes))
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
