#include "batch/results.h"

#include "base/checksum.h"
#include "batch/checksum_cache.h"
#include "batch/old_records.h"

#include <stdlib.h>

/* A path in the destination, and what is there now. */
typedef struct target {
    const char *path, *within;
    vxl_file_name record_path;
    vxl_fingerprint found; /* has -1 bytes if there is no file, or none that can be read */
    bool is_taken;         /* a file is there that is not an unchanged result */
    bool is_recorded;      /* its record lists that file, and has the facts that the caller gave, if any */
} target;

static vxl_status judge(vxl_context *context, const vxl_batch_job *job, const vxl_record *record,
                        target *there) {
    const vxl_status status = vxl_fingerprint_result(context, job, there->path, &there->found);
    if (there->found.bytes < 0) {
        there->is_taken = status != VXL_OK;
        return status == VXL_ERROR_FILE || status == VXL_ERROR_DATA ? VXL_OK : status;
    }
    for (const vxl_fingerprint *file = record->files.at; file < VXL_END(record->files); file++)
        there->is_recorded |= (file->role == VXL_ROLE_RESULT || file->role == VXL_ROLE_REPLACED) &&
                              vxl_fingerprints_match(*file, there->found);
    /* A power cut leaves a file empty or full of zeros if its name reached the disk but its data did not. */
    bool is_ours = there->is_recorded ||
                   (vxl_is_all_zeros(there->found) && vxl_is_no_newer(there->path, there->record_path.text));
    if (!is_ours && !record->facts)
        VXL_TRY(vxl_is_old_result(context, job, there->path, there->found.bytes, &is_ours));
    there->is_taken = !is_ours;
    return VXL_OK;
}

/* The record is read before the file, which another copy of this shard replaces after the record. */
static vxl_status inspect(vxl_context *context, const vxl_batch_job *job, const char *path,
                          const json_t *facts, target *there) {
    *there = (target){path, vxl_output_of_path(job, path), .found.bytes = -1};
    VXL_TRY(vxl_name_record(context, job, there->within, "", &there->record_path));
    if (!vxl_exists(path))
        return VXL_OK;
    vxl_record record = {0};
    VXL_TRY(vxl_record_load(context, there->record_path.text, &record));
    const vxl_status status = judge(context, job, &record, there);
    there->is_recorded &= !facts || json_equal(facts, record.facts);
    vxl_record_free(&record);
    return status;
}

/* The record comes before the file and lists the earlier result too, so that whenever the run ends, the next
 * one knows the file that it finds. */
static vxl_status claim(vxl_context *context, const vxl_batch_job *job, const target *there,
                        vxl_fingerprint made, vxl_record *record) {
    const bool is_same = vxl_fingerprints_match(there->found, made);
    if (there->is_taken && !is_same && !job->forces_update)
        return VXL_FAIL(context, VXL_ERROR_FILE,
                        "%s would be replaced by a result, but %s; move it away, choose another "
                        "\"destination\", or set \"forceUpdate\"",
                        there->path,
                        vxl_has_record(job, there->within) ? "it has changed since a batch wrote it"
                                                           : "no batch wrote it, as far as the records say");
    if (there->found.bytes >= 0 && !there->is_taken && !is_same)
        VXL_TRY(vxl_record_add_file(
            context, there->within,
            (vxl_fingerprint){there->found.bytes, VXL_ROLE_REPLACED, there->found.checksum}, record));
    VXL_TRY(vxl_record_add_file(context, there->within, made, record));
    return vxl_record_write(context, job, there->record_path.text, record);
}

/* A power cut may also leave only some of a file's blocks. If each is either all zeros or the same as the
 * output's, replacing the file loses nothing. */
static bool is_partial_copy(const target *there, const vxl_output *output) {
    vxl_file file = {0};
    uint64_t bytes = 0;
    if (!vxl_is_no_newer(there->path, there->record_path.text) ||
        vxl_file_open(NULL, there->path, &file, &bytes) != VXL_OK)
        return false;
    static const char zeros[4096];
    char found[sizeof zeros];
    char made[sizeof zeros];
    bool is_part = bytes <= output->bytes;
    for (uint64_t at = 0; at < bytes && is_part; at += sizeof zeros) {
        const size_t count = vxl_min_size(bytes - at, sizeof zeros);
        is_part = vxl_read_at(file, at, found, count) == count &&
                  vxl_read_at(output->file.handle, at, made, count) == count &&
                  (memcmp(found, zeros, count) == 0 || memcmp(found, made, count) == 0);
    }
    vxl_close_file(&file);
    return is_part;
}

/* Writes the record and puts the output in place if `status` is VXL_OK, else discards the output. */
static vxl_status commit(vxl_context *context, const vxl_batch_job *job, target *there, vxl_output *output,
                         vxl_fingerprint made, vxl_record *record, vxl_status status) {
    if (status == VXL_OK) {
        there->is_taken = there->is_taken && !is_partial_copy(there, output);
        status = claim(context, job, there, made, record);
    }
    status = vxl_output_close(context, output, status);
    if (status != VXL_OK && !vxl_exists(there->path))
        vxl_delete_file(
            there->record_path.text); /* or a model that the user puts there would pass for a result */
    return status;
}

vxl_status vxl_result_open(vxl_context *context, const vxl_batch_job *job, const char *path,
                           vxl_output *output) {
    *output = (vxl_output){.path = path};
    VXL_TRY(vxl_make_folders_for(context, job, path));
    VXL_TRY(vxl_output_open(context, path, output));
    output->observe = vxl_checksum_write;
    return VXL_OK;
}

vxl_status vxl_result_close(vxl_context *context, const vxl_batch_job *job, vxl_output *output,
                            vxl_record *record, vxl_status status) {
    vxl_fingerprint made = {0};
    if (status == VXL_OK)
        status = vxl_fingerprint_output(context, output, &made);
    if (status != VXL_OK)
        return vxl_output_close(context, output, status);
    target there;
    status = inspect(context, job, output->path, NULL, &there);
    return commit(context, job, &there, output, made, record, status);
}

static vxl_status write_text(vxl_context *context, const vxl_batch_job *job, const char *path,
                             const char *text, size_t bytes, vxl_record *record) {
    target there;
    VXL_TRY(inspect(context, job, path, record->facts, &there));
    const vxl_fingerprint made = {(int64_t)bytes, VXL_ROLE_RESULT, vxl_crc32(0, text, bytes)};
    if (vxl_fingerprints_match(there.found, made))
        return there.is_recorded ? VXL_OK : claim(context, job, &there, made, record);
    vxl_output output;
    vxl_status status = vxl_result_open(context, job, path, &output);
    if (status == VXL_OK)
        status = vxl_output_write(context, &output, 0, text, bytes);
    return commit(context, job, &there, &output, made, record, status);
}

vxl_status vxl_write_json(vxl_context *context, const vxl_batch_job *job, const char *path, json_t *document,
                          size_t flags, json_t *facts, uint64_t *bytes) {
    char *text = vxl_json_print(document, flags);
    json_decref(document);
    if (!text)
        return VXL_OUT_OF_MEMORY(context);
    const size_t length = strlen(text) + 1;
    text[length - 1] = '\n';
    *bytes += length;
    vxl_record record = {.facts = json_incref(facts)};
    const vxl_status status = write_text(context, job, path, text, length, &record);
    vxl_record_free(&record);
    free(text);
    return status;
}

vxl_status vxl_remove_result(vxl_context *context, const vxl_batch_job *job, const char *path) {
    target there;
    VXL_TRY(inspect(context, job, path, NULL, &there));
    if (there.is_taken ? !job->forces_update : there.found.bytes < 0)
        return VXL_OK;
    VXL_TRY(vxl_remove_file(context, path));
    vxl_forget_checksum(job, path);
    return vxl_remove_file(context, there.record_path.text);
}

vxl_status vxl_is_unchanged_result(vxl_context *context, const vxl_batch_job *job, const char *path,
                                   bool *is_result) {
    target there;
    VXL_TRY(inspect(context, job, path, NULL, &there));
    *is_result = there.found.bytes >= 0 && !there.is_taken;
    return VXL_OK;
}

bool vxl_has_record(const vxl_batch_job *job, const char *output) {
    vxl_file_name record;
    return (vxl_name_record(NULL, job, output, "", &record) == VXL_OK && vxl_exists(record.text)) ||
           vxl_has_old_record(job, output);
}
