/* A thread pool that works for a context: the calling thread takes the tasks' results in order, and asks the
 * context whether to go on. Tasks must not touch the context. The queue gives VXL_ERROR_MEMORY its message.
 */
#pragma once

#include "base/context.h"

#include <thread_pool.h>

/* Zeroed, it is stopped. It must not move while it runs. */
typedef struct vxl_task_queue {
    vxl_pool pool;        /* first, so that a task can find the queue from it */
    vxl_context *context; /* NULL while it is stopped */
    size_t taken;
} vxl_task_queue;

/* Task n starts only once the caller has asked for the one after task n - lookahead, so `lookahead` buffers
 * can hold the results in turn. */
void vxl_task_queue_start(vxl_context *context, vxl_task_plan plan, vxl_task_queue *queue);
/* Runs tasks until task number `taken` has finished, and counts it. Fails if any task has. */
vxl_status vxl_task_queue_take(vxl_task_queue *queue);
/* Abandons the remaining tasks, and returns when none runs. */
void vxl_task_queue_stop(vxl_task_queue *queue);

/* Runs tasks 0 to tasks - 1 in any order, and returns the first failure. */
vxl_status vxl_run_tasks(vxl_context *context, vxl_task_fn run, void *argument, size_t tasks, size_t threads);

/* A queue's long task calls this now and then, and returns what it gets unless that is VXL_OK. */
vxl_status vxl_check_cancelled(const vxl_pool_thread *thread);

/* Runs on any thread, so it leaves the context alone and keeps its outcome with its own data. */
typedef void (*vxl_indexed_fn)(void *argument, size_t index);

typedef struct vxl_progress_range {
    vxl_stage stage;
    double from, to;
} vxl_progress_range;

/* A loop whose steps cannot fail and may call other people's libraries, on the context's threads. It fails
 * only when cancelled, and some steps have then not run. With an empty range there is no progress and no
 * cancelling, and `context` may be NULL for the calling thread alone. */
vxl_status vxl_parallel(vxl_context *context, vxl_progress_range range, size_t count, vxl_indexed_fn task,
                        void *argument);
