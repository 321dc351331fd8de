/* Small sources go side by side, one to a thread. Then each large one gets all threads. */
#include "batch/worker.h"
#include "voxelize/devices.h"

#include <stdlib.h>

enum { LEAST_MEMORY_EACH = 8 << 20 };

typedef struct crew {
    vxl_batch *batch;
    vxl_batch_worker alone;
    vxl_batch_worker *workers;
    size_t worker_count;
    VXL_LIST(size_t) small;
} crew;

static bool is_own(const vxl_batch *batch, const vxl_batch_source *source) {
    return vxl_rank_of_shard(source, &batch->options) < source->shard_count;
}

static vxl_status count_as_done(vxl_batch *batch, vxl_batch_source *source) {
    vxl_relay_messages(batch, source);
    batch->done_count += source->outcome != VXL_NOT_TRIED;
    return vxl_progress(batch->caller, VXL_STAGE_VOXELIZE,
                        (double)batch->done_count / (double)batch->own_count);
}

static vxl_status work_beside_others(void *argument, size_t task, const vxl_pool_thread *thread) {
    crew *team = argument;
    team->workers[thread->number].thread = thread;
    return vxl_work_on(&team->workers[thread->number], &team->batch->sources.all.at[team->small.at[task]]);
}

static vxl_status hire(crew *team, size_t count) {
    if (!(team->workers = calloc(count, sizeof *team->workers)))
        return VXL_OUT_OF_MEMORY(team->batch->caller);
    while (team->worker_count < count) {
        vxl_batch_worker *worker = &team->workers[team->worker_count++];
        VXL_TRY(vxl_batch_worker_open(team->batch, count, worker));
        /* A GPU that was asked for is lent to each in turn. */
        worker->context->gpu = team->alone.context->cpu ? NULL : team->alone.context->gpu;
    }
    return VXL_OK;
}

static void dismiss(crew *team) {
    for (size_t i = 0; i < team->worker_count; i++) {
        if (team->workers[i].context)
            team->workers[i].context->gpu = NULL;
        vxl_batch_worker_close(&team->workers[i]);
    }
    free(team->workers);
}

static vxl_status work_on_small(crew *team) {
    vxl_batch *batch = team->batch;
    const uint64_t memory = batch->resources.memory ? batch->resources.memory : VXL_DEFAULT_MEMORY;
    const size_t count =
        vxl_min_size(vxl_min_size(batch->resources.threads, team->small.count), memory / LEAST_MEMORY_EACH);
    if (count < 2)
        return VXL_OK;
    vxl_task_queue queue = {0};
    vxl_status status = hire(team, count);
    /* The stacks are large because Assimp recurses as deeply as a file nests. */
    const vxl_task_plan plan = {work_beside_others,   team, team->small.count, count, team->small.count + 1,
                                VXL_LARGE_STACK_BYTES};
    if (status == VXL_OK)
        vxl_task_queue_start(batch->caller, plan, &queue);
    for (size_t i = 0; i < team->small.count && status == VXL_OK; i++) {
        status = vxl_task_queue_take(&queue);
        if (status == VXL_OK)
            status = count_as_done(batch, &batch->sources.all.at[team->small.at[i]]);
    }
    vxl_task_queue_stop(&queue);
    dismiss(team);
    return status;
}

/* A device that is not there is the job's fault, not each source's. */
static vxl_status open_device(crew *team) {
    vxl_context *context = team->alone.context;
    vxl_status status = vxl_is_finishing(team->batch) ? VXL_OK : vxl_start_device(context);
    if (status == VXL_OK && context->gpu)
        status = context->gpu->calls->ready(context, context->gpu);
    return status == VXL_OK ? VXL_OK : VXL_FAIL(team->batch->caller, status, "%s", context->message);
}

static vxl_status work(crew *team) {
    vxl_batch *batch = team->batch;
    for (size_t i = 0; i < batch->sources.all.count; i++) {
        const vxl_batch_source *source = &batch->sources.all.at[i];
        batch->own_count += is_own(batch, source);
        if (is_own(batch, source) && source->bytes <= VXL_MOST_BYTES_BESIDE_OTHERS)
            VXL_TRY(VXL_APPEND(batch->caller, team->small, &i, 1));
    }
    VXL_TRY(open_device(team));
    VXL_TRY(vxl_progress(batch->caller, VXL_STAGE_VOXELIZE, 0));
    VXL_TRY(work_on_small(team));
    for (size_t i = 0; i < batch->sources.all.count; i++) {
        vxl_batch_source *source = &batch->sources.all.at[i];
        if (is_own(batch, source) && source->outcome == VXL_NOT_TRIED) {
            VXL_TRY(vxl_work_on(&team->alone, source));
            VXL_TRY(count_as_done(batch, source));
        }
    }
    return VXL_OK;
}

static void hand_over_devices(vxl_context *from, vxl_context *to) {
    if (strcmp(from->device_id, to->device_id) != 0)
        return;
    to->cpu = from->cpu;
    to->gpu = from->gpu;
    to->avoids_gpu = from->avoids_gpu;
    from->cpu = from->gpu = NULL;
}

vxl_status vxl_work_on_all(vxl_batch *batch) {
    crew team = {batch};
    VXL_TRY(vxl_batch_worker_open(batch, 1, &team.alone));
    hand_over_devices(batch->caller, team.alone.context);
    const vxl_status status = work(&team);
    hand_over_devices(team.alone.context, batch->caller);
    vxl_batch_worker_close(&team.alone);
    free(team.small.at);
    return status;
}
