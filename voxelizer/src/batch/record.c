#include "batch/record.h"

#include "batch/checksum_cache.h"

#include <errno.h>
#include <stdlib.h>

/* In a record's file, the header is followed by the fingerprints, the paths, the data and the facts. */
typedef struct record_header {
    uint64_t checksum; /* of all that follows it */
    uint64_t signature;
    uint64_t file_count, path_bytes, data_bytes;
} record_header;

#define CHECKSUM_START (VXL_EMPTY_HASH + 1)

vxl_status vxl_record_add_file(vxl_context *context, const char *path, vxl_fingerprint fingerprint,
                               vxl_record *record) {
    VXL_TRY(VXL_APPEND(context, record->paths, path, strlen(path) + 1));
    return VXL_APPEND(context, record->files, &fingerprint, 1);
}

vxl_status vxl_record_add_input(vxl_context *context, const vxl_batch_job *job, vxl_finder *finder,
                                const char *path, vxl_record *record) {
    const size_t folder = vxl_path_folder_length(job->path);
    vxl_fingerprint fingerprint;
    VXL_TRY(vxl_fingerprint_input(context, finder, path, &fingerprint));
    return vxl_record_add_file(context, strncmp(path, job->path, folder) == 0 ? path + folder : path,
                               fingerprint, record);
}

uint64_t vxl_record_checksum(const void *file, size_t bytes) {
    assert(bytes >= sizeof(uint64_t));
    return vxl_hash(CHECKSUM_START, (const char *)file + sizeof(uint64_t), bytes - sizeof(uint64_t));
}

static vxl_status pack(vxl_context *context, const vxl_record *record, const char *facts, vxl_bytes *file) {
    record_header header = {0, record->signature, record->files.count, record->paths.count,
                            record->data.count};
    VXL_TRY(VXL_APPEND(context, *file, &header, sizeof header));
    VXL_TRY(VXL_APPEND(context, *file, record->files.at, record->files.count * sizeof(vxl_fingerprint)));
    VXL_TRY(VXL_APPEND(context, *file, record->paths.at, record->paths.count));
    VXL_TRY(VXL_APPEND(context, *file, record->data.at, record->data.count));
    VXL_TRY(VXL_APPEND(context, *file, facts, strlen(facts)));
    header.checksum = vxl_record_checksum(file->at, file->count);
    memcpy(file->at, &header, sizeof header);
    return VXL_OK;
}

/* A record that is cut short counts as none, so a new one is written in place, which is much quicker than
 * making it appear whole. The run has checked that the records' folder is no link. */
static vxl_status write_file(vxl_context *context, const vxl_batch_job *job, const char *path,
                             const vxl_bytes *content) {
    vxl_file file = vxl_create_file(path);
    if (vxl_file_is_open(file)) {
        const bool is_written = vxl_write_at(file, 0, content->at, content->count);
        return vxl_close_file(&file) && is_written ? VXL_OK : vxl_file_error(context, "write", path);
    }
    VXL_TRY(vxl_make_folders_for(context, job, path));
    vxl_output output;
    vxl_status status = vxl_output_open(context, path, &output);
    if (status == VXL_OK)
        status = vxl_output_write(context, &output, 0, content->at, content->count);
    return vxl_output_close(context, &output, status);
}

vxl_status vxl_record_write(vxl_context *context, const vxl_batch_job *job, const char *path,
                            const vxl_record *record) {
    char *facts = record->facts ? vxl_json_print(record->facts, JSON_COMPACT) : vxl_strdup("{}");
    vxl_bytes file = {0};
    vxl_status status = facts ? pack(context, record, facts, &file) : VXL_OUT_OF_MEMORY(context);
    if (status == VXL_OK)
        status = write_file(context, job, path, &file);
    free(facts);
    free(file.at);
    return status;
}

/* `data` must be followed by a header's length of zeros. */
static bool unpack(const char *data, size_t bytes, vxl_record *record) {
    record_header header;
    memcpy(&header, data, sizeof header);
    if (bytes < sizeof header || header.checksum != vxl_record_checksum(data, bytes) ||
        (header.file_count | header.path_bytes | header.data_bytes) >> 40 != 0 ||
        header.file_count * sizeof(vxl_fingerprint) + header.path_bytes + header.data_bytes >
            bytes - sizeof header)
        return false;
    const char *paths = data + sizeof header + header.file_count * sizeof(vxl_fingerprint);
    const char *facts = paths + header.path_bytes + header.data_bytes;
    size_t path_count = 0;
    for (size_t i = 0; i < header.path_bytes; i++)
        path_count += paths[i] == '\0';
    record->signature = header.signature;
    record->facts = json_loads(facts, 0, NULL);
    return path_count == header.file_count && json_is_object(record->facts) &&
           VXL_APPEND(NULL, record->files, data + sizeof header, header.file_count) == VXL_OK &&
           VXL_APPEND(NULL, record->paths, paths, header.path_bytes) == VXL_OK &&
           VXL_APPEND(NULL, record->data, paths + header.path_bytes, header.data_bytes) == VXL_OK;
}

/* The file is not mapped, since that would cost more than all else that is done with so small a file. */
vxl_status vxl_record_load(vxl_context *context, const char *path, vxl_record *record) {
    vxl_record_free(record);
    vxl_file file = {0};
    uint64_t bytes = 0;
    errno = 0;
    char *data =
        vxl_file_open(NULL, path, &file, &bytes) == VXL_OK ? calloc(bytes + sizeof(record_header), 1) : NULL;
    const bool is_whole = data && vxl_read_at(file, 0, data, bytes) == bytes && unpack(data, bytes, record);
    const bool lacks_memory = !is_whole && errno == ENOMEM;
    vxl_close_file(&file);
    free(data);
    if (!is_whole)
        vxl_record_free(record);
    return lacks_memory ? VXL_FAIL(context, VXL_ERROR_MEMORY, "there is no memory to read %s", path) : VXL_OK;
}

static vxl_status check_file(vxl_context *context, const vxl_batch_job *job, vxl_finder *finder,
                             const char *path, vxl_fingerprint then) {
    if (then.role == VXL_ROLE_REPLACED)
        return VXL_OK;
    const bool is_result = then.role == VXL_ROLE_RESULT;
    vxl_file_name name;
    VXL_TRY(is_result ? vxl_name_file(context, &name, "%s/%s", job->destination, path)
                      : vxl_name_file(context, &name, "%.*s%s",
                                      vxl_path_is_absolute(path) ? 0 : (int)vxl_path_folder_length(job->path),
                                      job->path, path));
    vxl_fingerprint now = {-1};
    VXL_TRY(is_result ? vxl_fingerprint_result(context, job, name.text, &now)
                      : vxl_fingerprint_input(context, finder, name.text, &now));
    if (!vxl_fingerprints_match(now, then))
        return VXL_FAIL(context, VXL_ERROR_DATA, "%s %s", name.text,
                        then.bytes < 0  ? "was missing, and may now be found"
                        : now.bytes < 0 ? "is missing"
                                        : "has changed");
    return VXL_OK;
}

vxl_record_state vxl_record_verify(vxl_context *context, const vxl_batch_job *job, vxl_finder *finder,
                                   const char *path, uint64_t signature, vxl_record *record) {
    if (vxl_record_load(context, path, record) != VXL_OK)
        return VXL_RECORD_STALE;
    if (record->signature == 0)
        return VXL_RECORD_ABSENT;
    if (record->signature != signature) {
        vxl_set_message(context, "it was made with other settings, or from another model");
        return VXL_RECORD_STALE;
    }
    const char *listed = record->paths.at;
    for (size_t i = 0; finder && i < record->files.count; i++, listed += strlen(listed) + 1) {
        if (check_file(context, job, finder, listed, record->files.at[i]) != VXL_OK)
            return VXL_RECORD_STALE;
    }
    return VXL_RECORD_FRESH;
}

void vxl_record_free(vxl_record *record) {
    free(record->files.at);
    free(record->paths.at);
    free(record->data.at);
    json_decref(record->facts);
    memset(record, 0, sizeof *record);
}
