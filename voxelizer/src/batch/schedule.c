#include "batch/schedule.h"

#include "voxelize/job/devices.h"

#include <stdlib.h>

enum { LEAST_MEMORY_EACH = 8 << 20 };

typedef struct scheduler {
    vxl_batch *batch;
    vxl_batch_worker alone; /* has all threads, for the large sources */
    vxl_batch_worker *workers;
    VXL_LIST(size_t) small; /* the numbers of the sources whose files are small */
} scheduler;

static bool is_own(const vxl_batch *batch, const vxl_batch_source *source) {
    return vxl_rank_of_shard(source, &batch->options) < source->shard_count;
}

/* A model that was deferred has not been tried in the last format, whatever became of the others. */
static bool is_done(const vxl_batch *batch, const vxl_batch_source *first) {
    return first[batch->job.format_count - 1].outcome != VXL_NOT_TRIED;
}

static vxl_status count_as_done(vxl_batch *batch, vxl_batch_source *first) {
    for (size_t i = 0; i < batch->job.format_count; i++)
        vxl_relay_messages(batch, &first[i]);
    batch->done_count += is_done(batch, first);
    return vxl_progress(batch->caller, VXL_STAGE_VOXELIZE,
                        (double)batch->done_count / (double)batch->own_count);
}

static vxl_status work_on_one_small(void *argument, size_t task, const vxl_pool_thread *thread) {
    scheduler *all = argument;
    all->workers[thread->number].thread = thread;
    return all->batch->make_results(&all->workers[thread->number],
                                    &all->batch->sources.at[all->small.at[task]]);
}

/* If a GPU was asked for, the workers borrow it and use it in turn. */
static vxl_status work_on_small(scheduler *all) {
    vxl_batch *batch = all->batch;
    const uint64_t memory = batch->resources.memory ? batch->resources.memory : VXL_DEFAULT_MEMORY;
    const size_t count =
        vxl_min_size(vxl_min_size(batch->resources.threads, all->small.count), memory / LEAST_MEMORY_EACH);
    if (count < 2)
        return VXL_OK;
    if (!(all->workers = calloc(count, sizeof *all->workers)))
        return VXL_OUT_OF_MEMORY(batch->caller);
    vxl_status status = VXL_OK;
    for (size_t i = 0;
         i < count && (status = vxl_batch_worker_open(batch, count, &all->workers[i])) == VXL_OK; i++)
        all->workers[i].context->gpu = all->alone.context->cpu ? NULL : all->alone.context->gpu;
    vxl_task_queue queue = {0};
    /* The stacks are large because Assimp recurses as deeply as a file nests. */
    const vxl_task_plan plan = {work_on_one_small,    all, all->small.count, count, all->small.count + 1,
                                VXL_LARGE_STACK_BYTES};
    if (status == VXL_OK)
        vxl_task_queue_start(batch->caller, plan, &queue);
    for (size_t i = 0; i < all->small.count && status == VXL_OK; i++) {
        status = vxl_task_queue_take(&queue);
        if (status == VXL_OK)
            status = count_as_done(batch, &batch->sources.at[all->small.at[i]]);
    }
    vxl_task_queue_stop(&queue);
    for (size_t i = 0; i < count && all->workers[i].context; i++) {
        all->workers[i].context->gpu = NULL;
        vxl_batch_worker_close(&all->workers[i]);
    }
    free(all->workers);
    return status;
}

/* The device is opened first, so that a missing one fails the job once and not every source. */
static vxl_status open_device(scheduler *all) {
    vxl_context *context = all->alone.context;
    vxl_status status = vxl_is_finishing(all->batch) ? VXL_OK : vxl_start_device(context);
    if (status == VXL_OK && context->gpu && !context->cpu)
        status = context->gpu->calls->ready(context, context->gpu);
    return status == VXL_OK ? VXL_OK : VXL_FAIL(all->batch->caller, status, "%s", context->message);
}

static vxl_status work(scheduler *all) {
    vxl_batch *batch = all->batch;
    for (size_t i = 0; i < batch->sources.count; i += batch->job.format_count) {
        const vxl_batch_source *source = &batch->sources.at[i];
        batch->own_count += is_own(batch, source);
        if (is_own(batch, source) && source->bytes <= VXL_MOST_SMALL_BYTES)
            VXL_TRY(VXL_APPEND(batch->caller, all->small, &i, 1));
    }
    VXL_TRY(open_device(all));
    VXL_TRY(vxl_progress(batch->caller, VXL_STAGE_VOXELIZE, 0));
    VXL_TRY(work_on_small(all));
    for (size_t i = 0; i < batch->sources.count; i += batch->job.format_count) {
        vxl_batch_source *source = &batch->sources.at[i];
        if (is_own(batch, source) && !is_done(batch, source)) {
            VXL_TRY(batch->make_results(&all->alone, source));
            VXL_TRY(count_as_done(batch, source));
        }
    }
    return VXL_OK;
}

vxl_status vxl_work_on_all(vxl_batch *batch) {
    scheduler all = {batch};
    VXL_TRY(vxl_batch_worker_open(batch, 1, &all.alone));
    vxl_move_devices(batch->caller, all.alone.context);
    const vxl_status status = work(&all);
    vxl_move_devices(all.alone.context, batch->caller);
    vxl_batch_worker_close(&all.alone);
    free(all.small.at);
    return status;
}
