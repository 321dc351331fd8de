#include "base/input.h"

#include "base/file.h"
#include "base/list.h"
#include "base/mapping.h"
#include "base/parallel.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SLICE_BYTES = 2 << 20, BYTES_BETWEEN_POLLS = 32 * SLICE_BYTES, ENDED_EARLY = -1 };

static vxl_file_version version_from(const struct stat *facts) {
    return (vxl_file_version){facts->st_dev, facts->st_ino, (uint64_t)facts->st_size, facts->st_mtim.tv_sec,
                              facts->st_mtim.tv_nsec};
}

vxl_file_version vxl_version_of(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 ? version_from(&facts) : (vxl_file_version){0};
}

static vxl_file_version present_version(const vxl_input *input) {
    struct stat facts;
    return fstat(input->descriptor, &facts) == 0 ? version_from(&facts) : (vxl_file_version){0};
}

static vxl_status has_changed(vxl_context *context, const char *path) {
    return VXL_FAIL(context, VXL_ERROR_FILE, "%s changed while it was being read; try again once it is saved",
                    path);
}

vxl_status vxl_check_version(vxl_context *context, const char *path, const vxl_file_version *version) {
    const vxl_file_version now = vxl_version_of(path);
    return memcmp(&now, version, sizeof now) == 0 ? VXL_OK : has_changed(context, path);
}

vxl_status vxl_input_check(vxl_context *context, const vxl_input *input) {
    if (input->data)
        return VXL_OK;
    const vxl_file_version now = present_version(input);
    return memcmp(&now, &input->version, sizeof now) == 0 ? VXL_OK : has_changed(context, input->path);
}

vxl_status vxl_input_open(vxl_context *context, const char *path, vxl_input *input) {
    uint64_t bytes = 0;
    *input = (vxl_input){path, -1};
    VXL_TRY(vxl_file_open(context, path, &input->descriptor, &bytes));
    input->version = present_version(input);
    input->bytes = input->version.bytes;
    return VXL_OK;
}

void vxl_input_close(const vxl_input *input) {
    if (input->owns_data)
        vxl_unmap(&(vxl_mapping){(char *)input->data, input->bytes});
    if (!input->data)
        close(input->descriptor);
}

typedef struct file_range {
    int descriptor;
    size_t offset, bytes;
    char *data;
    atomic_int error; /* an errno, or ENDED_EARLY */
} file_range;

static void read_slice(void *argument, size_t slice) {
    file_range *range = argument;
    const size_t end = vxl_min_size(range->bytes, (slice + 1) * SLICE_BYTES);
    for (size_t done = slice * SLICE_BYTES; done < end;) {
        const ssize_t got = TEMP_FAILURE_RETRY(
            pread(range->descriptor, range->data + done, end - done, (off_t)(range->offset + done)));
        if (got <= 0) {
            range->error = got < 0 ? errno : ENDED_EARLY;
            return;
        }
        done += (size_t)got;
    }
}

static vxl_status read_range(vxl_context *context, const vxl_input *input, file_range *range) {
    const size_t slices = (range->bytes + SLICE_BYTES - 1) / SLICE_BYTES;
    if (context)
        vxl_parallel(context, (vxl_progress_range){0}, slices, read_slice, range);
    for (size_t slice = 0; !context && slice < slices; slice++)
        read_slice(range, slice);
    if (range->error == 0)
        return VXL_OK;
    if (range->error == ENDED_EARLY)
        return has_changed(context, input->path);
    errno = range->error;
    return vxl_file_error(context, "read", input->path);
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
        file_range range = {input->descriptor, offset + done, vxl_min_size(bytes - done, BYTES_BETWEEN_POLLS),
                            (char *)data + done};
        VXL_TRY(read_range(context, input, &range));
    }
    return VXL_OK;
}
