/* A run, and a worker: one thread's context and the source that it has in hand. */
#pragma once

#include "base/task_queue.h"
#include "batch/maker.h"
#include "batch/results.h"
#include "batch/sources.h"

enum { VXL_MOST_BYTES_BESIDE_OTHERS = 8 << 20 }; /* of a source's file */

typedef struct vxl_batch {
    vxl_context *caller;
    vxl_batch_options options;
    vxl_batch_job job;
    vxl_sources sources;
    vxl_job_places places;
    vxl_context_options resources; /* the caller's, or else the job's */
    size_t own_count, done_count;  /* of this shard's sources; for the calling thread */
    vxl_mutex gpu_lock;
} vxl_batch;

/* It must not move. */
typedef struct vxl_batch_worker {
    vxl_batch *batch;
    const vxl_batch_job *job; /* the batch's, or `converted` once the source's unit is known */
    vxl_batch_job converted;
    vxl_context *context;
    const vxl_pool_thread *thread; /* NULL unless it works beside others */
    vxl_finder finder;             /* for the inputs that were missing */

    vxl_batch_source *source;
    uint64_t signature;
    vxl_file_name record_path;
    vxl_output scratch; /* only says where there is room */
    vxl_record record;  /* of the source: the last one, and from loading on the next */
    vxl_table noted;    /* the paths and the messages so far */
    json_t *warnings;
    vxl_status noting;
    double done, span; /* of the source: what is over, and what the context's progress stands for */
    bool is_small;     /* enough to run beside others */
    bool is_deferred, has_voxelized;
} vxl_batch_worker;

/* With that share of the run's threads and memory. Follow it with vxl_batch_worker_close() whatever it
 * returns. */
vxl_status vxl_batch_worker_open(vxl_batch *batch, size_t sharers, vxl_batch_worker *worker);
void vxl_batch_worker_close(vxl_batch_worker *worker);

/* Sets the source's outcome, unless it is too large to be done beside others. Fails only if cancelled. */
vxl_status vxl_work_on(vxl_batch_worker *worker, vxl_batch_source *source);
/* On the calling thread. */
void vxl_relay_messages(vxl_batch *batch, vxl_batch_source *source);

/* crew.c: all of this shard's sources. */
vxl_status vxl_work_on_all(vxl_batch *batch);

static inline bool vxl_is_finishing(const vxl_batch *batch) {
    return batch->options.flags & VXL_BATCH_FINISH;
}

/* Whether the last record is of a result that needs no work. */
bool vxl_recall_source(vxl_batch_worker *worker);
/* Gives the job's lengths in the unit of the source in hand; 0 is an unknown one. `job` may change. */
vxl_status vxl_adopt_unit(vxl_batch_worker *worker, double metres_per_unit);
/* Replaces the record with one that has only the inputs that the job names. Loading adds the others. */
vxl_status vxl_begin_record(vxl_batch_worker *worker);
/* Sets these facts, which may be NULL for lack of memory, and releases them. */
vxl_status vxl_add_facts(vxl_batch_worker *worker, json_t *facts);

/* one_file.c and tiles/tileset.c: each sets the outcome if it succeeds. VXL_ERROR_INCOMPLETE is for what
 * finishing finds missing. */
vxl_status vxl_make_file(vxl_batch_worker *worker);
vxl_status vxl_make_tileset(vxl_batch_worker *worker);

/* statistics.c: fills in the counts. NULL if memory ran out. */
json_t *vxl_batch_statistics(const vxl_batch *batch, vxl_batch_report *report);
