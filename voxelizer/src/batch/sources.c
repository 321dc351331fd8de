#include "batch/sources.h"

#include "batch/results.h"

#include <math.h>
#include <stdlib.h>

/* The search needs limits, since links may lead to the same folders again and again. */
enum { MOST_SOURCES = 1 << 21, MOST_ENTRIES = 1 << 24 };
/* A tileset's source goes to this many times its fair share of the shards, since its size is a poor guide. */
enum { SPREAD = 8 };

typedef struct open_folder {
    vxl_listing listing;
    vxl_file_id id;
    size_t path_length;
} open_folder;

typedef struct source_search {
    vxl_context *context;
    const vxl_batch_job *job;
    const vxl_job_paths *paths;
    vxl_sources *sources;
    vxl_file_id destination;
    vxl_table models;              /* the sources, by their vxl_file_id */
    VXL_LIST(open_folder) folders; /* from the job's source down to the one that is being listed */
    vxl_file_name path;            /* the present entry's, which starts with each of those folders' */
    size_t name_start;             /* where in a path the source's name begins */
} source_search;

size_t vxl_stem_length(const char *name) {
    return strlen(name) - strlen(vxl_path_ends_in(name, ".vxb.gz") ? ".vxb.gz" : vxl_path_extension(name));
}

void vxl_sources_free(vxl_sources *sources) {
    for (size_t i = 0; i < sources->count; i++) {
        vxl_batch_source *source = &sources->at[i];
        free(source->path);
        free(source->output);
        json_decref(source->facts);
        free(source->messages.at);
    }
    free(sources->at);
}

/* The output's extension replaces the source's, or follows it if `keeps_extension`. */
static vxl_status name_output(const source_search *search, vxl_batch_source *source, bool keeps_extension) {
    const vxl_batch_job *job = search->job;
    const size_t stem = keeps_extension ? strlen(source->name) : vxl_stem_length(source->name);
    char *output = vxl_new_text("%.*s%s", (int)stem, source->name,
                                job->makes_tiles ? ".tiles" : job->formats[source->format].format->extension);
    if (!output)
        return VXL_OUT_OF_MEMORY(search->context);
    free(source->output);
    source->output = output;
    source->keeps_extension = keeps_extension;
    return VXL_OK;
}

static vxl_status add_source(source_search *search, const vxl_file_info *file) {
    if (search->sources->count == MOST_SOURCES)
        return VXL_FAIL(search->context, VXL_ERROR_LIMIT, "%s exceeds the limit of 2,097,152 sources",
                        search->job->source);
    VXL_TRY(VXL_RESERVE(search->context, *search->sources, 1));
    vxl_batch_source *source = &search->sources->at[search->sources->count++];
    *source = (vxl_batch_source){vxl_strdup(search->path.text), .bytes = file->bytes, .shard_count = 1};
    if (!source->path)
        return VXL_OUT_OF_MEMORY(search->context);
    source->name = source->path + search->name_start;
    VXL_TRY(name_output(search, source, false));
    return vxl_table_set(search->context, &search->models, &file->id, sizeof file->id, 0);
}

/* Whether the present entry is a batch's result, which it can be if the source folder lies in the
 * destination. A file that has changed, and whose model has gone, is a model of the user's that took a
 * result's name. */
static vxl_status check_for_result(const source_search *search, vxl_file_kind kind, bool *is_result) {
    const vxl_batch_job *job = search->job;
    const char *folder = search->paths->sources.text;
    vxl_file_name path;
    *is_result = strncmp(folder, "../", 3) != 0 &&
                 vxl_name_file(NULL, &path, "%s/%s%s", job->destination, folder,
                               search->path.text + search->name_start) == VXL_OK &&
                 vxl_has_record(job, vxl_output_of_path(job, path.text));
    if (!*is_result || kind == VXL_FOLDER)
        return VXL_OK;
    vxl_provenance made;
    VXL_TRY(
        vxl_load_provenance(search->context, job, search->paths, vxl_output_of_path(job, path.text), &made));
    return made.is_known && !made.model_exists
               ? vxl_is_unchanged_result(search->context, job, path.text, is_result)
               : VXL_OK;
}

/* A link to a folder that is already open is not followed. */
static vxl_status enter_folder(source_search *search, vxl_file_id id) {
    for (size_t i = 0; i < search->folders.count; i++) {
        if (vxl_is_same_id(search->folders.at[i].id, id))
            return VXL_OK;
    }
    const char *path = search->path.text;
    VXL_TRY(VXL_RESERVE(search->context, search->folders, 1));
    open_folder *folder = &search->folders.at[search->folders.count++];
    *folder = (open_folder){.id = id, .path_length = strlen(path) - vxl_path_ends_in(path, "/")};
    return vxl_listing_open(path, &folder->listing) ? VXL_OK : vxl_file_error(search->context, "list", path);
}

static vxl_status visit(source_search *search, const open_folder *folder, const char *entry) {
    vxl_file_name path;
    VXL_TRY(
        vxl_name_file(search->context, &path, "%.*s/%s", (int)folder->path_length, search->path.text, entry));
    search->path = path;
    const char *name = search->path.text + search->name_start;
    if (vxl_path_matches(&search->job->excluded, name))
        return VXL_OK;
    const vxl_file_info file = vxl_info_of_path(path.text);
    if (file.kind == VXL_FOLDER ? vxl_is_same_id(file.id, search->destination)
                                : !vxl_path_matches(&search->job->patterns, name))
        return VXL_OK;
    bool is_result = false;
    VXL_TRY(check_for_result(search, file.kind, &is_result));
    return is_result                 ? VXL_OK
           : file.kind == VXL_FOLDER ? enter_folder(search, file.id)
                                     : add_source(search, &file);
}

static vxl_status search_folder(source_search *search, vxl_file_id id) {
    VXL_TRY(enter_folder(search, id));
    search->name_start = search->folders.at[0].path_length + 1;
    for (size_t count = 0; search->folders.count > 0;) {
        open_folder *folder = &search->folders.at[search->folders.count - 1];
        const char *entry = vxl_listing_next(&folder->listing);
        if (!entry)
            vxl_listing_close(&search->folders.at[--search->folders.count].listing);
        else if (++count > MOST_ENTRIES)
            return VXL_FAIL(search->context, VXL_ERROR_LIMIT,
                            "%s exceeds the limit of 16,777,216 files and folders", search->job->source);
        else if (*entry != '.')
            VXL_TRY(visit(search, folder, entry));
        VXL_TRY(vxl_poll(search->context));
    }
    return VXL_OK;
}

static int compare_outputs(const void *a, const void *b) {
    const vxl_batch_source *one = a;
    const vxl_batch_source *other = b;
    const int order = strcmp(one->output, other->output);
    return order != 0 ? order : strcmp(one->path, other->path);
}

/* Sources that would share an output keep their extensions in it. That can clash with a third source, as
 * a.dae does with a.dae.obj, but whole names are distinct, so it comes to an end. Leaves them sorted. */
static vxl_status resolve_clashes(const source_search *search) {
    vxl_batch_source *all = search->sources->at;
    const size_t count = search->sources->count;
    for (bool has_clash = true; has_clash;) {
        qsort(all, count, sizeof *all, compare_outputs);
        has_clash = false;
        for (size_t first = 0, end = 1; first < count; first = end++) {
            while (end < count && strcmp(all[end].output, all[first].output) == 0)
                end++;
            for (size_t i = first; i < end && end - first > 1; i++) {
                VXL_TRY(name_output(search, &all[i], true));
                has_clash = true;
            }
        }
    }
    return VXL_OK;
}

/* Puts an entry for each further format after each source. */
static vxl_status add_other_formats(const source_search *search) {
    vxl_sources *sources = search->sources;
    const size_t formats = search->job->format_count;
    const size_t models = sources->count;
    VXL_TRY(VXL_RESERVE(search->context, *sources, models * (formats - 1)));
    sources->count = models * formats;
    for (size_t i = sources->count; i-- > 0;)
        sources->at[i] = i % formats == 0 ? sources->at[i / formats] : (vxl_batch_source){0};
    for (size_t i = 0; i < sources->count; i++) {
        const vxl_batch_source *first = &sources->at[i - i % formats];
        vxl_batch_source *source = &sources->at[i];
        if (source == first)
            continue;
        *source = (vxl_batch_source){vxl_strdup(first->path), .format = i % formats, .bytes = first->bytes,
                                     .shard_count = 1};
        if (!source->path)
            return VXL_OUT_OF_MEMORY(search->context);
        source->name = source->path + search->name_start;
        VXL_TRY(name_output(search, source, first->keeps_extension));
    }
    return VXL_OK;
}

static vxl_status mark_replaced_sources(const source_search *search) {
    for (size_t i = 0; i < search->sources->count; i++) {
        vxl_batch_source *source = &search->sources->at[i];
        vxl_file_name output;
        VXL_TRY(vxl_name_file(search->context, &output, "%s/%s", search->job->destination, source->output));
        const vxl_file_info file = vxl_info_of_path(output.text);
        source->would_replace_source = file.kind != VXL_NO_FILE &&
                                       vxl_table_get(&search->models, &file.id, sizeof file.id) != VXL_ABSENT;
    }
    return VXL_OK;
}

static vxl_status find_all(source_search *search) {
    const vxl_batch_job *job = search->job;
    const vxl_file_info file = vxl_info_of_path(job->source);
    if (file.kind == VXL_NO_FILE)
        return vxl_file_error(search->context, "open the source", job->source);
    VXL_TRY(vxl_name_file(search->context, &search->path, "%s", job->source));
    VXL_TRY(file.kind == VXL_FOLDER ? search_folder(search, file.id) : add_source(search, &file));
    if (search->sources->count == 0)
        return VXL_FAIL(search->context, VXL_ERROR_EMPTY, "%s has no %s%s", job->source,
                        vxl_has_key(job, "pattern") ? "file that matches \"pattern\"" : "model",
                        job->excluded.count > 0       ? ", apart from what \"exclude\" leaves out"
                        : vxl_has_key(job, "pattern") ? ""
                                                      : "; \"pattern\" can name other extensions");
    VXL_TRY(resolve_clashes(search));
    VXL_TRY(add_other_formats(search));
    return mark_replaced_sources(search);
}

vxl_status vxl_find_sources(vxl_context *context, const vxl_batch_job *job, const vxl_job_paths *paths,
                            vxl_sources *sources) {
    source_search search = {context,
                            job,
                            paths,
                            sources,
                            vxl_info_of_path(job->destination).id,
                            .name_start = vxl_path_folder_length(job->source)};
    const vxl_status status = find_all(&search);
    for (size_t i = 0; i < search.folders.count; i++)
        vxl_listing_close(&search.folders.at[i].listing);
    free(search.folders.at);
    vxl_table_free(&search.models);
    return status;
}

static int compare_sizes(const void *a, const void *b) {
    const vxl_batch_source *one = *(vxl_batch_source *const *)a;
    const vxl_batch_source *other = *(vxl_batch_source *const *)b;
    if (one->bytes != other->bytes)
        return one->bytes > other->bytes ? -1 : 1;
    return (one > other) - (one < other);
}

vxl_status vxl_share_out_sources(vxl_context *context, const vxl_batch_job *job, uint32_t shard_count,
                                 vxl_sources *sources) {
    assert(shard_count > 0 && sources->count > 0);
    const size_t count = sources->count / job->format_count;
    vxl_batch_source **order = calloc(count, sizeof(vxl_batch_source *));
    if (!order)
        return VXL_OUT_OF_MEMORY(context);
    double all_bytes = 1;
    for (size_t i = 0; i < count; i++) {
        order[i] = &sources->at[i * job->format_count];
        all_bytes += (double)order[i]->bytes;
    }
    qsort(order, count, sizeof(vxl_batch_source *), compare_sizes);
    uint32_t next_shard = 0;
    for (size_t i = 0; i < count; i++) {
        vxl_batch_source *source = order[i];
        const double share = (1 / (double)count + (double)source->bytes / all_bytes) / 2;
        for (size_t format = 0; format < job->format_count; format++)
            source[format].first_shard = next_shard;
        source->shard_count =
            job->makes_tiles ? (uint32_t)vxl_min(shard_count, ceil(SPREAD * share * shard_count)) : 1;
        next_shard =
            (next_shard + (source->shard_count == shard_count ? 1 : source->shard_count)) % shard_count;
    }
    free(order);
    return VXL_OK;
}
