#include "thread_pool.h"

#include <stdlib.h>

/* Most tasks need a few dozen KiB. The usual 8 MiB for each thread would use up a limited address space. */
enum { SMALL_STACK_BYTES = 1 << 20 };

static size_t at_most_all(const vxl_pool *pool, size_t tasks) {
    return tasks < pool->plan.tasks ? tasks : pool->plan.tasks;
}

/* Runs the next task if it may start. The lock is held, except while the task runs. */
static bool run_next(vxl_pool_thread *thread) {
    vxl_pool *pool = thread->pool;
    if (pool->started == at_most_all(pool, pool->allowed))
        return false;
    const size_t task = thread->task = pool->started++;
    vxl_mutex_unlock(&pool->lock);
    const vxl_status status = pool->plan.run(pool->plan.argument, task, thread);
    vxl_mutex_lock(&pool->lock);
    thread->task = SIZE_MAX;
    if (pool->failure == VXL_OK && status != VXL_OK)
        pool->failure = status;
    if (task < pool->awaited || status != VXL_OK)
        vxl_condition_wake_all(&pool->has_result);
    return true;
}

static void run_helper(void *argument) {
    vxl_pool_thread *helper = argument;
    vxl_pool *pool = helper->pool;
    vxl_mutex_lock(&pool->lock);
    while (pool->failure == VXL_OK && pool->started < pool->plan.tasks) {
        if (!run_next(helper))
            vxl_condition_wait(&pool->has_task, &pool->lock);
    }
    vxl_mutex_unlock(&pool->lock);
}

void vxl_pool_start(vxl_pool *pool, vxl_task_plan plan) {
    *pool = (vxl_pool){plan, .allowed = plan.lookahead};
    const size_t first = plan.is_background ? 0 : 1;
    const size_t end = at_most_all(pool, plan.threads);
    pool->helpers = end > first ? calloc(end - first, sizeof *pool->helpers) : NULL;
    for (size_t number = first; pool->helpers && number < end; number++, pool->helper_count++) {
        vxl_pool_thread *helper = &pool->helpers[pool->helper_count];
        *helper = (vxl_pool_thread){pool, number, SIZE_MAX, {run_helper, helper}};
        if (!vxl_thread_start(&helper->system, plan.stack_bytes ? plan.stack_bytes : SMALL_STACK_BYTES))
            break;
    }
}

void vxl_pool_allow(vxl_pool *pool, size_t count) {
    vxl_mutex_lock(&pool->lock);
    pool->allowed += count;
    /* Waking a thread for every task would cost more than the task, so half the lookahead gathers first. */
    if (2 * (pool->allowed - pool->started) >= pool->plan.lookahead)
        vxl_condition_wake_all(&pool->has_task);
    vxl_mutex_unlock(&pool->lock);
}

bool vxl_pool_step(vxl_pool *pool, size_t count, double most_seconds) {
    vxl_mutex_lock(&pool->lock);
    pool->awaited = count;
    bool is_pending = pool->started < count;
    for (size_t i = 0; i < pool->helper_count && !is_pending; i++)
        is_pending = pool->helpers[i].task < count;
    is_pending = is_pending && pool->failure == VXL_OK;
    if (is_pending && (pool->plan.is_background || !run_next(&(vxl_pool_thread){pool})))
        vxl_condition_wait_for(&pool->has_result, &pool->lock, most_seconds);
    vxl_mutex_unlock(&pool->lock);
    return is_pending;
}

void vxl_pool_finish(vxl_pool *pool) {
    while (vxl_pool_step(pool, at_most_all(pool, pool->allowed), 1))
        continue;
}

void vxl_pool_fail(vxl_pool *pool, vxl_status status) {
    if (status == VXL_OK)
        return;
    vxl_mutex_lock(&pool->lock);
    if (pool->failure == VXL_OK)
        pool->failure = status;
    vxl_condition_wake_all(&pool->has_task);
    vxl_mutex_unlock(&pool->lock);
}

void vxl_pool_stop(vxl_pool *pool) {
    vxl_pool_fail(pool, VXL_CANCELLED);
    for (size_t i = 0; i < pool->helper_count; i++)
        vxl_thread_join(&pool->helpers[i].system);
    free(pool->helpers);
    *pool = (vxl_pool){0};
}
