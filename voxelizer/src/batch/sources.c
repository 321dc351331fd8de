#include "batch/sources.h"

#include "batch/record.h"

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
    vxl_sources *sources;
    struct stat destination;
    vxl_file_name
        within_destination; /* the source folder's path from there, if the sources lie among results */
} search;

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

static vxl_status add_source(const search *looking, const char *path, size_t folder_length, uint64_t bytes) {
    const vxl_batch_job *job = looking->job;
    if (looking->sources->all.count == MOST_SOURCES)
        return VXL_FAIL(looking->context, VXL_ERROR_LIMIT, "%s exceeds the limit of 2,097,152 sources",
                        job->source);
    VXL_TRY(VXL_RESERVE(looking->context, looking->sources->all, 1));
    const char *name = path + folder_length;
    const size_t stem =
        strlen(name) - strlen(vxl_path_ends_in(name, ".vxb.gz") ? ".vxb.gz" : vxl_path_extension(name));
    vxl_batch_source *source = &looking->sources->all.at[looking->sources->all.count++];
    *source = (vxl_batch_source){strdup(path), .bytes = bytes, .shard_count = 1};
    if (!source->path || asprintf(&source->output, "%.*s%s", (int)stem, name,
                                  job->makes_tiles ? ".tiles" : job->format->extension) < 0) {
        source->output = NULL;
        return VXL_OUT_OF_MEMORY(looking->context);
    }
    source->name = source->path + folder_length;
    return VXL_OK;
}

static bool is_own_result(const search *looking, const char *name) {
    vxl_file_name output;
    vxl_file_name record;
    return looking->sources->lie_among_results &&
           vxl_name_file(NULL, &output, "%s%s", looking->within_destination.text, name) == VXL_OK &&
           vxl_name_record(NULL, looking->job, output.text, &record) == VXL_OK &&
           access(record.text, F_OK) == 0;
}

static vxl_status visit(const search *looking, FTS *tree, FTSENT *entry, size_t folder_length) {
    const bool is_hidden = entry->fts_level > 0 && entry->fts_name[0] == '.';
    const char *name = entry->fts_level > 0 ? entry->fts_path + folder_length : "";
    const struct stat *facts = entry->fts_statp;
    switch (entry->fts_info) {
    case FTS_D:
        if (is_hidden || (*name && is_own_result(looking, name)) ||
            (*name && facts->st_dev == looking->destination.st_dev &&
             facts->st_ino == looking->destination.st_ino))
            fts_set(tree, entry, FTS_SKIP);
        return VXL_OK;
    case FTS_DP:
    case FTS_DC:
        return VXL_OK;
    case FTS_DNR:
    case FTS_ERR:
        errno = entry->fts_errno;
        return vxl_file_error(looking->context, "list", entry->fts_path);
    default:
        if (is_hidden || !vxl_path_matches(&looking->job->patterns, name) || is_own_result(looking, name))
            return VXL_OK;
        return add_source(looking, entry->fts_path, folder_length,
                          entry->fts_info == FTS_F ? (uint64_t)facts->st_size : 0);
    }
}

static vxl_status search_folder(const search *looking) {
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
    fts_close(tree);
    return status;
}

static void place_destination(search *looking) {
    vxl_file_name source;
    vxl_file_name destination;
    if (stat(looking->job->destination, &looking->destination) != 0 ||
        !realpath(looking->job->source, source.text) ||
        !realpath(looking->job->destination, destination.text))
        return;
    const size_t length = strlen(destination.text);
    const char *rest = source.text + length;
    looking->sources->lie_among_results =
        strncmp(source.text, destination.text, length) == 0 && (!*rest || *rest == '/');
    if (looking->sources->lie_among_results && *rest)
        vxl_name_file(NULL, &looking->within_destination, "%s/", rest + 1);
}

static int compare_outputs(const void *a, const void *b) {
    const vxl_batch_source *one = a;
    const vxl_batch_source *other = b;
    const int order = strcmp(one->output, other->output);
    return order != 0 ? order : strcmp(one->path, other->path);
}

/* A result may replace another, or a file that is no source, but never a model. */
static vxl_status check_outputs(vxl_context *context, const vxl_batch_job *job, const vxl_sources *sources) {
    for (const vxl_batch_source *source = sources->all.at; source < sources->all.at + sources->all.count;
         source++) {
        vxl_file_name output;
        VXL_TRY(vxl_name_file(context, &output, "%s/%s", job->destination, source->output));
        if (source > sources->all.at && strcmp(source->output, source[-1].output) == 0)
            return VXL_FAIL(context, VXL_ERROR_DATA,
                            "%s and %s collide, since both would give %s; rename one, or narrow \"pattern\"",
                            source[-1].path, source->path, output.text);
        if (vxl_is_same_file(source->path, output.text))
            return VXL_FAIL(context, VXL_ERROR_DATA,
                            "%s would be replaced by its own result; choose another \"destination\"",
                            source->path);
    }
    return VXL_OK;
}

vxl_status vxl_find_sources(vxl_context *context, const vxl_batch_job *job, vxl_sources *sources) {
    *sources = (vxl_sources){0};
    search looking = {context, job, sources};
    struct stat facts;
    if (stat(job->source, &facts) != 0)
        return vxl_file_error(context, "open the source", job->source);
    place_destination(&looking);
    VXL_TRY(S_ISDIR(facts.st_mode) ? search_folder(&looking)
                                   : add_source(&looking, job->source, vxl_path_folder_length(job->source),
                                                (uint64_t)facts.st_size));
    if (sources->all.count == 0)
        return VXL_FAIL(context, VXL_ERROR_EMPTY, "%s has no %s", job->source,
                        vxl_has_key(job, "pattern") ? "file that matches \"pattern\""
                                                    : "model; \"pattern\" can name other extensions");
    qsort(sources->all.at, sources->all.count, sizeof *sources->all.at, compare_outputs);
    return check_outputs(context, job, sources);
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
