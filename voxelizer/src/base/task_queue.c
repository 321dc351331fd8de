#include "base/task_queue.h"

#include <assert.h>

vxl_status vxl_check_cancelled(const vxl_pool_thread *thread) {
    const vxl_task_queue *queue = (const vxl_task_queue *)thread->pool;
    VXL_TRY(queue->pool.failure);
    return thread->number == 0 ? vxl_poll(queue->context) : VXL_OK;
}

void vxl_task_queue_start(vxl_context *context, vxl_task_plan plan, vxl_task_queue *queue) {
    assert(plan.lookahead >= 1 || plan.tasks == 0);
    *queue = (vxl_task_queue){.context = context};
    vxl_pool_start(&queue->pool, plan);
}

vxl_status vxl_task_queue_take(vxl_task_queue *queue) {
    vxl_pool *pool = &queue->pool;
    assert(queue->taken < pool->plan.tasks);
    if (queue->taken++ > 0)
        vxl_pool_allow(pool, 1);
    while (vxl_pool_step(pool, queue->taken, VXL_POLL_SECONDS))
        vxl_pool_fail(pool, vxl_check_cancelled(&(vxl_pool_thread){pool}));
    const vxl_status status = pool->failure;
    return status == VXL_ERROR_MEMORY ? VXL_OUT_OF_MEMORY(queue->context) : status;
}

void vxl_task_queue_stop(vxl_task_queue *queue) {
    vxl_pool_stop(&queue->pool);
    *queue = (vxl_task_queue){0};
}

vxl_status vxl_run_tasks(vxl_context *context, vxl_task_fn run, void *argument, size_t tasks,
                         size_t threads) {
    vxl_task_queue queue;
    vxl_task_queue_start(context, (vxl_task_plan){run, argument, tasks, threads, tasks}, &queue);
    vxl_status status = VXL_OK;
    while (queue.taken < tasks && status == VXL_OK)
        status = vxl_task_queue_take(&queue);
    vxl_task_queue_stop(&queue);
    return status;
}
