#include "batch/checksum_cache.h"

enum { LEAST_BYTES = 1 << 20 }; /* reading a smaller result is about as quick as caching it */

typedef struct cache_entry {
    uint64_t checksum;
    uint64_t seal; /* a hash of the checksum and of the file's state */
} cache_entry;

static bool name_entry(const vxl_batch_job *job, const char *path, vxl_file_name *name) {
    return vxl_name_record(NULL, job, vxl_output_of_path(job, path), "-read", name) == VXL_OK;
}

/* Every write moves a file's status change time, which no program can set back. A power cut loses data
 * without that, so the state includes which start of the system this is. */
static bool hash_state(const vxl_file_info *info, uint64_t *state) {
    char boot[VXL_BOOT_ID_BYTES];
    if (!vxl_boot_id(boot))
        return false;
    const uint64_t facts[] = {info->id.device, info->id.number, info->bytes, (uint64_t)info->changed.tv_sec,
                              (uint64_t)info->changed.tv_nsec};
    *state = vxl_hash(vxl_hash(VXL_EMPTY_HASH, boot, sizeof boot), facts, sizeof facts);
    return true;
}

/* Whether a write to the file from now on would show in its state. It would not within the same tick of the
 * file system's clock, nor where the status change time is only a copy of the modification time. */
static bool would_show_change(const vxl_file_info *info, vxl_file probe) {
    if (!vxl_file_is_open(probe) || !vxl_clear_modified_time(probe))
        return false;
    const vxl_file_info now = vxl_info_of_file(probe);
    return now.id.device == info->id.device && vxl_is_later(now.changed, info->changed);
}

/* The cache only saves time, so an entry that cannot be written is no failure. */
static vxl_status look_up_or_read(vxl_context *context, const vxl_batch_job *job, const char *path,
                                  vxl_file file, uint64_t bytes, vxl_fingerprint *fingerprint) {
    const vxl_file_info info = bytes < LEAST_BYTES ? (vxl_file_info){0} : vxl_info_of_file(file);
    vxl_file_name name;
    uint64_t state = 0;
    if (info.kind == VXL_NO_FILE || !name_entry(job, path, &name) || !hash_state(&info, &state))
        return vxl_fingerprint_file(context, path, file, bytes, fingerprint);
    cache_entry entry;
    if (vxl_read_start(name.text, &entry, sizeof entry) == sizeof entry &&
        entry.seal == vxl_hash(state, &entry.checksum, sizeof entry.checksum)) {
        *fingerprint = (vxl_fingerprint){(int64_t)info.bytes, VXL_ROLE_RESULT, (uint32_t)entry.checksum};
        return VXL_OK;
    }
    vxl_delete_file(name.text);
    vxl_file cache = vxl_create_file(name.text);
    const bool may_keep = would_show_change(&info, cache);
    const vxl_status status = vxl_fingerprint_file(context, path, file, info.bytes, fingerprint);
    if (status == VXL_OK && may_keep) {
        entry.checksum = fingerprint->checksum;
        entry.seal = vxl_hash(state, &entry.checksum, sizeof entry.checksum);
        vxl_write_at(cache, 0, &entry, sizeof entry);
    }
    vxl_close_file(&cache);
    return status;
}

vxl_status vxl_fingerprint_result(vxl_context *context, const vxl_batch_job *job, const char *path,
                                  vxl_fingerprint *fingerprint) {
    *fingerprint = (vxl_fingerprint){-1};
    vxl_file file = {0};
    uint64_t bytes = 0;
    vxl_status status = vxl_file_open(context, path, &file, &bytes);
    if (status != VXL_OK)
        return vxl_exists(path) ? status : VXL_OK;
    status = look_up_or_read(context, job, path, file, bytes, fingerprint);
    vxl_close_file(&file);
    return status;
}

void vxl_forget_checksum(const vxl_batch_job *job, const char *path) {
    vxl_file_name name;
    if (name_entry(job, path, &name))
        vxl_delete_file(name.text);
}
