/* A job's sources: finding them, naming their outputs, and sharing them out among shards. */
#pragma once

#include "batch/job.h"

typedef struct vxl_job_places vxl_job_places;

typedef enum vxl_outcome {
    VXL_NOT_TRIED, /* yet, or by this shard */
    VXL_WRITTEN,
    VXL_SKIPPED,
    VXL_FAILED,
    VXL_MISSING,
    VXL_OUTCOME_COUNT
} vxl_outcome;

typedef struct vxl_batch_source {
    char *path;
    const char *name;     /* the end of that, within the job's `source` */
    char *output;         /* within the destination; of a tileset, its folder */
    bool keeps_extension; /* in its output, which another source would have too */
    bool would_replace_source;
    uint64_t bytes;
    uint32_t first_shard, shard_count; /* those that work on it, which wrap around */

    vxl_outcome outcome;
    bool was_loaded;
    json_t *facts;
    vxl_bytes messages; /* that wait for the calling thread: each a severity and a text */
} vxl_batch_source;

typedef struct vxl_sources {
    VXL_LIST(vxl_batch_source) all; /* by output */
} vxl_sources;

/* The destination must be there. Follow it with vxl_sources_free() whatever it returns. */
vxl_status vxl_find_sources(vxl_context *context, const vxl_batch_job *job, const vxl_job_places *places,
                            vxl_sources *sources);
void vxl_sources_free(vxl_sources *sources);

/* Bytes of a source's name without its extension. */
size_t vxl_stem_length(const char *name);

/* From their names and sizes alone, so that every shard finds the same. */
vxl_status vxl_share_out_sources(vxl_context *context, const vxl_batch_job *job, uint32_t shard_count,
                                 vxl_sources *sources);

/* Which of the source's shards this one is. It has no share if that is `shard_count` or more. */
static inline uint32_t vxl_rank_of_shard(const vxl_batch_source *source, const vxl_batch_options *options) {
    return options->shard_count
               ? (options->shard + options->shard_count - source->first_shard) % options->shard_count
               : 0;
}
