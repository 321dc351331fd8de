/* A background pool of one thread, which runs one function at a time. */
#pragma once

#include "base/context.h"

#include <thread_pool.h>

typedef struct vxl_worker {
    vxl_pool pool;
    vxl_status (*task)(void *argument);
    void *argument;
    vxl_status result;
} vxl_worker;

vxl_status vxl_worker_start(vxl_context *context, vxl_worker *worker);
/* Waits for the task before, but not for this one. */
void vxl_worker_submit(vxl_worker *worker, vxl_status (*task)(void *argument), void *argument);
/* Waits for the last task, and returns its status. */
vxl_status vxl_worker_wait(vxl_worker *worker);
/* True if the last task has ended. Otherwise it waits for VXL_POLL_SECONDS at most. */
bool vxl_worker_wait_briefly(vxl_worker *worker);
/* Lets the last task finish. */
void vxl_worker_stop(vxl_worker *worker);
