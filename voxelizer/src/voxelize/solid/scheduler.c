/* Turns the traversal's nodes into tasks, within the memory budget, and runs them on the pool. */
#include "voxelize/solid/scheduler.h"

#include "voxelize/solid/interior_colour.h"

enum {
    TASKS_PER_THREAD = 48,       /* so that starting the threads, and waiting for the last, costs little */
    USUAL_TASK_BYTES = 96 << 10, /* with colours */
    BYTES_PER_BYTE_GIVEN = 3     /* a task's input and output together, for each byte of input */
};

typedef struct vxl_fill_scratch {
    vxl_rows inside;
    vxl_row_scratch rows;
    vxl_builder_scratch chunk;
    vxl_component_scratch components;
} fill_scratch;

void vxl_scheduler_free(vxl_fill_scheduler *scheduler) {
    vxl_task_queue_stop(&scheduler->queue);
    for (size_t i = 0; scheduler->scratches && i < scheduler->threads; i++) {
        fill_scratch *own = &scheduler->scratches[i];
        VXL_FREE_ALL(own->rows.steps.at, own->chunk.blocks.at, own->components.components.at);
    }
    for (size_t i = 0; scheduler->tasks && i < scheduler->most_tasks; i++) {
        vxl_fill_task *task = &scheduler->tasks[i];
        VXL_FREE_ALL(task->node.faces.at, task->surface.bricks.at, task->surface.colours.at,
                     task->components.contacts.at, task->made.masks.at, task->made.leaves.at);
        for (int axis = 0; axis < 3; axis++)
            VXL_FREE_ALL(task->components.sides[axis][0].at, task->components.sides[axis][1].at);
    }
    VXL_FREE_ALL(scheduler->scratches, scheduler->tasks);
    vxl_traversal_free(&scheduler->traversal);
}

static vxl_status allocate_tasks(vxl_fill_scheduler *scheduler) {
    const size_t half = scheduler->context->budget.fill / 2;
    scheduler->threads = vxl_min_size(scheduler->context->threads, half / sizeof(fill_scratch) / 2 + 1);
    scheduler->most_tasks = vxl_min_size(TASKS_PER_THREAD * scheduler->threads, half / USUAL_TASK_BYTES + 1);
    vxl_find_nearest_children(&scheduler->nearest);
    scheduler->options.nearest = &scheduler->nearest;
    VXL_TRY(VXL_ALLOCATE(scheduler->context, scheduler->tasks, scheduler->most_tasks));
    return VXL_ALLOCATE(scheduler->context, scheduler->scratches, scheduler->threads);
}

vxl_status vxl_scheduler_rewind(vxl_fill_scheduler *scheduler, vxl_fill_pass pass) {
    vxl_task_queue_stop(&scheduler->queue);
    if (!scheduler->scratches)
        VXL_TRY(allocate_tasks(scheduler));
    scheduler->pass = pass;
    scheduler->surface->walk.wanted = pass == VXL_FIND_VOIDS ? NULL : scheduler->traversal.placement->wanted;
    scheduler->options.has_colours = pass == VXL_MAKE_CHUNKS;
    VXL_TRY(vxl_traversal_rewind(scheduler->context, &scheduler->traversal));
    return vxl_surface_rewind(
        scheduler->surface,
        scheduler->options.has_colours && !scheduler->options.surface_colour ? VXL_VOXELS : VXL_COUNTS);
}

static vxl_status fill_chunk(void *argument, size_t number, const vxl_pool_thread *thread) {
    const vxl_fill_scheduler *scheduler = argument;
    vxl_fill_task *task = &scheduler->tasks[number];
    fill_scratch *scratch = &scheduler->scratches[thread->number];
    const vxl_cube *cube = &task->node.cube;
    if (!task->is_chunk)
        return VXL_OK;
    VXL_TRY(vxl_find_inside(&scheduler->traversal, &task->node, thread, &scratch->rows, &scratch->inside));
    if (scheduler->pass == VXL_FIND_VOIDS || task->voids) {
        const vxl_fill_range range = vxl_fill_range_of(scheduler->traversal.placement, cube);
        VXL_TRY(vxl_label_components(&range, &scratch->inside, &task->surface, &scratch->components));
    }
    if (scheduler->pass == VXL_FIND_VOIDS)
        return vxl_describe_components(scheduler->borders, cube, &scratch->components, &task->components);
    if (task->voids)
        vxl_fill_components(&scratch->components, task->voids, &scratch->inside);
    vxl_fill_options options = scheduler->options;
    options.interior_colour = task->interior_colour;
    return vxl_build_solid_chunk(&options, cube, &scratch->inside, &task->surface, &scratch->chunk,
                                 &task->made);
}

static uint32_t interior_colour_here(vxl_fill_scheduler *scheduler) {
    const vxl_fill_options *options = &scheduler->options;
    return options->interior_colour || !options->has_colours ? options->interior_colour
                                                             : vxl_interior_colour(&scheduler->traversal);
}

static vxl_status make_chunk(vxl_fill_scheduler *scheduler, const vxl_traversal_node *node,
                             vxl_fill_task *task) {
    task->is_chunk = true;
    task->node = (vxl_traversal_node){node->cube, node->winding, node->binned, task->node.faces};
    task->node.faces.count = 0;
    VXL_TRY(VXL_APPEND(scheduler->context, task->node.faces, node->faces.at, node->faces.count));
    VXL_TRY(vxl_surface_take(scheduler->surface, &node->cube, &task->surface));
    task->interior_colour = task->surface.colours.count == 0 ? interior_colour_here(scheduler) : 0;
    task->voids = scheduler->pass == VXL_FIND_VOIDS ? NULL : vxl_voids_in(scheduler->voids, &node->cube);
    return VXL_OK;
}

/* Whether the cube lies wholly within the bounds, and is no larger than a leaf that the caller can take. */
static bool may_be_one_leaf(const vxl_placement *placement, const vxl_wanted_cells *wanted,
                            const vxl_cube *cube) {
    const vxl_box box = vxl_cube_box(placement, cube, 0);
    bool is_within = !wanted || cube->levels <= wanted->grain;
    for (int axis = 0; axis < 3; axis++)
        is_within &= box.high[axis] - box.low[axis] == 1U << cube->levels;
    return is_within;
}

/* Takes one step of the traversal. `is_made` tells whether that set up the task. */
static vxl_status try_node(vxl_fill_scheduler *scheduler, vxl_fill_task *task, bool *is_made) {
    vxl_traversal *traversal = &scheduler->traversal;
    const vxl_traversal_node *node = vxl_current_node(traversal);
    const vxl_wanted_cells *wanted = scheduler->surface->walk.wanted;
    *is_made = false;
    const vxl_want want = vxl_want_of(wanted, &node->cube);
    if (want == VXL_WANTS_NONE)
        return vxl_traversal_skip(scheduler->context, traversal);
    const bool finds_voids = scheduler->pass == VXL_FIND_VOIDS;
    const bool is_uniform = traversal->depth > 1 && want == VXL_WANTS_ALL && vxl_face_count(node) == 0 &&
                            !vxl_surface_reaches(scheduler->surface, &node->cube);
    const bool is_full = is_uniform && (vxl_is_inside(node->winding) ||
                                        (!finds_voids && vxl_voids_in(scheduler->voids, &node->cube)));
    if (is_uniform && (!is_full || may_be_one_leaf(traversal->placement, wanted, &node->cube))) {
        *is_made = is_full != finds_voids;
        task->is_chunk = false;
        task->node.cube = node->cube;
        task->made.chunk = vxl_leaf_chunk(&node->cube, is_full ? interior_colour_here(scheduler) : 0);
    } else if (node->cube.levels <= VXL_CHUNK_LEVELS) {
        *is_made = true;
        VXL_TRY(make_chunk(scheduler, node, task));
    } else {
        return vxl_traversal_split(scheduler->context, traversal);
    }
    return vxl_traversal_skip(scheduler->context, traversal);
}

static size_t bytes_given(const vxl_fill_task *task) {
    const size_t words = task->node.faces.count + task->surface.colours.count;
    return task->is_chunk ? words * sizeof(uint32_t) + task->surface.bricks.count * sizeof(vxl_brick) : 0;
}

static vxl_status start_round(vxl_fill_scheduler *scheduler) {
    vxl_task_queue_stop(&scheduler->queue);
    size_t count = 0;
    size_t bytes = 0;
    while (scheduler->traversal.depth > 0 && count < scheduler->most_tasks &&
           BYTES_PER_BYTE_GIVEN * bytes <= scheduler->context->budget.fill / 2) {
        bool is_made = false;
        VXL_TRY(try_node(scheduler, &scheduler->tasks[count], &is_made));
        bytes += is_made ? bytes_given(&scheduler->tasks[count++]) : 0;
        VXL_TRY(vxl_poll(scheduler->context));
    }
    const vxl_task_plan plan = {fill_chunk, scheduler, count, scheduler->threads, count + 1};
    vxl_task_queue_start(scheduler->context, plan, &scheduler->queue);
    return VXL_OK;
}

vxl_status vxl_scheduler_next(vxl_fill_scheduler *scheduler, vxl_fill_task **task) {
    vxl_task_queue *queue = &scheduler->queue;
    if (queue->taken == queue->pool.plan.tasks && scheduler->traversal.depth > 0)
        VXL_TRY(start_round(scheduler));
    *task = queue->taken < queue->pool.plan.tasks ? &scheduler->tasks[queue->taken] : NULL;
    return *task ? vxl_task_queue_take(queue) : VXL_OK;
}
