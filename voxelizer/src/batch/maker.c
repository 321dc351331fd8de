#include "batch/maker.h"

#include <stdlib.h>
#include <unistd.h>

/* Resolved, and with a slash at its end. */
static vxl_status resolve_folder(vxl_context *context, const char *path, size_t length,
                                 vxl_file_name *folder) {
    vxl_file_name resolved;
    VXL_TRY(vxl_name_file(context, folder, "%.*s%s", (int)length, path, length > 0 ? "" : "."));
    if (!realpath(folder->text, resolved.text))
        return vxl_file_error(context, "open", folder->text);
    return vxl_name_file(context, folder, "%s%s", resolved.text, resolved.text[1] ? "/" : "");
}

/* From a resolved folder to `name` in the folder that the first `length` bytes of `path` spell. */
static vxl_status find_way(vxl_context *context, const char *from, const char *path, size_t length,
                           const char *name, vxl_file_name *way) {
    vxl_file_name to;
    VXL_TRY(resolve_folder(context, path, length, &to));
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to.text[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    VXL_TRY(vxl_name_file(context, way, "%s%s", to.text + shared, name));
    for (const char *slash = strchr(from + shared, '/'); slash; slash = strchr(slash + 1, '/')) {
        to = *way;
        VXL_TRY(vxl_name_file(context, way, "../%s", to.text));
    }
    return VXL_OK;
}

vxl_status vxl_find_job_places(vxl_context *context, const vxl_batch_job *job, vxl_job_places *places) {
    vxl_file_name from;
    VXL_TRY(resolve_folder(context, job->destination, strlen(job->destination), &from));
    const size_t folder = vxl_path_folder_length(job->path);
    VXL_TRY(find_way(context, from.text, job->path, folder, job->path + folder, &places->job));
    return find_way(context, from.text, job->source,
                    vxl_is_folder(job->source) ? strlen(job->source) : vxl_path_folder_length(job->source),
                    "", &places->sources);
}

json_t *vxl_describe_maker(const vxl_job_places *places, const vxl_batch_source *source) {
    return json_pack("{so so}", "job", vxl_uri_of(places->job.text, ""), "model",
                     vxl_uri_of(places->sources.text, source->name));
}

static vxl_status read_maker(vxl_context *context, const vxl_batch_job *job, const vxl_job_places *places,
                             const json_t *facts, vxl_maker *maker) {
    const char *job_uri = json_string_value(json_object_get(facts, "job"));
    const char *model_uri = json_string_value(json_object_get(facts, "model"));
    vxl_file_name path;
    if (!job_uri || !model_uri)
        return VXL_OK;
    maker->is_known = true;
    VXL_TRY(vxl_path_of_uri(context, "", job_uri, &path));
    maker->is_this_job = strcmp(path.text, places->job.text) == 0;
    VXL_TRY(vxl_path_of_uri(context, "", model_uri, &maker->model));
    const size_t length = strlen(places->sources.text);
    if (strncmp(maker->model.text, places->sources.text, length) == 0 &&
        strncmp(maker->model.text + length, "../", 3) != 0)
        maker->name = maker->model.text + length;
    VXL_TRY(vxl_name_file(context, &path, "%s/%s", job->destination, maker->model.text));
    maker->model_exists = access(path.text, F_OK) == 0;
    return VXL_OK;
}

vxl_status vxl_recall_maker(vxl_context *context, const vxl_batch_job *job, const vxl_job_places *places,
                            const char *output, vxl_maker *maker) {
    *maker = (vxl_maker){0};
    vxl_file_name name;
    vxl_record record = {0};
    VXL_TRY(vxl_name_record(context, job, output, &name));
    VXL_TRY(vxl_record_load(context, name.text, &record));
    const vxl_status status =
        read_maker(context, job, places, json_object_get(record.facts, VXL_MAKER_KEY), maker);
    vxl_record_free(&record);
    return status;
}
