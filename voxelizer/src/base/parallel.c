#include "base/parallel.h"

#include "base/list.h"

#include <thread_pool.h>

/* Memory is the bottleneck well before this, and each thread reserves address space. */
enum { MAX_THREADS = 16 };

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
    loop own = {task, argument};
    const size_t threads = vxl_min_size(context->threads, MAX_THREADS);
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
