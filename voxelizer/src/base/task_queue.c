#include "base/task_queue.h"

#include "base/list.h"
#include "base/thread.h"
#include "base/worker.h"

#include <stdlib.h>

/* Tasks need a few dozen KiB. The usual 8 MiB for each would use up a limited address space. */
enum { STACK_BYTES = 1 << 20 };

static void fail(vxl_task_queue *queue, vxl_status status) {
    int none = VXL_OK;
    atomic_compare_exchange_strong(&queue->failure, &none, (int)status);
}

static vxl_status failure_of(vxl_task_queue *queue) {
    return (vxl_status)atomic_load(&queue->failure);
}

vxl_status vxl_check_cancelled(const vxl_pool_thread *hand) {
    VXL_TRY(failure_of(hand->queue));
    return hand->number == 0 ? vxl_poll(hand->queue->context) : VXL_OK;
}

/* With the lock, which it lets go meanwhile. False if no task may start now. */
static bool run_next(const vxl_pool_thread *hand) {
    vxl_task_queue *queue = hand->queue;
    const vxl_task_plan *plan = &queue->plan;
    if (queue->claimed == vxl_min_size(plan->tasks, queue->released + plan->window))
        return false;
    const size_t task = queue->claimed++;
    pthread_mutex_unlock(&queue->lock);
    const vxl_status status = plan->run(plan->argument, task, hand);
    pthread_mutex_lock(&queue->lock);
    if (status != VXL_OK)
        fail(queue, status);
    queue->finished[task % plan->window] = true;
    if (task == queue->taken || status != VXL_OK)
        pthread_cond_signal(&queue->has_result);
    return true;
}

static void *help(void *argument) {
    const vxl_pool_thread *hand = argument;
    vxl_task_queue *queue = hand->queue;
    pthread_mutex_lock(&queue->lock);
    while (failure_of(queue) == VXL_OK && queue->claimed < queue->plan.tasks) {
        if (!run_next(hand))
            pthread_cond_wait(&queue->has_room, &queue->lock);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static bool start_thread(vxl_pool_thread *hand) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, vxl_max_size(hand->queue->plan.stack_bytes, STACK_BYTES));
    const bool started = vxl_start_thread(&hand->thread, &attributes, help, hand);
    pthread_attr_destroy(&attributes);
    return started;
}

vxl_status vxl_task_queue_start(vxl_context *context, vxl_task_plan plan, vxl_task_queue *queue) {
    *queue = (vxl_task_queue){.plan = plan,
                               .context = context,
                               .hands = calloc(plan.threads, sizeof(vxl_pool_thread)),
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .has_room = PTHREAD_COND_INITIALIZER,
                               .has_result = PTHREAD_COND_INITIALIZER,
                               .finished = calloc(plan.window, sizeof(bool))};
    if (!queue->hands || !queue->finished)
        return VXL_OUT_OF_MEMORY(context);
    for (size_t i = 0; i < vxl_min_size(plan.threads, plan.tasks); i++, queue->hand_count++) {
        vxl_pool_thread *hand = &queue->hands[i];
        *hand = (vxl_pool_thread){queue, i};
        if (i > 0 && !start_thread(hand))
            break;
    }
    return VXL_OK;
}

/* With the lock. */
static void work_or_wait(vxl_task_queue *queue) {
    if (!run_next(&queue->hands[0]))
        vxl_wait_briefly(&queue->has_result, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
    fail(queue, vxl_check_cancelled(&queue->hands[0]));
    pthread_mutex_lock(&queue->lock);
}

vxl_status vxl_task_queue_take(vxl_task_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->released = queue->taken;
    /* Waking a thread for every task would cost more than the task. */
    if (queue->claimed - queue->released <= queue->plan.window / 2)
        pthread_cond_broadcast(&queue->has_room);
    bool *finished = &queue->finished[queue->taken % queue->plan.window];
    while (!*finished && failure_of(queue) == VXL_OK)
        work_or_wait(queue);
    *finished = false;
    queue->taken++;
    pthread_mutex_unlock(&queue->lock);
    const vxl_status status = failure_of(queue);
    return status == VXL_ERROR_MEMORY ? VXL_OUT_OF_MEMORY(queue->context) : status;
}

void vxl_task_queue_stop(vxl_task_queue *queue) {
    if (queue->hand_count > 1) {
        pthread_mutex_lock(&queue->lock);
        fail(queue, VXL_CANCELLED);
        pthread_cond_broadcast(&queue->has_room);
        pthread_mutex_unlock(&queue->lock);
    }
    while (queue->hand_count > 1)
        pthread_join(queue->hands[--queue->hand_count].thread, NULL);
    free(queue->hands);
    free(queue->finished);
    *queue = (vxl_task_queue){0};
}

vxl_status vxl_run_tasks(vxl_context *context, vxl_queued_fn run, void *argument, size_t tasks,
                          size_t threads) {
    vxl_task_queue queue;
    vxl_status status =
        vxl_task_queue_start(context, (vxl_task_plan){run, argument, tasks, threads, tasks + 1}, &queue);
    for (size_t task = 0; task < tasks && status == VXL_OK; task++)
        status = vxl_task_queue_take(&queue);
    vxl_task_queue_stop(&queue);
    return status;
}
