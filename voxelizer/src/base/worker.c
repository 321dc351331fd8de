#include "base/worker.h"

static vxl_status run_task(void *argument, size_t number, const vxl_pool_thread *thread) {
    (void)number;
    (void)thread;
    vxl_worker *worker = argument;
    worker->result = worker->task(worker->argument);
    return VXL_OK;
}

vxl_status vxl_worker_start(vxl_context *context, vxl_worker *worker) {
    vxl_pool_start(&worker->pool,
                   (vxl_task_plan){run_task, worker, SIZE_MAX, 1, 0, VXL_LARGE_STACK_BYTES, true});
    if (worker->pool.helper_count > 0)
        return VXL_OK;
    vxl_pool_stop(&worker->pool);
    return VXL_FAIL(context, VXL_ERROR_MEMORY, "cannot start a thread");
}

void vxl_worker_submit(vxl_worker *worker, vxl_status (*task)(void *argument), void *argument) {
    vxl_pool_finish(&worker->pool);
    worker->task = task;
    worker->argument = argument;
    vxl_pool_allow(&worker->pool, 1);
}

vxl_status vxl_worker_wait(vxl_worker *worker) {
    vxl_pool_finish(&worker->pool);
    return worker->result;
}

bool vxl_worker_wait_briefly(vxl_worker *worker) {
    return !vxl_pool_step(&worker->pool, worker->pool.allowed, VXL_POLL_SECONDS);
}

void vxl_worker_stop(vxl_worker *worker) {
    vxl_pool_finish(&worker->pool);
    vxl_pool_stop(&worker->pool);
}
