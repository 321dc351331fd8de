#include "base/worker.h"

#include <time.h>

void vxl_wait_briefly(pthread_cond_t *condition, pthread_mutex_t *lock) {
    const double end = vxl_seconds() + VXL_POLL_SECONDS;
    const struct timespec deadline = {(time_t)end, (long)((end - (double)(time_t)end) * 1e9)};
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &deadline);
}

static void *serve(void *argument) {
    vxl_worker *worker = argument;
    pthread_mutex_lock(&worker->lock);
    while (worker->task || !worker->stopping) {
        if (!worker->task) {
            pthread_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        pthread_mutex_unlock(&worker->lock);
        const vxl_status result = worker->task(worker->argument);
        pthread_mutex_lock(&worker->lock);
        worker->result = result;
        worker->task = NULL;
        pthread_cond_broadcast(&worker->changed);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

vxl_status vxl_worker_start(vxl_context *context, vxl_worker *worker) {
    *worker = (vxl_worker){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&worker->thread, NULL, serve, worker) != 0)
        return VXL_FAIL(context, VXL_ERROR_MEMORY, "cannot start a thread");
    return VXL_OK;
}

void vxl_worker_submit(vxl_worker *worker, vxl_task_fn task, void *argument) {
    vxl_worker_wait(worker);
    pthread_mutex_lock(&worker->lock);
    worker->task = task;
    worker->argument = argument;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

vxl_status vxl_worker_wait(vxl_worker *worker) {
    pthread_mutex_lock(&worker->lock);
    while (worker->task)
        pthread_cond_wait(&worker->changed, &worker->lock);
    const vxl_status result = worker->result;
    pthread_mutex_unlock(&worker->lock);
    return result;
}

bool vxl_worker_wait_briefly(vxl_worker *worker) {
    pthread_mutex_lock(&worker->lock);
    if (worker->task)
        vxl_wait_briefly(&worker->changed, &worker->lock);
    const bool ended = !worker->task;
    pthread_mutex_unlock(&worker->lock);
    return ended;
}

void vxl_worker_stop(vxl_worker *worker) {
    pthread_mutex_lock(&worker->lock);
    worker->stopping = true;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    pthread_join(worker->thread, NULL);
}
