/* The state of a batch, and of its workers. A worker has its own context, and does one source at a time. */
#pragma once

#include "base/task_queue.h"
#include "batch/results.h"
#include "batch/sources.h"

/* Small sources run in parallel, one to a thread. A source with a larger file is never small. */
enum { VXL_MOST_SMALL_BYTES = 8 << 20 };

typedef struct vxl_batch_worker vxl_batch_worker;

typedef struct vxl_batch {
    vxl_context *caller;
    vxl_batch_options options;
    vxl_batch_job job;
    vxl_sources sources;
    vxl_job_paths paths;
    /* Calls vxl_work_on() for each output of one model that has not been tried. `first` is that of the job's
     * first format. Fails only if cancelled. */
    vxl_status (*make_results)(vxl_batch_worker *worker, vxl_batch_source *first);
    vxl_context_options resources; /* the caller's, or else the job's */
    size_t own_count, done_count;  /* this shard's models; only the calling thread uses these */
    vxl_mutex gpu_lock;
} vxl_batch;

/* A worker must not move. */
struct vxl_batch_worker {
    vxl_batch *batch;
    const vxl_batch_job *job; /* the batch's, or `converted` once the source's unit is known */
    vxl_batch_job converted;
    vxl_context *context;
    const vxl_pool_thread *thread; /* NULL unless it runs in parallel with other workers */
    vxl_finder finder;             /* looks again for inputs that were missing */

    vxl_batch_source *source;
    uint64_t signature;
    vxl_file_name output_path, record_path;
    vxl_output scratch; /* never opened: its path says where scratch files go */
    vxl_record record;  /* the source's earlier record, and its new one once loading begins */
    vxl_table seen;     /* the inputs and the messages so far, so that none is repeated */
    json_t *warnings;
    vxl_status callback_status; /* a failure in a callback that cannot return one */
    double done, span;          /* the shares of the source that are done, and that the present step covers */
    bool is_small, has_voxelized;
    bool is_deferred; /* the source proved too large, and waits until it can have all threads */
};

/* The worker gets one of `sharers` equal shares of the batch's threads and memory. Close it whatever this
 * returns. */
vxl_status vxl_batch_worker_open(vxl_batch *batch, size_t sharers, vxl_batch_worker *worker);
void vxl_batch_worker_close(vxl_batch_worker *worker);

/* Makes the file or the tileset of a worker's source, and sets its outcome on success. It returns
 * VXL_ERROR_INCOMPLETE if the batch is finishing and finds some of the result missing. */
typedef vxl_status (*vxl_make_fn)(vxl_batch_worker *worker, void *user);

/* Does one source and sets its outcome, unless the source is deferred. Fails only if cancelled. */
vxl_status vxl_work_on(vxl_batch_worker *worker, vxl_batch_source *source, vxl_make_fn make, void *user);
/* Logs the source's queued messages. Only the thread that started the batch may call it. */
void vxl_relay_messages(vxl_batch *batch, vxl_batch_source *source);

static inline bool vxl_is_finishing(const vxl_batch *batch) {
    return batch->options.flags & VXL_BATCH_FINISH;
}

/* Loads the source's earlier record, and says whether its settings and files are unchanged. */
bool vxl_is_up_to_date(vxl_batch_worker *worker);
/* Whether another output of the same model is up to date. It may replace the context's message. */
bool vxl_is_other_up_to_date(vxl_batch_worker *worker, const vxl_batch_source *other);
/* Converts the job's lengths to the model's unit, which is 0 if unknown. It may change `worker->job`. */
vxl_status vxl_use_model_unit(vxl_batch_worker *worker, double metres_per_unit);
/* Replaces the record with one that has only the model as its input. Loading adds the others. */
vxl_status vxl_begin_record(vxl_batch_worker *worker);
/* Lists a file in the record as an input, as it is now. */
void vxl_add_input(vxl_batch_worker *worker, const char *path);
/* Adds the inputs, facts and warnings of work that was done for another of the model's outputs. Its time
 * counts only for that one. */
vxl_status vxl_inherit_record(vxl_batch_worker *worker, const vxl_record *shared);
/* Merges `facts` into the record's, and releases them. They may be NULL for lack of memory. */
vxl_status vxl_add_facts(vxl_batch_worker *worker, json_t *facts);
