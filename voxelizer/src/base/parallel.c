#include "base/parallel.h"

#include "base/list.h"
#include "base/thread.h"

#include <stdatomic.h>

/* Memory is the bottleneck well before this, and each thread reserves address space. */
enum { MAX_THREADS = 16 };

typedef struct task_queue {
    vxl_indexed_fn task;
    void *argument;
    size_t count;
    atomic_size_t next;
} task_queue;

static bool run_next(task_queue *queue) {
    const size_t index = atomic_fetch_add(&queue->next, 1);
    if (index < queue->count)
        queue->task(queue->argument, index);
    return index < queue->count;
}

static void *run_all(void *queue) {
    while (run_next(queue))
        continue;
    return NULL;
}

vxl_status vxl_parallel(vxl_context *context, vxl_progress_range range, size_t count, vxl_indexed_fn task,
                        void *argument) {
    task_queue queue = {task, argument, count, 0};
    const size_t threads = vxl_min_size(vxl_min_size(count, context->threads), MAX_THREADS);
    pthread_t helpers[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < threads && vxl_start_thread(&helpers[started], NULL, run_all, &queue))
        started++;

    vxl_status status = VXL_OK;
    while (status == VXL_OK && run_next(&queue)) {
        const double share = (double)vxl_min_size(atomic_load(&queue.next), count) / (double)count;
        if (range.to > range.from)
            status = vxl_progress(context, range.stage, range.from + share * (range.to - range.from));
    }
    atomic_store(&queue.next, count);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    return status;
}
