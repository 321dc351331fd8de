#include "batch/old_records.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/* `suffix` is "" for the source's own record, or "-failed", or a dash and a work item's number. */
static bool name_record(const vxl_batch_job *job, const char *output, const char *suffix,
                        vxl_file_name *name) {
    return vxl_name_file(NULL, name, "%s/.voxelizer/.%016" PRIx64 "%s", job->destination,
                         vxl_hash_text(VXL_EMPTY_HASH, output), suffix) == VXL_OK;
}

bool vxl_has_old_record(const vxl_batch_job *job, const char *output) {
    vxl_file_name name;
    return name_record(job, output, "", &name) && vxl_exists(name.text);
}

static bool remove_record(const vxl_batch_job *job, const char *output, const char *suffix) {
    vxl_file_name name;
    return name_record(job, output, suffix, &name) && vxl_delete_file(name.text);
}

void vxl_remove_old_records(const vxl_batch_job *job, const char *output) {
    if (!remove_record(job, output, ""))
        return;
    char suffix[32] = "-failed";
    remove_record(job, output, suffix);
    size_t item = 0;
    do
        snprintf(suffix, sizeof suffix, "-%zu", item++);
    while (remove_record(job, output, suffix));
}

/* A tileset's file, a.tiles/L0/U-N.svoz, is in the record of work item U of a.tiles. */
static bool name_record_of_file(const vxl_batch_job *job, const char *within, vxl_file_name *name) {
    for (const char *end = strstr(within, ".tiles/"); end; end = strstr(end + 1, ".tiles/")) {
        if (!vxl_is_tile_name(end + strlen(".tiles/")))
            continue;
        const char *file = within + vxl_path_folder_length(within);
        char suffix[32];
        snprintf(suffix, sizeof suffix, "-%.*s", (int)strcspn(file, "-"), file);
        vxl_file_name folder;
        vxl_name_file(NULL, &folder, "%.*s.tiles", (int)(end - within), within);
        return name_record(job, folder.text, suffix, name);
    }
    return name_record(job, within, "", name);
}

/* A record was written after its results, so a result that is newer has been changed. */
static vxl_status check_record(vxl_context *context, const vxl_batch_job *job, const char *path,
                               int64_t bytes, bool *is_result) {
    const char *within = vxl_output_of_path(job, path);
    vxl_file_name name;
    if (!name_record_of_file(job, within, &name) || !vxl_is_no_newer(path, name.text))
        return VXL_OK;
    vxl_record record = {0};
    const vxl_status status = vxl_record_load(context, name.text, &record);
    const char *listed = record.paths.at;
    for (size_t i = 0; i < record.files.count; i++, listed += strlen(listed) + 1)
        *is_result |= record.files.at[i].role == VXL_ROLE_OLD_RESULT && record.files.at[i].bytes == bytes &&
                      strcmp(listed, within) == 0;
    vxl_record_free(&record);
    return status;
}

static bool is_tileset(json_t *document) {
    const json_t *ours = json_object_get(json_object_get(document, "extras"), "voxelizer");
    return json_unpack_ex(document, NULL, JSON_VALIDATE_ONLY, "{s{ss ss!} sF s{so!} so}", "asset", "version",
                          "generator", "geometricError", "extras", "voxelizer", "root") == 0 &&
           json_object_size(document) == (json_object_get(document, "extensionsUsed") ? 6 : 4) &&
           (json_object_get(ours, "location") ||
            !json_object_get(json_object_get(document, "root"), "transform"));
}

static bool is_statistics(json_t *document) {
    return json_unpack_ex(document, NULL, JSON_VALIDATE_ONLY, "{so so so so so so so so!}", "written",
                          "skipped", "failed", "missing", "voxels", "bytes", "seconds", "sources") == 0;
}

/* A file of ours has our keys and no others, and is exactly as long as we would print it, which few editors
 * keep. */
static vxl_status check_json(vxl_context *context, const char *path, int64_t bytes, bool *is_result) {
    enum { MOST_MIB = 1024 };
    json_t *document = NULL;
    vxl_status status = vxl_read_json(context, path, MOST_MIB, &document);
    errno = 0;
    if (status == VXL_OK && (is_statistics(document) || is_tileset(document))) {
        char *text = vxl_json_print(document, is_statistics(document) ? JSON_INDENT(1) : JSON_COMPACT);
        *is_result = text && (int64_t)strlen(text) + 1 == bytes;
        free(text);
    }
    const bool lacks_memory = status == VXL_ERROR_MEMORY || errno == ENOMEM;
    json_decref(document);
    return lacks_memory ? VXL_OUT_OF_MEMORY(context) : VXL_OK;
}

vxl_status vxl_is_old_result(vxl_context *context, const vxl_batch_job *job, const char *path, int64_t bytes,
                             bool *is_result) {
    *is_result = false;
    return vxl_path_ends_in(path, ".json") ? check_json(context, path, bytes, is_result)
                                           : check_record(context, job, path, bytes, is_result);
}
