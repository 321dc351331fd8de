#include "batch/sources.h"

#include "batch/maker.h"
#include "batch/results.h"

#include <errno.h>
#include <fts.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Links may lead to the same folders again and again. */
enum { MOST_SOURCES = 1 << 21, MOST_ENTRIES = 1 << 24 };
/* A tileset's source goes to this many times its fair share of the shards, since its size is a poor guide. */
enum { SPREAD = 8 };

typedef struct search {
    vxl_context *context;
    const vxl_batch_job *job;
    const vxl_job_places *places;
    vxl_sources *sources;
    struct stat destination;
    bool is_in_destination;
    vxl_file_name within_destination; /* the source folder's path from there, if it is */
    vxl_table models;                 /* the sources, by device and inode */
} search;

size_t vxl_stem_length(const char *name) {
    return strlen(name) - strlen(vxl_path_ends_in(name, ".vxb.gz") ? ".vxb.gz" : vxl_path_extension(name));
}

void vxl_sources_free(vxl_sources *sources) {
    for (size_t i = 0; i < sources->all.count; i++) {
        vxl_batch_source *source = &sources->all.at[i];
        free(source->path);
        free(source->output);
        json_decref(source->facts);
        free(source->messages.at);
    }
    free(sources->all.at);
}

/* In place of the source's extension, or after it. */
static vxl_status name_output(const search *looking, vxl_batch_source *source, bool keeps_extension) {
    const vxl_batch_job *job = looking->job;
    const size_t stem = keeps_extension ? strlen(source->name) : vxl_stem_length(source->name);
    char *output = NULL;
    if (asprintf(&output, "%.*s%s", (int)stem, source->name,
                 job->makes_tiles ? ".tiles" : job->format->extension) < 0)
        return VXL_OUT_OF_MEMORY(looking->context);
    free(source->output);
    source->output = output;
    source->keeps_extension = keeps_extension;
    return VXL_OK;
}

static vxl_status add_source(search *looking, const char *path, size_t folder_length,
                             const struct stat *facts) {
    const vxl_batch_job *job = looking->job;
    if (looking->sources->all.count == MOST_SOURCES)
        return VXL_FAIL(looking->context, VXL_ERROR_LIMIT, "%s exceeds the limit of 2,097,152 sources",
                        job->source);
    VXL_TRY(VXL_RESERVE(looking->context, looking->sources->all, 1));
    vxl_batch_source *source = &looking->sources->all.at[looking->sources->all.count++];
    *source = (vxl_batch_source){strdup(path), .bytes = (uint64_t)facts->st_size, .shard_count = 1};
    if (!source->path)
        return VXL_OUT_OF_MEMORY(looking->context);
    source->name = source->path + folder_length;
    VXL_TRY(name_output(looking, source, false));
    return vxl_table_set(looking->context, &looking->models, (uint64_t[]){facts->st_dev, facts->st_ino},
                         2 * sizeof(uint64_t), 0);
}

/* `output` gets its path within the destination. */
static bool has_record(const search *looking, const char *name, vxl_file_name *output) {
    return looking->is_in_destination &&
           vxl_name_file(NULL, output, "%s%s", looking->within_destination.text, name) == VXL_OK &&
           vxl_has_record(looking->job, output->text);
}

/* A file that has changed, and whose model has gone, is a model of the user's that took a result's name. */
static vxl_status check_for_result(const search *looking, const char *name, bool *is_result) {
    const vxl_batch_job *job = looking->job;
    vxl_file_name output;
    vxl_maker maker = {0};
    *is_result = has_record(looking, name, &output);
    if (*is_result)
        VXL_TRY(vxl_recall_maker(looking->context, job, looking->places, output.text, &maker));
    if (!maker.is_known || maker.model_exists)
        return VXL_OK;
    vxl_file_name path;
    VXL_TRY(vxl_name_file(looking->context, &path, "%s/%s", job->destination, output.text));
    return vxl_is_unchanged_result(looking->context, job, path.text, is_result);
}

static vxl_status visit(search *looking, FTS *tree, FTSENT *entry, size_t folder_length) {
    const bool is_hidden = entry->fts_level > 0 && entry->fts_name[0] == '.';
    const char *name = entry->fts_level > 0 ? entry->fts_path + folder_length : "";
    const bool is_excluded = *name && vxl_path_matches(&looking->job->excluded, name);
    const struct stat *facts = entry->fts_statp;
    vxl_file_name output;
    bool is_result = false;
    switch (entry->fts_info) {
    case FTS_D:
        if (is_hidden || (*name && (is_excluded || has_record(looking, name, &output))) ||
            (*name && facts->st_dev == looking->destination.st_dev &&
             facts->st_ino == looking->destination.st_ino))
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
        return vxl_file_error(looking->context, "list", entry->fts_path);
    default:
        if (is_hidden || is_excluded || !vxl_path_matches(&looking->job->patterns, name))
            return VXL_OK;
        VXL_TRY(check_for_result(looking, name, &is_result));
        if (is_result)
            return VXL_OK;
        return add_source(looking, entry->fts_path, folder_length,
                          entry->fts_info == FTS_F ? facts : &(struct stat){0});
    }
}

static vxl_status search_folder(search *looking) {
    const char *folder = looking->job->source;
    vxl_file_name root;
    VXL_TRY(vxl_name_file(looking->context, &root, "%s", folder));
    FTS *tree = fts_open((char *[]){root.text, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!tree)
        return vxl_file_error(looking->context, "list", folder);
    vxl_status status = VXL_OK;
    size_t count = 0;
    for (FTSENT *entry = NULL; status == VXL_OK && (entry = fts_read(tree));) {
        status = ++count > MOST_ENTRIES
                     ? VXL_FAIL(looking->context, VXL_ERROR_LIMIT,
                                "%s exceeds the limit of 16,777,216 files and folders", folder)
                     : vxl_poll(looking->context);
        if (status == VXL_OK)
            status = visit(looking, tree, entry, strlen(folder) + (strcmp(folder, "/") != 0));
    }
    if (status == VXL_OK && errno != 0) /* fts_read() clears it at the true end */
        status = vxl_file_error(looking->context, "list", folder);
    fts_close(tree);
    return status;
}

/* The rest of the path, which is "" or starts with a slash; NULL if it lies elsewhere. */
static const char *path_within(const char *path, const char *folder) {
    const size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/') ? path + length
                                                                                        : NULL;
}

static void place_destination(search *looking) {
    vxl_file_name source;
    vxl_file_name destination;
    if (stat(looking->job->destination, &looking->destination) != 0 ||
        !realpath(looking->job->source, source.text) ||
        !realpath(looking->job->destination, destination.text))
        return;
    const char *rest = path_within(source.text, destination.text);
    looking->is_in_destination = rest;
    if (rest && *rest)
        vxl_name_file(NULL, &looking->within_destination, "%s/", rest + 1);
}

static int compare_outputs(const void *a, const void *b) {
    const vxl_batch_source *one = a;
    const vxl_batch_source *other = b;
    const int order = strcmp(one->output, other->output);
    return order != 0 ? order : strcmp(one->path, other->path);
}

/* Sources that would share an output keep their extensions in it. That can clash with a third source, as
 * a.dae does with a.dae.obj, but whole names are distinct, so it comes to an end. Leaves them sorted. */
static vxl_status resolve_clashes(const search *looking) {
    vxl_batch_source *all = looking->sources->all.at;
    const size_t count = looking->sources->all.count;
    for (bool has_clash = true; has_clash;) {
        qsort(all, count, sizeof *all, compare_outputs);
        has_clash = false;
        for (size_t first = 0, end = 1; first < count; first = end++) {
            while (end < count && strcmp(all[end].output, all[first].output) == 0)
                end++;
            for (size_t i = first; i < end && end - first > 1; i++) {
                VXL_TRY(name_output(looking, &all[i], true));
                has_clash = true;
            }
        }
    }
    return VXL_OK;
}

static vxl_status mark_replaced_sources(const search *looking) {
    for (size_t i = 0; i < looking->sources->all.count; i++) {
        vxl_batch_source *source = &looking->sources->all.at[i];
        vxl_file_name output;
        struct stat facts;
        VXL_TRY(vxl_name_file(looking->context, &output, "%s/%s", looking->job->destination, source->output));
        source->would_replace_source =
            stat(output.text, &facts) == 0 &&
            vxl_table_get(&looking->models, (uint64_t[]){facts.st_dev, facts.st_ino}, 2 * sizeof(uint64_t)) !=
                VXL_ABSENT;
    }
    return VXL_OK;
}

static vxl_status find_all(search *looking) {
    const vxl_batch_job *job = looking->job;
    vxl_sources *sources = looking->sources;
    struct stat facts;
    if (stat(job->source, &facts) != 0)
        return vxl_file_error(looking->context, "open the source", job->source);
    place_destination(looking);
    VXL_TRY(S_ISDIR(facts.st_mode)
                ? search_folder(looking)
                : add_source(looking, job->source, vxl_path_folder_length(job->source), &facts));
    if (sources->all.count == 0)
        return VXL_FAIL(looking->context, VXL_ERROR_EMPTY, "%s has no %s%s", job->source,
                        vxl_has_key(job, "pattern") ? "file that matches \"pattern\"" : "model",
                        job->excluded.count > 0       ? ", apart from what \"exclude\" leaves out"
                        : vxl_has_key(job, "pattern") ? ""
                                                      : "; \"pattern\" can name other extensions");
    VXL_TRY(resolve_clashes(looking));
    return mark_replaced_sources(looking);
}

vxl_status vxl_find_sources(vxl_context *context, const vxl_batch_job *job, const vxl_job_places *places,
                            vxl_sources *sources) {
    *sources = (vxl_sources){0};
    search looking = {context, job, places, sources};
    const vxl_status status = find_all(&looking);
    vxl_table_free(&looking.models);
    return status;
}

static int compare_sizes(const void *a, const void *b, void *all) {
    const vxl_batch_source *one = (const vxl_batch_source *)all + *(const uint32_t *)a;
    const vxl_batch_source *other = (const vxl_batch_source *)all + *(const uint32_t *)b;
    if (one->bytes != other->bytes)
        return one->bytes > other->bytes ? -1 : 1;
    return (one > other) - (one < other);
}

vxl_status vxl_share_out_sources(vxl_context *context, const vxl_batch_job *job, uint32_t shard_count,
                                 vxl_sources *sources) {
    const size_t count = sources->all.count;
    uint32_t *order = calloc(count, sizeof *order);
    if (!order)
        return VXL_OUT_OF_MEMORY(context);
    double all_bytes = 1;
    for (uint32_t i = 0; i < count; i++) {
        order[i] = i;
        all_bytes += (double)sources->all.at[i].bytes;
    }
    qsort_r(order, count, sizeof *order, compare_sizes, sources->all.at);
    uint32_t next_shard = 0;
    for (size_t i = 0; i < count; i++) {
        vxl_batch_source *source = &sources->all.at[order[i]];
        const double share = (1 / (double)count + (double)source->bytes / all_bytes) / 2;
        source->first_shard = next_shard;
        source->shard_count =
            job->makes_tiles ? (uint32_t)vxl_min(shard_count, ceil(SPREAD * share * shard_count)) : 1;
        next_shard =
            (next_shard + (source->shard_count == shard_count ? 1 : source->shard_count)) % shard_count;
    }
    free(order);
    return VXL_OK;
}
