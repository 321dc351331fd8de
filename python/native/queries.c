/* Ray casts and look-ups for whole arrays of queries. */
#include "native.h"

#include <thread_pool.h>

enum { QUERIES_IN_TASK = 512 }; /* a ray along the largest grid can take a millisecond */

typedef struct queries {
    void (*answer)(const struct queries *all, uint64_t number);
    const vxl_voxels *voxels;
    uint64_t count;

    const double *origins, *directions;
    double max_distance;
    vxl_hit *hits;

    const uint32_t *cells;
    uint32_t channel;
    uint32_t *values;
} queries;

static vxl_status answer_some(void *argument, size_t task, const vxl_pool_thread *thread) {
    (void)thread;
    const queries *all = argument;
    for (uint64_t i = task * QUERIES_IN_TASK; i < (task + 1) * QUERIES_IN_TASK && i < all->count; i++)
        all->answer(all, i);
    return VXL_OK;
}

static void answer_all(const vxl_settings *settings, vxl_py_listener *listener, queries all) {
    const size_t tasks = (all.count + QUERIES_IN_TASK - 1) / QUERIES_IN_TASK;
    const size_t threads = settings->context.threads ? settings->context.threads : vxl_core_count();
    vxl_pool pool;
    vxl_pool_start(&pool, (vxl_task_plan){answer_some, &all, tasks, threads, .lookahead = tasks});
    bool goes_on = true;
    while (goes_on && vxl_pool_step(&pool, tasks, 1))
        goes_on = vxl_py_report_progress(listener, VXL_STAGE_BUILD, (double)pool.started / (double)tasks);
    vxl_pool_stop(&pool);
}

static void cast_ray(const queries *all, uint64_t number) {
    if (!vxl_voxels_raycast(all->voxels, all->origins + 3 * number, all->directions + 3 * number,
                            all->max_distance, &all->hits[number]))
        all->hits[number] = (vxl_hit){0};
}

void vxl_py_cast_rays(const vxl_settings *settings, vxl_py_listener *listener, const vxl_voxels *voxels,
                      uint64_t count, const double *origins, const double *directions, double max_distance,
                      vxl_hit *hits) {
    answer_all(settings, listener,
               (queries){cast_ray, voxels, count, origins, directions, max_distance, hits});
}

static void look_up(const queries *all, uint64_t number) {
    const uint32_t *cell = all->cells + 3 * number;
    all->values[number] = vxl_voxels_cell(all->voxels, all->channel, cell[0], cell[1], cell[2]);
}

void vxl_py_look_up(const vxl_settings *settings, vxl_py_listener *listener, const vxl_voxels *voxels,
                    uint64_t count, const uint32_t *cells, uint32_t channel, uint32_t *values) {
    answer_all(settings, listener,
               (queries){look_up, voxels, count, .cells = cells, .channel = channel, .values = values});
}
