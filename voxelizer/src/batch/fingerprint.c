#include "batch/fingerprint.h"

#include "base/checksum.h"
#include "base/list.h"
#include "base/task_queue.h"

#include <errno.h>
#include <stdlib.h>
#include <zlib.h>

enum { MOST_SPANS = 16, LEAST_SPAN_BYTES = 4 << 20, BLOCK_BYTES = 256 << 10 };

vxl_status vxl_fingerprint_input(vxl_context *context, vxl_finder *finder, const char *path,
                                 vxl_fingerprint *fingerprint) {
    const vxl_file_info file = vxl_info_of_path(path);
    if (file.kind != VXL_NO_FILE) {
        const int64_t time[2] = {file.modified.tv_sec, file.modified.tv_nsec};
        *fingerprint =
            (vxl_fingerprint){(int64_t)file.bytes, VXL_ROLE_INPUT, vxl_crc32(0, time, sizeof time)};
        return VXL_OK;
    }
    char other[VXL_PATH_BYTES];
    VXL_TRY(vxl_find_other_case(context, finder, path, other));
    *fingerprint = (vxl_fingerprint){-1, VXL_ROLE_INPUT, vxl_crc32(0, other, strlen(other))};
    return VXL_OK;
}

/* A CRC-32 starts and ends by inverting its bits, and in between zeros only shift it, as combining does. */
static uint32_t checksum_of_zeros(uint64_t bytes) {
    return (uint32_t)crc32_combine(UINT32_MAX, UINT32_MAX, (z_off_t)bytes);
}

/* A CRC is linear. A file's is that of as many zeros, XORed with what each write changes in that, shifted by
 * the bytes that follow the write. So the writes may come in any order, if none overlaps another. */
void vxl_checksum_write(vxl_output *output, uint64_t offset, const void *data, size_t bytes) {
    const uLong change = vxl_crc32(0, data, bytes) ^ checksum_of_zeros(bytes);
    const uint64_t end = offset + bytes;
    output->checksum =
        (uint32_t)(end > output->bytes
                       ? crc32_combine(output->checksum, change, (z_off_t)(end - output->bytes))
                       : crc32_combine(change, output->checksum, (z_off_t)(output->bytes - end)));
    output->observed_bytes += bytes;
}

/* The part of a file that one thread reads. */
typedef struct span {
    vxl_file file;
    uint64_t first, end;
    int error; /* errno after a failure, else 0 */
    uint32_t checksum;
} span;

static void sum_span(void *spans, size_t number) {
    span *own = (span *)spans + number;
    const size_t most = vxl_min_size(own->end - own->first + 1, BLOCK_BYTES);
    uint8_t *block = malloc(most);
    own->error = block ? 0 : ENOMEM;
    for (uint64_t at = own->first; at < own->end && own->error == 0; at += most) {
        const size_t count = vxl_min_size(own->end - at, most);
        if (vxl_read_at(own->file, at, block, count) == count)
            own->checksum = vxl_crc32(own->checksum, block, count);
        else
            own->error = errno != 0 ? errno : EIO;
    }
    free(block);
}

vxl_status vxl_fingerprint_file(vxl_context *context, const char *path, vxl_file file, uint64_t bytes,
                                vxl_fingerprint *fingerprint) {
    const size_t count = vxl_min_size(bytes / LEAST_SPAN_BYTES + 1, MOST_SPANS);
    span spans[MOST_SPANS];
    for (size_t i = 0; i < count; i++)
        spans[i] = (span){file, bytes / count * i, i + 1 < count ? bytes / count * (i + 1) : bytes};
    VXL_TRY(vxl_parallel(context, (vxl_progress_range){0}, count, sum_span, spans));
    uLong checksum = 0;
    for (const span *own = spans; own < spans + count; own++) {
        if ((errno = own->error) != 0)
            return vxl_file_error(context, "read", path);
        checksum = crc32_combine(checksum, own->checksum, (z_off_t)(own->end - own->first));
    }
    *fingerprint = (vxl_fingerprint){(int64_t)bytes, VXL_ROLE_RESULT, (uint32_t)checksum};
    return VXL_OK;
}

vxl_status vxl_fingerprint_output(vxl_context *context, const vxl_output *output,
                                  vxl_fingerprint *fingerprint) {
    if (output->observed_bytes != output->bytes)
        return vxl_fingerprint_file(context, output->path, output->file.handle, output->bytes, fingerprint);
    *fingerprint = (vxl_fingerprint){(int64_t)output->bytes, VXL_ROLE_RESULT,
                                     output->checksum ^ checksum_of_zeros(output->bytes)};
    return VXL_OK;
}

bool vxl_is_all_zeros(vxl_fingerprint fingerprint) {
    return fingerprint.checksum == checksum_of_zeros((uint64_t)fingerprint.bytes);
}
