/* Tasks that run on several threads, and whose results the calling thread takes in order. It runs tasks too
 * while the next result is not ready. */
#pragma once

#include "base/context.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct vxl_task_queue vxl_task_queue;

/* One of a queue's threads. Number 0 is the calling one. */
typedef struct vxl_pool_thread {
    vxl_task_queue *queue;
    size_t number;
    pthread_t thread;
} vxl_pool_thread;

/* Leaves the context alone. The queue gives VXL_ERROR_MEMORY its message. */
typedef vxl_status (*vxl_queued_fn)(void *argument, size_t task, const vxl_pool_thread *hand);

typedef struct vxl_task_plan {
    vxl_queued_fn run;
    void *argument;
    size_t tasks, threads;
    size_t window;      /* task n starts only once the caller has taken the one after task n - window */
    size_t stack_bytes; /* 0 for a small one */
} vxl_task_plan;

/* Zeroed, it is stopped. It must not move while it runs. */
struct vxl_task_queue {
    vxl_task_plan plan;
    vxl_context *context;
    vxl_pool_thread *hands;
    size_t hand_count;
    pthread_mutex_t lock;
    pthread_cond_t has_room, has_result;
    size_t claimed, taken, released;
    bool *finished;     /* by task, modulo the window */
    atomic_int failure; /* the first, as a vxl_status */
};

/* Runs on fewer threads if no more can start. Follow it with vxl_task_queue_stop() whatever it returns. */
vxl_status vxl_task_queue_start(vxl_context *context, vxl_task_plan plan, vxl_task_queue *queue);
/* Returns once task number `taken` has finished, and counts it. Fails if any task has. */
vxl_status vxl_task_queue_take(vxl_task_queue *queue);
/* Abandons the remaining tasks, and returns when none runs. */
void vxl_task_queue_stop(vxl_task_queue *queue);

/* All three, for tasks whose order does not matter. */
vxl_status vxl_run_tasks(vxl_context *context, vxl_queued_fn run, void *argument, size_t tasks,
                          size_t threads);

/* A long task asks this now and then, and returns what it gets unless that is VXL_OK. */
vxl_status vxl_check_cancelled(const vxl_pool_thread *hand);
