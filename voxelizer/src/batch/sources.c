#include "batch/sources.h"

#include "batch/results.h"

#include <errno.h>
#include <fts.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The search needs limits, since links may lead to the same folders again and again. */
enum { MOST_SOURCES = 1 << 21, MOST_ENTRIES = 1 << 24 };
/* A tileset's source goes to this many times its fair share of the shards, since its size is a poor guide. */
enum { SPREAD = 8 };

typedef struct source_search {
    vxl_context *context;
    const vxl_batch_job *job;
    const vxl_job_paths *paths;
    vxl_sources *sources;
    struct stat destination;
    vxl_table models; /* the sources, by device and inode */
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
    char *output = NULL;
    if (asprintf(&output, "%.*s%s", (int)stem, source->name,
                 job->makes_tiles ? ".tiles" : job->format->extension) < 0)
        return VXL_OUT_OF_MEMORY(search->context);
    free(source->output);
    source->output = output;
    source->keeps_extension = keeps_extension;
    return VXL_OK;
}

static vxl_status add_source(source_search *search, const char *path, size_t folder_length,
                             const struct stat *file) {
    const vxl_batch_job *job = search->job;
    if (search->sources->count == MOST_SOURCES)
        return VXL_FAIL(search->context, VXL_ERROR_LIMIT, "%s exceeds the limit of 2,097,152 sources",
                        job->source);
    VXL_TRY(VXL_RESERVE(search->context, *search->sources, 1));
    vxl_batch_source *source = &search->sources->at[search->sources->count++];
    *source = (vxl_batch_source){strdup(path), .bytes = (uint64_t)file->st_size, .shard_count = 1};
    if (!source->path)
        return VXL_OUT_OF_MEMORY(search->context);
    source->name = source->path + folder_length;
    VXL_TRY(name_output(search, source, false));
    return vxl_table_set(search->context, &search->models, (uint64_t[]){file->st_dev, file->st_ino},
                         2 * sizeof(uint64_t), 0);
}

/* Whether a batch wrote the file or folder `name` of the source folder, which must then lie in the
 * destination. `output` gets its path from there. */
static bool has_record(const source_search *search, const char *name, vxl_file_name *output) {
    return strncmp(search->paths->sources.text, "../", 3) != 0 &&
           vxl_name_file(NULL, output, "%s%s", search->paths->sources.text, name) == VXL_OK &&
           vxl_has_record(search->job, output->text);
}

/* A file that has changed, and whose model has gone, is a model of the user's that took a result's name. */
static vxl_status check_for_result(const source_search *search, const char *name, bool *is_result) {
    const vxl_batch_job *job = search->job;
    vxl_file_name output;
    vxl_provenance provenance = {0};
    *is_result = has_record(search, name, &output);
    if (*is_result)
        VXL_TRY(vxl_load_provenance(search->context, job, search->paths, output.text, &provenance));
    if (!provenance.is_known || provenance.model_exists)
        return VXL_OK;
    vxl_file_name path;
    VXL_TRY(vxl_name_file(search->context, &path, "%s/%s", job->destination, output.text));
    return vxl_is_unchanged_result(search->context, job, path.text, is_result);
}

static vxl_status visit(source_search *search, FTS *tree, FTSENT *entry, size_t folder_length) {
    const bool is_hidden = entry->fts_level > 0 && entry->fts_name[0] == '.';
    const char *name = entry->fts_level > 0 ? entry->fts_path + folder_length : "";
    const bool is_excluded = *name && vxl_path_matches(&search->job->excluded, name);
    const struct stat *file = entry->fts_statp;
    vxl_file_name output;
    bool is_result = false;
    switch (entry->fts_info) {
    case FTS_D:
        if (is_hidden || (*name && (is_excluded || has_record(search, name, &output))) ||
            (*name && file->st_dev == search->destination.st_dev &&
             file->st_ino == search->destination.st_ino))
            fts_set(tree, entry, FTS_SKIP);
        return VXL_OK;
    case FTS_DP:
    case FTS_DC:
        return VXL_OK;
    case FTS_DNR:
    case FTS_ERR:
        if (is_excluded)
            return VXL_OK;
        errno = entry->fts_errno;
        return vxl_file_error(search->context, "list", entry->fts_path);
    default:
        if (is_hidden || is_excluded || !vxl_path_matches(&search->job->patterns, name))
            return VXL_OK;
        VXL_TRY(check_for_result(search, name, &is_result));
        if (is_result)
            return VXL_OK;
        return add_source(search, entry->fts_path, folder_length,
                          entry->fts_info == FTS_F ? file : &(struct stat){0});
    }
}

static vxl_status search_folder(source_search *search) {
    const char *folder = search->job->source;
    vxl_file_name root;
    VXL_TRY(vxl_name_file(search->context, &root, "%s", folder));
    FTS *tree = fts_open((char *[]){root.text, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!tree)
        return vxl_file_error(search->context, "list", folder);
    vxl_status status = VXL_OK;
    size_t count = 0;
    for (FTSENT *entry = NULL; status == VXL_OK && (entry = fts_read(tree));) {
        status = ++count > MOST_ENTRIES
                     ? VXL_FAIL(search->context, VXL_ERROR_LIMIT,
                                "%s exceeds the limit of 16,777,216 files and folders", folder)
                     : vxl_poll(search->context);
        if (status == VXL_OK)
            status = visit(search, tree, entry, strlen(folder) + (strcmp(folder, "/") != 0));
    }
    if (status == VXL_OK && errno != 0) /* fts_read() clears it at the true end */
        status = vxl_file_error(search->context, "list", folder);
    fts_close(tree);
    return status;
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

static vxl_status mark_replaced_sources(const source_search *search) {
    for (size_t i = 0; i < search->sources->count; i++) {
        vxl_batch_source *source = &search->sources->at[i];
        vxl_file_name output;
        struct stat file;
        VXL_TRY(vxl_name_file(search->context, &output, "%s/%s", search->job->destination, source->output));
        source->would_replace_source = stat(output.text, &file) == 0 &&
                                       vxl_table_get(&search->models, (uint64_t[]){file.st_dev, file.st_ino},
                                                     2 * sizeof(uint64_t)) != VXL_ABSENT;
    }
    return VXL_OK;
}

static vxl_status find_all(source_search *search) {
    const vxl_batch_job *job = search->job;
    vxl_sources *sources = search->sources;
    struct stat file;
    if (stat(job->source, &file) != 0)
        return vxl_file_error(search->context, "open the source", job->source);
    stat(job->destination, &search->destination);
    VXL_TRY(S_ISDIR(file.st_mode)
                ? search_folder(search)
                : add_source(search, job->source, vxl_path_folder_length(job->source), &file));
    if (sources->count == 0)
        return VXL_FAIL(search->context, VXL_ERROR_EMPTY, "%s has no %s%s", job->source,
                        vxl_has_key(job, "pattern") ? "file that matches \"pattern\"" : "model",
                        job->excluded.count > 0       ? ", apart from what \"exclude\" leaves out"
                        : vxl_has_key(job, "pattern") ? ""
                                                      : "; \"pattern\" can name other extensions");
    VXL_TRY(resolve_clashes(search));
    return mark_replaced_sources(search);
}

vxl_status vxl_find_sources(vxl_context *context, const vxl_batch_job *job, const vxl_job_paths *paths,
                            vxl_sources *sources) {
    *sources = (vxl_sources){0};
    source_search search = {context, job, paths, sources};
    const vxl_status status = find_all(&search);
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
    vxl_batch_source **order = calloc(sources->count, sizeof(vxl_batch_source *));
    if (!order)
        return VXL_OUT_OF_MEMORY(context);
    double all_bytes = 1;
    for (size_t i = 0; i < sources->count; i++) {
        order[i] = &sources->at[i];
        all_bytes += (double)order[i]->bytes;
    }
    qsort(order, sources->count, sizeof(vxl_batch_source *), compare_sizes);
    uint32_t next_shard = 0;
    for (size_t i = 0; i < sources->count; i++) {
        vxl_batch_source *source = order[i];
        const double share = (1 / (double)sources->count + (double)source->bytes / all_bytes) / 2;
        source->first_shard = next_shard;
        source->shard_count =
            job->makes_tiles ? (uint32_t)vxl_min(shard_count, ceil(SPREAD * share * shard_count)) : 1;
        next_shard =
            (next_shard + (source->shard_count == shard_count ? 1 : source->shard_count)) % shard_count;
    }
    free(order);
    return VXL_OK;
}
