#include "volume/editing/walk.h"

#include "base/arrays.h"
#include "base/task_queue.h"

enum {
    STEPS_PER_ROUND = 4096, /* so that starting the threads, and waiting for the last, costs little */
    RESULTS_PER_THREAD = 4,
    USUAL_THREAD_BYTES = 1 << 20 /* its workspace, its open chunks and its results */
};

typedef struct step {
    vxl_cube cube;
    vxl_survey survey;
    double share_before; /* of the grid's cells, for progress */
} step;

typedef struct walker {
    const vxl_walk *walk;
    size_t threads, result_count;
    double share_done;
    vxl_workspace *spaces;
    vxl_chunk_result *results;
    VXL_LIST(step) steps;
    vxl_value_list chunks; /* the steps that are not taken whole */
} walker;

static vxl_status work_on_chunk(void *argument, size_t task, const vxl_pool_thread *thread) {
    const walker *self = argument;
    vxl_workspace *space = &self->spaces[thread->number];
    space->cube = self->steps.at[self->chunks.at[task]].cube;
    return self->walk->work(self->walk->user, space, &self->results[task % self->result_count]);
}

static vxl_status take_steps(walker *self, vxl_task_queue *queue) {
    const vxl_walk *walk = self->walk;
    for (const step *own = self->steps.at; own < VXL_END(self->steps); own++) {
        vxl_chunk_result *result = NULL;
        if (own->survey.filling != VXL_UNIFORM) {
            result = &self->results[queue->taken % self->result_count];
            VXL_TRY(vxl_explain_reading(walk->editing, vxl_task_queue_take(queue)));
        }
        VXL_TRY(walk->take(walk->user, &own->cube, &own->survey.values, result));
        VXL_TRY(vxl_progress(walk->editing->context, VXL_STAGE_BUILD, own->share_before));
    }
    return VXL_OK;
}

static vxl_status run_round(walker *self) {
    vxl_task_queue queue;
    const size_t threads = vxl_max_size(1, vxl_min_size(self->threads, self->chunks.count));
    vxl_task_queue_start(
        self->walk->editing->context,
        (vxl_task_plan){work_on_chunk, self, self->chunks.count, threads, self->result_count}, &queue);
    const vxl_status status = take_steps(self, &queue);
    vxl_task_queue_stop(&queue);
    self->steps.count = self->chunks.count = 0;
    return status;
}

static vxl_status visit(walker *self, const vxl_cube *cube) {
    const vxl_walk *walk = self->walk;
    vxl_context *context = walk->editing->context;
    double share = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (cube->corner[axis] >= walk->size[axis])
            return VXL_OK;
        share *= (double)vxl_min_size(walk->size[axis] - cube->corner[axis], 1U << cube->levels) /
                 walk->size[axis];
    }
    step own = {*cube, .share_before = self->share_done < 1 ? self->share_done : 1};
    VXL_TRY(vxl_explain_reading(walk->editing, walk->judge(walk->user, self->spaces, cube, &own.survey)));
    if (own.survey.filling > VXL_UNIFORM && cube->levels > VXL_CHUNK_LEVELS) {
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
            const vxl_cube inner = vxl_child_cube(cube, child);
            VXL_TRY(visit(self, &inner));
        }
        return VXL_OK;
    }
    self->share_done += share;
    if (own.survey.filling == VXL_NO_VOXEL)
        return VXL_OK;
    if (own.survey.filling != VXL_UNIFORM)
        VXL_TRY(VXL_PUSH(context, self->chunks, (uint32_t)self->steps.count));
    VXL_TRY(VXL_PUSH(context, self->steps, own));
    return self->steps.count == STEPS_PER_ROUND ? run_round(self) : VXL_OK;
}

static vxl_status walk_all(walker *self) {
    vxl_context *context = self->walk->editing->context;
    VXL_TRY(VXL_ALLOCATE(context, self->spaces, self->threads));
    VXL_TRY(VXL_ALLOCATE(context, self->results, self->result_count));
    VXL_TRY(visit(self, &(vxl_cube){.levels = (uint32_t)vxl_max_size(vxl_levels_for(self->walk->size),
                                                                     VXL_CHUNK_LEVELS)}));
    return run_round(self);
}

vxl_status vxl_run_walk(const vxl_walk *walk) {
    const vxl_context *context = walk->editing->context;
    const size_t affordable = context->budget.cpu_chunks / (USUAL_THREAD_BYTES + walk->bytes_per_thread);
    const size_t threads = vxl_max_size(1, vxl_min_size(context->threads, affordable));
    walker self = {walk, threads, RESULTS_PER_THREAD * threads};
    const vxl_status status = walk_all(&self);
    for (size_t i = 0; self.spaces && i < threads; i++) {
        vxl_workspace *space = &self.spaces[i];
        vxl_window_free(&space->windows[0]);
        vxl_window_free(&space->windows[1]);
        vxl_builder_free(&space->builder);
        VXL_FREE_ALL(space->buffer.at, space->labels.components.at, space->words.at);
    }
    for (size_t i = 0; self.results && i < self.result_count; i++) {
        vxl_components_free(&self.results[i].components);
        VXL_FREE_ALL(self.results[i].packed.at, self.results[i].sizes.at);
    }
    VXL_FREE_ALL(self.spaces, self.results, self.steps.at, self.chunks.at);
    return status;
}

void vxl_draw_rows(const vxl_window *window, vxl_rows *rows) {
    memset(rows, 0, sizeof *rows);
    vxl_window_draw(
        window, &(vxl_row_target){
                    {.high = {VXL_CHUNK_SIDE, VXL_CHUNK_SIDE, VXL_CHUNK_SIDE}}, rows->at, 1, VXL_CHUNK_SIDE});
}

void vxl_clip_rows(const vxl_cube *cube, const vxl_cell_box *box, vxl_rows *rows) {
    uint64_t kept[3]; /* the cells on each axis */
    for (int axis = 0; axis < 3; axis++) {
        const int32_t first = vxl_max_int(box->low[axis] - (int32_t)cube->corner[axis], 0);
        const int32_t end = vxl_min_int(box->high[axis] - (int32_t)cube->corner[axis], VXL_CHUNK_SIDE);
        kept[axis] = first < end ? vxl_bit_range((uint32_t)first, (uint32_t)(end - first)) : 0;
    }
    for (uint32_t row = 0; (kept[0] & kept[1] & kept[2]) != UINT64_MAX && row < VXL_CHUNK_ROWS; row++)
        rows->at[row] &= kept[1] >> row % VXL_CHUNK_SIDE & kept[2] >> row / VXL_CHUNK_SIDE & 1 ? kept[0] : 0;
}
