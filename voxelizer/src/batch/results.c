#include "batch/results.h"

#include "batch/checksum_cache.h"
#include "batch/old_records.h"

#include <stdlib.h>

/* A path in the destination, and what is there now. */
typedef struct target {
    const char *path, *within;
    vxl_file_name record_path;
    vxl_record record;
    vxl_fingerprint found; /* has -1 bytes if there is no file, or none that can be read */
    bool is_taken;         /* a file is there that is not an unchanged result */
} target;

static bool lists_result(const vxl_record *record, vxl_fingerprint found) {
    for (const vxl_fingerprint *fingerprint = record->files.at; fingerprint < VXL_END(record->files);
         fingerprint++) {
        if ((fingerprint->role == VXL_ROLE_RESULT || fingerprint->role == VXL_ROLE_REPLACED) &&
            vxl_fingerprints_match(*fingerprint, found))
            return true;
    }
    return false;
}

/* The record is read before the file, which another copy of this shard replaces after the record. */
static vxl_status inspect(vxl_context *context, const vxl_batch_job *job, const char *path, target *there) {
    *there = (target){path, vxl_output_of_path(job, path), .found.bytes = -1};
    VXL_TRY(vxl_name_record(context, job, there->within, "", &there->record_path));
    if (!vxl_exists(path))
        return VXL_OK;
    VXL_TRY(vxl_record_load(context, there->record_path.text, &there->record));
    const vxl_status status = vxl_fingerprint_result(context, job, path, &there->found);
    if (there->found.bytes < 0) {
        there->is_taken = status != VXL_OK;
        return status == VXL_ERROR_FILE || status == VXL_ERROR_DATA ? VXL_OK : status;
    }
    /* A power cut leaves a file empty or full of zeros if its name reached the disk but its data did not. */
    bool is_ours = lists_result(&there->record, there->found) ||
                   (vxl_is_all_zeros(there->found) && vxl_is_no_newer(path, there->record_path.text));
    if (!is_ours && !there->record.facts)
        VXL_TRY(vxl_is_old_result(context, job, path, there->found.bytes, &is_ours));
    there->is_taken = !is_ours;
    return VXL_OK;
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

/* Whether each block of the file is either all zeros or the same as the output's. */
static bool is_part_of(const vxl_output *output, vxl_file file, uint64_t bytes) {
    static const char zeros[4096];
    char found[sizeof zeros];
    char made[sizeof zeros];
    bool is_part = bytes <= output->bytes;
    for (uint64_t at = 0; at < bytes && is_part; at += sizeof zeros) {
        const size_t count = vxl_min_size(bytes - at, sizeof zeros);
        is_part = vxl_file_read(NULL, output->path, file, at, found, count) == VXL_OK &&
                  vxl_file_read(NULL, output->path, output->file.handle, at, made, count) == VXL_OK &&
                  (memcmp(found, zeros, count) == 0 || memcmp(found, made, count) == 0);
    }
    return is_part;
}

/* A power cut may also leave only some of a file's blocks. Replacing those with the whole loses nothing. */
static void excuse_partial_file(const vxl_output *output, target *there) {
    vxl_file file = {0};
    uint64_t bytes = 0;
    if (!there->is_taken || !vxl_is_no_newer(there->path, there->record_path.text) ||
        vxl_file_open(NULL, there->path, &file, &bytes) != VXL_OK)
        return;
    there->is_taken = !is_part_of(output, file, bytes);
    vxl_close_file(&file);
}

/* Writes the record and puts the output in place if `status` is VXL_OK, else discards the output. */
static vxl_status commit(vxl_context *context, const vxl_batch_job *job, target *there, vxl_output *output,
                         vxl_fingerprint made, vxl_record *record, vxl_status status) {
    if (status == VXL_OK) {
        excuse_partial_file(output, there);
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
    status = inspect(context, job, output->path, &there);
    status = commit(context, job, &there, output, made, record, status);
    vxl_record_free(&there.record);
    return status;
}

static vxl_status write_text(vxl_context *context, const vxl_batch_job *job, target *there, const char *text,
                             size_t bytes, vxl_record *record) {
    const vxl_fingerprint made = vxl_fingerprint_bytes(text, bytes);
    if (vxl_fingerprints_match(there->found, made)) {
        const bool is_recorded = lists_result(&there->record, made) &&
                                 (!record->facts || json_equal(record->facts, there->record.facts));
        return is_recorded ? VXL_OK : claim(context, job, there, made, record);
    }
    vxl_output output;
    vxl_status status = vxl_result_open(context, job, there->path, &output);
    if (status == VXL_OK)
        status = vxl_output_write(context, &output, 0, text, bytes);
    return commit(context, job, there, &output, made, record, status);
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
    target there;
    vxl_record record = {.facts = json_incref(facts)};
    vxl_status status = inspect(context, job, path, &there);
    if (status == VXL_OK)
        status = write_text(context, job, &there, text, length, &record);
    vxl_record_free(&record);
    vxl_record_free(&there.record);
    free(text);
    return status;
}

vxl_status vxl_remove_result(vxl_context *context, const vxl_batch_job *job, const char *path) {
    target there;
    const vxl_status status = inspect(context, job, path, &there);
    vxl_record_free(&there.record);
    if (status != VXL_OK || (there.is_taken ? !job->forces_update : there.found.bytes < 0))
        return status;
    VXL_TRY(vxl_remove_file(context, path));
    vxl_forget_checksum(job, path);
    return vxl_remove_file(context, there.record_path.text);
}

vxl_status vxl_is_unchanged_result(vxl_context *context, const vxl_batch_job *job, const char *path,
                                   bool *is_result) {
    target there;
    const vxl_status status = inspect(context, job, path, &there);
    vxl_record_free(&there.record);
    *is_result = there.found.bytes >= 0 && !there.is_taken;
    return status;
}

bool vxl_has_record(const vxl_batch_job *job, const char *output) {
    vxl_file_name record;
    return (vxl_name_record(NULL, job, output, "", &record) == VXL_OK && vxl_exists(record.text)) ||
           vxl_has_old_record(job, output);
}
