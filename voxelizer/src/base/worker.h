/* A private thread that runs one task at a time. */
#pragma once

#include "base/context.h"

#include <pthread.h>

/* pthread_cond_wait() for VXL_POLL_SECONDS at most. */
void vxl_wait_briefly(pthread_cond_t *condition, pthread_mutex_t *lock);

typedef vxl_status (*vxl_task_fn)(void *argument);

typedef struct vxl_worker {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    vxl_task_fn task; /* NULL while idle */
    void *argument;
    vxl_status result;
    bool stopping;
} vxl_worker;

vxl_status vxl_worker_start(vxl_context *context, vxl_worker *worker);
/* Waits for the task before, and returns as soon as this one is handed over. */
void vxl_worker_submit(vxl_worker *worker, vxl_task_fn task, void *argument);
/* The last task's status. */
vxl_status vxl_worker_wait(vxl_worker *worker);
/* Whether the last task has ended, after waiting VXL_POLL_SECONDS at most. */
bool vxl_worker_wait_briefly(vxl_worker *worker);
/* Lets the last task finish. */
void vxl_worker_stop(vxl_worker *worker);
