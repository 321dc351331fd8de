#include "base/conveyor.h"

#include "base/list.h"
#include "base/thread.h"
#include "base/worker.h"

#include <stdlib.h>

/* Tasks need a few dozen KiB. The usual 8 MiB for each would use up a limited address space. */
enum { STACK_BYTES = 1 << 20 };

static void fail(vxl_conveyor *conveyor, vxl_status status) {
    int none = VXL_OK;
    atomic_compare_exchange_strong(&conveyor->failure, &none, (int)status);
}

static vxl_status failure_of(vxl_conveyor *conveyor) {
    return (vxl_status)atomic_load(&conveyor->failure);
}

vxl_status vxl_hand_may_go_on(const vxl_hand *hand) {
    VXL_TRY(failure_of(hand->conveyor));
    return hand->number == 0 ? vxl_poll(hand->conveyor->context) : VXL_OK;
}

/* With the lock, which it lets go meanwhile. False if no task may start now. */
static bool run_next(const vxl_hand *hand) {
    vxl_conveyor *conveyor = hand->conveyor;
    const vxl_conveyor_plan *plan = &conveyor->plan;
    if (conveyor->claimed == vxl_min_size(plan->tasks, conveyor->released + plan->window))
        return false;
    const size_t task = conveyor->claimed++;
    pthread_mutex_unlock(&conveyor->lock);
    const vxl_status status = plan->run(plan->argument, task, hand);
    pthread_mutex_lock(&conveyor->lock);
    if (status != VXL_OK)
        fail(conveyor, status);
    conveyor->finished[task % plan->window] = true;
    if (task == conveyor->taken || status != VXL_OK)
        pthread_cond_signal(&conveyor->has_result);
    return true;
}

static void *help(void *argument) {
    const vxl_hand *hand = argument;
    vxl_conveyor *conveyor = hand->conveyor;
    pthread_mutex_lock(&conveyor->lock);
    while (failure_of(conveyor) == VXL_OK && conveyor->claimed < conveyor->plan.tasks) {
        if (!run_next(hand))
            pthread_cond_wait(&conveyor->has_room, &conveyor->lock);
    }
    pthread_mutex_unlock(&conveyor->lock);
    return NULL;
}

static bool start_thread(vxl_hand *hand) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, vxl_max_size(hand->conveyor->plan.stack_bytes, STACK_BYTES));
    const bool started = vxl_start_thread(&hand->thread, &attributes, help, hand);
    pthread_attr_destroy(&attributes);
    return started;
}

vxl_status vxl_conveyor_start(vxl_context *context, vxl_conveyor_plan plan, vxl_conveyor *conveyor) {
    *conveyor = (vxl_conveyor){.plan = plan,
                               .context = context,
                               .hands = calloc(plan.threads, sizeof(vxl_hand)),
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .has_room = PTHREAD_COND_INITIALIZER,
                               .has_result = PTHREAD_COND_INITIALIZER,
                               .finished = calloc(plan.window, sizeof(bool))};
    if (!conveyor->hands || !conveyor->finished)
        return VXL_OUT_OF_MEMORY(context);
    for (size_t i = 0; i < vxl_min_size(plan.threads, plan.tasks); i++, conveyor->hand_count++) {
        vxl_hand *hand = &conveyor->hands[i];
        *hand = (vxl_hand){conveyor, i};
        if (i > 0 && !start_thread(hand))
            break;
    }
    return VXL_OK;
}

/* With the lock. */
static void work_or_wait(vxl_conveyor *conveyor) {
    if (!run_next(&conveyor->hands[0]))
        vxl_wait_briefly(&conveyor->has_result, &conveyor->lock);
    pthread_mutex_unlock(&conveyor->lock);
    fail(conveyor, vxl_hand_may_go_on(&conveyor->hands[0]));
    pthread_mutex_lock(&conveyor->lock);
}

vxl_status vxl_conveyor_take(vxl_conveyor *conveyor) {
    pthread_mutex_lock(&conveyor->lock);
    conveyor->released = conveyor->taken;
    /* Waking a thread for every task would cost more than the task. */
    if (conveyor->claimed - conveyor->released <= conveyor->plan.window / 2)
        pthread_cond_broadcast(&conveyor->has_room);
    bool *finished = &conveyor->finished[conveyor->taken % conveyor->plan.window];
    while (!*finished && failure_of(conveyor) == VXL_OK)
        work_or_wait(conveyor);
    *finished = false;
    conveyor->taken++;
    pthread_mutex_unlock(&conveyor->lock);
    const vxl_status status = failure_of(conveyor);
    return status == VXL_ERROR_MEMORY ? VXL_OUT_OF_MEMORY(conveyor->context) : status;
}

void vxl_conveyor_stop(vxl_conveyor *conveyor) {
    if (conveyor->hand_count > 1) {
        pthread_mutex_lock(&conveyor->lock);
        fail(conveyor, VXL_CANCELLED);
        pthread_cond_broadcast(&conveyor->has_room);
        pthread_mutex_unlock(&conveyor->lock);
    }
    while (conveyor->hand_count > 1)
        pthread_join(conveyor->hands[--conveyor->hand_count].thread, NULL);
    free(conveyor->hands);
    free(conveyor->finished);
    *conveyor = (vxl_conveyor){0};
}

vxl_status vxl_convey_all(vxl_context *context, vxl_conveyor_fn run, void *argument, size_t tasks,
                          size_t threads) {
    vxl_conveyor conveyor;
    vxl_status status =
        vxl_conveyor_start(context, (vxl_conveyor_plan){run, argument, tasks, threads, tasks + 1}, &conveyor);
    for (size_t task = 0; task < tasks && status == VXL_OK; task++)
        status = vxl_conveyor_take(&conveyor);
    vxl_conveyor_stop(&conveyor);
    return status;
}
