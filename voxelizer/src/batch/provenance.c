#include "batch/provenance.h"

#include "batch/record.h"

/* Resolves the links in the first `length` bytes of `path`, and ends the result with a slash. */
static vxl_status resolve_folder(vxl_context *context, const char *path, size_t length,
                                 vxl_file_name *folder) {
    vxl_file_name resolved;
    VXL_TRY(vxl_name_file(context, folder, "%.*s%s", (int)length, path, length > 0 ? "" : "."));
    if (!vxl_real_path(folder->text, resolved.text))
        return vxl_file_error(context, "open", folder->text);
    return vxl_name_file(context, folder, "%s%s", resolved.text,
                         vxl_path_ends_in(resolved.text, "/") ? "" : "/");
}

/* Gives the path from the resolved folder `from` to `name`, whose folder is `length` bytes of `path`. */
static vxl_status relative_path(vxl_context *context, const char *from, const char *path, size_t length,
                                const char *name, vxl_file_name *relative) {
    vxl_file_name to;
    VXL_TRY(resolve_folder(context, path, length, &to));
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to.text[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    VXL_TRY(vxl_name_file(context, relative, "%s%s", to.text + shared, name));
    for (const char *slash = strchr(from + shared, '/'); slash; slash = strchr(slash + 1, '/')) {
        to = *relative;
        VXL_TRY(vxl_name_file(context, relative, "../%s", to.text));
    }
    return VXL_OK;
}

vxl_status vxl_find_job_paths(vxl_context *context, const vxl_batch_job *job, vxl_job_paths *paths) {
    vxl_file_name from;
    VXL_TRY(resolve_folder(context, job->destination, strlen(job->destination), &from));
    const size_t sources =
        vxl_is_folder(job->source) ? strlen(job->source) : vxl_path_folder_length(job->source);
    VXL_TRY(relative_path(context, from.text, job->source, sources, "", &paths->sources));
    if (!job->has_file) /* such jobs may all have one name, so their sources tell them apart */
        return vxl_name_file(context, &paths->job, "%s%s", paths->sources.text, job->source + sources);
    const size_t folder = vxl_path_folder_length(job->path);
    return relative_path(context, from.text, job->path, folder, job->path + folder, &paths->job);
}

json_t *vxl_describe_provenance(const vxl_job_paths *paths, const char *name) {
    return json_pack("{so so}", "job", vxl_uri_of(paths->job.text, ""), "model",
                     vxl_uri_of(paths->sources.text, name));
}

static vxl_status read_provenance(vxl_context *context, const vxl_batch_job *job, const vxl_job_paths *paths,
                                  const json_t *facts, vxl_provenance *provenance) {
    const char *job_uri = json_string_value(json_object_get(facts, "job"));
    const char *model_uri = json_string_value(json_object_get(facts, "model"));
    vxl_file_name path;
    if (!job_uri || !model_uri)
        return VXL_OK;
    provenance->is_known = true;
    VXL_TRY(vxl_path_of_uri(context, "", job_uri, &path));
    provenance->is_this_job = strcmp(path.text, paths->job.text) == 0;
    VXL_TRY(vxl_path_of_uri(context, "", model_uri, &path));
    VXL_TRY(vxl_name_file(context, &provenance->model, "%s/%s", job->destination, path.text));
    provenance->model_exists = vxl_exists(provenance->model.text);
    const size_t length = strlen(paths->sources.text);
    if (strncmp(path.text, paths->sources.text, length) == 0 && strncmp(path.text + length, "../", 3) != 0)
        provenance->name = vxl_output_of_path(job, provenance->model.text) + length;
    return VXL_OK;
}

vxl_status vxl_load_provenance(vxl_context *context, const vxl_batch_job *job, const vxl_job_paths *paths,
                               const char *output, vxl_provenance *provenance) {
    *provenance = (vxl_provenance){0};
    vxl_file_name name;
    vxl_record record = {0};
    VXL_TRY(vxl_name_record(context, job, output, "", &name));
    VXL_TRY(vxl_record_load(context, name.text, &record));
    const vxl_status status =
        read_provenance(context, job, paths, json_object_get(record.facts, VXL_PROVENANCE_KEY), provenance);
    vxl_record_free(&record);
    return status;
}
