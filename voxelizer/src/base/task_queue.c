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

typedef struct loop {
    vxl_indexed_fn body;
    void *argument;
} loop;

static vxl_status run_body(void *argument, size_t index, const vxl_pool_thread *thread) {
    (void)thread;
    const loop *own = argument;
    own->body(own->argument, index);
    return VXL_OK;
}

vxl_status vxl_parallel(vxl_context *context, vxl_progress_range range, size_t count, vxl_indexed_fn task,
                        void *argument) {
    /* Memory is the bottleneck well before this, and each thread reserves address space. */
    enum { MAX_THREADS = 16 };
    if (!context || (count == 1 && range.to <= range.from)) {
        for (size_t index = 0; index < count; index++)
            task(argument, index);
        return VXL_OK;
    }
    loop own = {task, argument};
    const size_t threads = context->threads < MAX_THREADS ? context->threads : MAX_THREADS;
    vxl_pool pool;
    vxl_pool_start(&pool, (vxl_task_plan){run_body, &own, count, threads, count, VXL_LARGE_STACK_BYTES});
    vxl_status status = VXL_OK;
    while (status == VXL_OK && vxl_pool_step(&pool, count, VXL_POLL_SECONDS)) {
        const double share = (double)pool.started / (double)count;
        if (range.to > range.from)
            status = vxl_progress(context, range.stage, range.from + share * (range.to - range.from));
    }
    vxl_pool_stop(&pool);
    return status;
}
