/* A job's sources: finding them, naming their outputs, and sharing them out among shards. */
#pragma once

#include "batch/provenance.h"

typedef enum vxl_outcome {
    VXL_NOT_TRIED, /* not yet, or not by this shard */
    VXL_WRITTEN,
    VXL_SKIPPED,
    VXL_FAILED,
    VXL_MISSING,
    VXL_OUTCOME_COUNT
} vxl_outcome;

/* A model with one of its outputs. It has one of these for each of the job's formats, in a row. */
typedef struct vxl_batch_source {
    char *path;
    const char *name;     /* the end of `path`, relative to the job's `source` */
    char *output;         /* the file or the tileset's folder, relative to the destination */
    size_t format;        /* the output's index among the job's formats */
    bool keeps_extension; /* since another source would otherwise have the same output */
    bool would_replace_source;
    uint64_t bytes;
    uint32_t first_shard, shard_count; /* the shards that work on it, modulo the number of all */

    vxl_outcome outcome;
    bool was_loaded;
    json_t *facts;
    vxl_bytes messages; /* queued for the calling thread: each is a vxl_log_kind byte and a text */
} vxl_batch_source;

typedef VXL_LIST(vxl_batch_source) vxl_sources;

/* Fills an empty list with the sources, sorted by first output. Follow it with vxl_sources_free() whatever it
 * returns. */
vxl_status vxl_find_sources(vxl_context *context, const vxl_batch_job *job, const vxl_job_paths *paths,
                            vxl_sources *sources);
void vxl_sources_free(vxl_sources *sources);

/* Bytes of a source's name without its extension. */
size_t vxl_stem_length(const char *name);

/* Assigns shards by the sources' names and sizes alone, so that every shard finds the same answer. */
vxl_status vxl_share_out_sources(vxl_context *context, const vxl_batch_job *job, uint32_t shard_count,
                                 vxl_sources *sources);

/* This shard's number among the source's shards. From `shard_count` up, it has no share of the source. */
static inline uint32_t vxl_rank_of_shard(const vxl_batch_source *source, const vxl_batch_options *options) {
    return options->shard_count
               ? (options->shard + options->shard_count - source->first_shard) % options->shard_count
               : 0;
}
