/* Reads the counters that a try at a job has sent back, and learns from them what another try needs. */
#include "voxelize/gl/engine.h"

/* The list that an overflow of this one has kept from being counted. It is itself if there is none. */
static size_t follower_of(size_t list) {
    if (list < VXL_TREE64_LEVELS)
        return list > 0 ? list - 1 : VXL_VOXELS_LIST;
    if (list == VXL_LAYERED_CELLS_LIST)
        return VXL_WEIGHTS_LIST;
    const bool is_waiting = list >= VXL_REGION_LISTS && vxl_kind_in_batch(list) >= VXL_WAITING_LIST;
    return is_waiting ? list - vxl_kind_in_batch(list) + VXL_ITEMS_LIST : list;
}

/* Guesses the length of the list that follows one of `count` elements. The 64-tree's upper levels share a
 * buffer, so their guesses must leave it room for what is really needed. */
static double guess_follower(const vxl_device *device, const vxl_gl_job *job, size_t follower, double count) {
    enum { FOLLOWERS_PER_ELEMENT = 6, SHARES_OF_BUFFER = 2 * VXL_TREE64_LEVELS };
    const double guess = FOLLOWERS_PER_ELEMENT * count;
    if (follower == 0 || follower >= VXL_TREE64_LEVELS)
        return guess;
    return vxl_clamp((double)vxl_greatest_capacity(device, job, follower) / SHARES_OF_BUFFER, count, guess);
}

static void raise_to(uint32_t *least, double capacity) {
    *least = (uint32_t)vxl_clamp(capacity, *least, UINT32_MAX);
}

/* A list gets more room as soon as it is nearly full, so that a model that grows from frame to frame seldom
 * overflows. A batch's triangles are the exception, since they are meant to fill their list. */
static vxl_status raise_capacities(vxl_device *device, const vxl_gl_job *job, const vxl_gl_list *lists,
                                   size_t count) {
    vxl_gl_capacities *capacities = job->capacities;
    while (capacities->least.count < count)
        VXL_TRY(VXL_PUSH(device->context, capacities->least, 0));
    uint32_t *least = capacities->least.at;
    for (size_t i = 0; i < count; i++) {
        const bool are_triangles = i >= VXL_REGION_LISTS && vxl_kind_in_batch(i) == VXL_TRIANGLES_LIST;
        if (lists[i].count > lists[i].capacity - (are_triangles ? 0 : lists[i].capacity / 16))
            raise_to(&least[i], 1.25 * lists[i].count);
        if (lists[i].count > lists[i].capacity && follower_of(i) != i)
            raise_to(&least[follower_of(i)], guess_follower(device, job, follower_of(i), lists[i].count));
    }
    return VXL_OK;
}

vxl_status vxl_refuse_size(vxl_device *device, size_t buffer_limit) {
    return VXL_FAIL(
        device->context, VXL_ERROR_LIMIT,
        "the job exceeds one buffer, which holds %zu MiB here; use fewer cells, or vxl_voxelize()",
        buffer_limit >> 20);
}

/* The count of a batch's list of items, or a guess if cubes that wait to be split have kept them from being
 * counted. */
static double items_of_batch(const vxl_device *device, const vxl_gl_job *job, const vxl_gl_list *lists,
                             size_t list) {
    double items = lists[list].count;
    for (size_t i = list + 1; i < list - VXL_ITEMS_LIST + VXL_BATCH_LISTS; i++) {
        if (lists[i].count > lists[i].capacity)
            items += guess_follower(device, job, list, lists[i].count);
    }
    return items;
}

/* Decides what can be done about the lists that have overflowed. */
static vxl_status judge_overflow(vxl_device *device, const vxl_gl_job *job, const vxl_gl_list *lists,
                                 size_t count, vxl_gl_outcome *outcome) {
    bool has_cause = false;
    double items = 0;
    outcome->has_all_items = true;
    for (size_t i = 0; i < count; i++) {
        const bool is_of_batch = i >= VXL_REGION_LISTS;
        if (is_of_batch && vxl_kind_in_batch(i) == VXL_ITEMS_LIST)
            items += items_of_batch(device, job, lists, i);
        if (lists[i].count <= lists[i].capacity)
            continue;
        has_cause = true;
        outcome->has_all_items &= !is_of_batch;
        if (lists[i].count <= vxl_greatest_capacity(device, job, i))
            continue;
        if (!is_of_batch || vxl_kind_in_batch(i) != VXL_TRIANGLES_LIST)
            return vxl_refuse_size(device, job->buffer_limit);
        job->capacities->batch_halvings++;
        job->capacities->least.count = 0; /* they were for other batches */
        return VXL_OK;
    }
    if (!has_cause || (job->may_be_split && items * VXL_ITEM_BYTES > (double)job->buffer_limit))
        return vxl_refuse_size(device, job->buffer_limit); /* without a cause, a count has wrapped round */
    return VXL_OK;
}

vxl_status vxl_read_report(vxl_device *device, const vxl_gl_job *job, const vxl_gl_report *report,
                           vxl_gl_outcome *outcome) {
    assert(!report->readback.fence);
    const vxl_gl_totals *totals = (const vxl_gl_totals *)report->readback.data;
    const vxl_gl_list *lists = (const vxl_gl_list *)(totals + 1);
    /* Some drivers accept every call and run nothing, which would look like an empty result. */
    if (totals->signature != VXL_SIGNATURE)
        return VXL_FAIL(device->context, VXL_ERROR_DEVICE,
                        "the OpenGL driver of %s accepts compute shaders but does not run them (check the "
                        "driver's installation, or use " VXL_NAME("device=cpu") ")",
                        device->name);
    const vxl_cube *cube = &report->cube;
    *outcome = (vxl_gl_outcome){.has_overflowed = totals->overflow,
                                .counts = {*cube, .voxels = lists[VXL_VOXELS_LIST].count},
                                .brick_count = lists[0].count};
    for (uint32_t height = 0; height < cube->levels; height++) {
        const vxl_gl_level *level = &totals->levels[height / 2];
        outcome->counts.blocks[cube->levels - 1 - height] = height % 2 ? level->occupied : level->octants;
    }
    VXL_TRY(raise_capacities(device, job, lists, report->list_count));
    return totals->overflow ? judge_overflow(device, job, lists, report->list_count, outcome) : VXL_OK;
}
