/* Turns the traversal's nodes into tasks, in rounds that fit the memory budget. The calling thread gathers a
 * round's cubes with their faces and surface voxels, and then all threads fill the chunks. */
#include "voxelize/solid/scheduler.h"

#include "voxelize/solid/interior_colour.h"

enum {
    TASKS_PER_THREAD = 48,       /* so that starting the threads, and waiting for the last, costs little */
    USUAL_TASK_BYTES = 96 << 10, /* for each channel that varies */
    BYTES_PER_BYTE_GIVEN = 3     /* a task's input and output together, for each byte of input */
};

typedef struct vxl_fill_scratch {
    vxl_rows inside;
    vxl_row_scratch rows;
    vxl_builder_scratch chunk;
    vxl_labels components;
} fill_scratch;

void vxl_scheduler_free(vxl_solid_volume *solid) {
    vxl_task_queue_stop(&solid->queue);
    for (size_t i = 0; solid->scratches && i < solid->threads; i++) {
        fill_scratch *own = &solid->scratches[i];
        VXL_FREE_ALL(own->rows.steps.at, own->chunk.blocks.at, own->components.components.at);
    }
    for (size_t i = 0; solid->tasks && i < solid->most_tasks; i++) {
        vxl_fill_task *task = &solid->tasks[i];
        VXL_FREE_ALL(task->node.faces.at, task->surface.bricks.at, task->made.masks.at, task->made.leaves.at);
        for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
            free(task->surface.values[channel].at);
        vxl_components_free(&task->components);
    }
    VXL_FREE_ALL(solid->scratches, solid->tasks);
    vxl_traversal_free(&solid->traversal);
}

static vxl_status allocate_tasks(vxl_solid_volume *solid) {
    const size_t half = solid->context->budget.fill / 2;
    solid->threads = vxl_min_size(solid->context->threads, half / sizeof(fill_scratch) / 2 + 1);
    const size_t task_bytes =
        USUAL_TASK_BYTES * vxl_max_size(1, vxl_count_bits(solid->options.leaf_channels));
    solid->most_tasks = vxl_min_size(TASKS_PER_THREAD * solid->threads, half / task_bytes + 1);
    if (solid->options.leaf_channels) /* a solid of each of thousands of ids has none */
        vxl_find_nearest_children(&solid->nearest);
    solid->options.nearest = &solid->nearest;
    VXL_TRY(VXL_ALLOCATE(solid->context, solid->tasks, solid->most_tasks));
    return VXL_ALLOCATE(solid->context, solid->scratches, solid->threads);
}

vxl_status vxl_scheduler_rewind(vxl_solid_volume *solid, vxl_fill_pass pass) {
    vxl_task_queue_stop(&solid->queue);
    if (!solid->scratches)
        VXL_TRY(allocate_tasks(solid));
    solid->pass = pass;
    solid->surface.walk.wanted = pass == VXL_FIND_VOIDS ? NULL : solid->traversal.placement->wanted;
    solid->options.has_values = pass == VXL_MAKE_CHUNKS;
    VXL_TRY(vxl_traversal_rewind(solid->context, &solid->traversal));
    return solid->options.has_values && !solid->options.surface_colour
               ? vxl_surface_rewind(&solid->surface, VXL_VOXELS, solid->options.leaf_channels)
               : vxl_surface_rewind(&solid->surface, VXL_COUNTS, 0);
}

static vxl_status fill_chunk(void *argument, size_t number, const vxl_pool_thread *thread) {
    const vxl_solid_volume *solid = argument;
    vxl_fill_task *task = &solid->tasks[number];
    fill_scratch *scratch = &solid->scratches[thread->number];
    const vxl_cube *cube = &task->node.cube;
    if (!task->is_chunk)
        return VXL_OK;
    VXL_TRY(vxl_find_inside(&solid->traversal, &task->node, thread, &scratch->rows, &scratch->inside));
    if (solid->pass == VXL_FIND_VOIDS || task->voids) {
        const vxl_fill_range range = vxl_fill_range_of(solid->traversal.placement, cube);
        VXL_TRY(vxl_label_empty_cells(&range, &scratch->inside, &task->surface, &scratch->components));
    }
    if (solid->pass == VXL_FIND_VOIDS)
        return vxl_describe_empty_cells(&solid->borders, cube, &scratch->components, &task->components);
    if (solid->omits_inside)
        scratch->inside = (vxl_rows){0};
    if (task->voids)
        vxl_add_marked_cells(&scratch->components, task->voids, &scratch->inside);
    vxl_fill_options options = solid->options;
    options.given = task->given;
    return vxl_build_solid_chunk(&options, cube, &scratch->inside, &task->surface, &scratch->chunk,
                                 &task->made);
}

/* The values of the current node's interior. */
static vxl_voxel_values interior_here(vxl_solid_volume *solid) {
    const vxl_fill_options *options = &solid->options;
    vxl_voxel_values values = options->given;
    if (!options->has_values || !options->leaf_channels || options->surface_colour)
        return values;
    const vxl_voxel_values near =
        vxl_interior_values(&solid->traversal, &solid->shape, solid->traversal.depth - 1);
    for (uint32_t left = options->leaf_channels; left != 0; left &= left - 1)
        values.of[vxl_lowest_bit(left)] = near.of[vxl_lowest_bit(left)];
    return values;
}

static vxl_chunk leaf_here(vxl_solid_volume *solid, const vxl_cube *cube) {
    const vxl_voxel_values values = interior_here(solid);
    vxl_chunk leaf = vxl_leaf_chunk(cube, values.of[VXL_CHANNEL_COLOUR]);
    for (uint32_t left = solid->shape.channels; left != 0; left &= left - 1)
        leaf.channels[vxl_lowest_bit(left)].uniform = values.of[vxl_lowest_bit(left)];
    return leaf;
}

static vxl_status make_chunk(vxl_solid_volume *solid, const vxl_traversal_node *node, vxl_fill_task *task) {
    task->is_chunk = true;
    task->node = (vxl_traversal_node){node->cube, node->winding, node->binned, task->node.faces};
    task->node.faces.count = 0;
    VXL_TRY(VXL_APPEND(solid->context, task->node.faces, node->faces.at, node->faces.count));
    VXL_TRY(vxl_surface_take(&solid->surface, &node->cube, &task->surface));
    task->given = task->surface.value_count == 0 ? interior_here(solid) : solid->options.given;
    task->voids = solid->pass == VXL_FIND_VOIDS ? NULL : vxl_marks_in(&solid->voids, &node->cube);
    return VXL_OK;
}

/* Takes one step of the traversal. `is_made` tells whether that set up the task. */
static vxl_status try_node(vxl_solid_volume *solid, vxl_fill_task *task, bool *is_made) {
    vxl_traversal *traversal = &solid->traversal;
    const vxl_traversal_node *node = vxl_current_node(traversal);
    const vxl_wanted_cells *wanted = solid->surface.walk.wanted;
    *is_made = false;
    const vxl_want want = vxl_want_of(wanted, &node->cube);
    if (want == VXL_WANTS_NONE)
        return vxl_traversal_skip(solid->context, traversal);
    const bool finds_voids = solid->pass == VXL_FIND_VOIDS;
    const bool is_uniform = traversal->depth > 1 && want == VXL_WANTS_ALL && vxl_face_count(node) == 0 &&
                            !vxl_surface_reaches(&solid->surface, &node->cube);
    const bool is_full = is_uniform && ((vxl_is_inside(node->winding) && !solid->omits_inside) ||
                                        (!finds_voids && vxl_marks_in(&solid->voids, &node->cube)));
    if (is_uniform && (!is_full || vxl_may_be_one_leaf(traversal->placement, wanted, &node->cube))) {
        *is_made = is_full != finds_voids;
        task->is_chunk = false;
        task->node.cube = node->cube;
        if (is_full)
            task->made.chunk = leaf_here(solid, &node->cube);
    } else if (node->cube.levels <= VXL_CHUNK_LEVELS) {
        *is_made = true;
        VXL_TRY(make_chunk(solid, node, task));
    } else {
        return vxl_traversal_split(solid->context, traversal);
    }
    return vxl_traversal_skip(solid->context, traversal);
}

static vxl_status start_round(vxl_solid_volume *solid) {
    vxl_task_queue_stop(&solid->queue);
    size_t count = 0;
    size_t bytes = 0;
    const size_t channel_count = vxl_count_bits(solid->surface.channels);
    while (solid->traversal.depth > 0 && count < solid->most_tasks &&
           BYTES_PER_BYTE_GIVEN * bytes <= solid->context->budget.fill / 2) {
        vxl_fill_task *task = &solid->tasks[count];
        bool is_made = false;
        VXL_TRY(try_node(solid, task, &is_made));
        count += is_made;
        if (is_made && task->is_chunk)
            bytes += (task->node.faces.count + task->surface.value_count * channel_count) * sizeof(uint32_t) +
                     task->surface.bricks.count * sizeof(vxl_brick);
        VXL_TRY(vxl_poll(solid->context));
    }
    const vxl_task_plan plan = {fill_chunk, solid, count, solid->threads, count + 1};
    vxl_task_queue_start(solid->context, plan, &solid->queue);
    return VXL_OK;
}

vxl_status vxl_scheduler_next(vxl_solid_volume *solid, vxl_fill_task **task) {
    vxl_task_queue *queue = &solid->queue;
    if (queue->taken == queue->pool.plan.tasks && solid->traversal.depth > 0)
        VXL_TRY(start_round(solid));
    *task = queue->taken < queue->pool.plan.tasks ? &solid->tasks[queue->taken] : NULL;
    return *task ? vxl_task_queue_take(queue) : VXL_OK;
}
