#include "batch/checksum_cache.h"

#include <fcntl.h>
#include <unistd.h>

enum { LEAST_BYTES = 1 << 20 }; /* reading a smaller result is about as quick as caching it */

typedef struct cache_entry {
    uint64_t checksum;
    uint64_t seal; /* a hash of the checksum and of the file's state */
} cache_entry;

static bool name_entry(const vxl_batch_job *job, const char *path, vxl_file_name *name) {
    return vxl_name_record(NULL, job, vxl_output_of_path(job, path), "-read", name) == VXL_OK;
}

static bool read_start(const char *path, void *data, size_t bytes) {
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    const bool is_read = descriptor >= 0 && read(descriptor, data, bytes) == (ssize_t)bytes;
    if (descriptor >= 0)
        close(descriptor);
    return is_read;
}

/* Every write moves a file's status change time, which no program can set back. A power cut loses data
 * without that, so the state includes which start of the system this is. */
static bool hash_state(const struct stat *file, uint64_t *state) {
    char boot[36];
    if (!read_start("/proc/sys/kernel/random/boot_id", boot, sizeof boot))
        return false;
    const uint64_t facts[] = {file->st_dev, file->st_ino, (uint64_t)file->st_size,
                              (uint64_t)file->st_ctim.tv_sec, (uint64_t)file->st_ctim.tv_nsec};
    *state = vxl_hash(vxl_hash(VXL_EMPTY_HASH, boot, sizeof boot), facts, sizeof facts);
    return true;
}

static cache_entry sealed(uint64_t state, uint64_t checksum) {
    return (cache_entry){checksum, vxl_hash(state, &checksum, sizeof checksum)};
}

/* Whether a write to the file from now on would show in its state. It would not within the same tick of the
 * file system's clock, nor where the status change time is only a copy of the modification time. */
static bool would_show_change(const struct stat *file, int probe) {
    struct stat now;
    return futimens(probe, (const struct timespec[2]){{.tv_nsec = UTIME_OMIT}, {0}}) == 0 &&
           fstat(probe, &now) == 0 && now.st_dev == file->st_dev && vxl_is_later(now.st_ctim, file->st_ctim);
}

/* The cache only saves time, so an entry that cannot be written is no failure. */
static vxl_status look_up_or_read(vxl_context *context, const vxl_batch_job *job, const char *path,
                                  int descriptor, uint64_t bytes, vxl_fingerprint *fingerprint) {
    struct stat file;
    vxl_file_name name;
    uint64_t state = 0;
    if (bytes < LEAST_BYTES || fstat(descriptor, &file) != 0 || !name_entry(job, path, &name) ||
        !hash_state(&file, &state))
        return vxl_fingerprint_file(context, path, descriptor, bytes, fingerprint);
    cache_entry last;
    if (read_start(name.text, &last, sizeof last) && last.seal == sealed(state, last.checksum).seal) {
        *fingerprint = (vxl_fingerprint){file.st_size, VXL_ROLE_RESULT, (uint32_t)last.checksum};
        return VXL_OK;
    }
    unlink(name.text);
    const vxl_whole_file kept = {.descriptor =
                                     open(name.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
    const bool may_keep = kept.descriptor >= 0 && would_show_change(&file, kept.descriptor);
    const vxl_status status =
        vxl_fingerprint_file(context, path, descriptor, (uint64_t)file.st_size, fingerprint);
    if (status == VXL_OK && may_keep) {
        last = sealed(state, fingerprint->checksum);
        vxl_write_at(kept.handle, 0, &last, sizeof last);
    }
    if (kept.descriptor >= 0)
        close(kept.descriptor);
    return status;
}

vxl_status vxl_fingerprint_result(vxl_context *context, const vxl_batch_job *job, const char *path,
                                  vxl_fingerprint *fingerprint) {
    *fingerprint = (vxl_fingerprint){-1};
    int descriptor = -1;
    uint64_t bytes = 0;
    vxl_status status = vxl_file_open(context, path, &descriptor, &bytes);
    if (status != VXL_OK)
        return access(path, F_OK) == 0 ? status : VXL_OK;
    status = look_up_or_read(context, job, path, descriptor, bytes, fingerprint);
    close(descriptor);
    return status;
}

void vxl_forget_checksum(const vxl_batch_job *job, const char *path) {
    vxl_file_name name;
    if (name_entry(job, path, &name))
        unlink(name.text);
}
