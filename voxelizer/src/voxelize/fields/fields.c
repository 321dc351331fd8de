/* Goes down the grid's octree, and leaves out what lies beyond the band. The calling thread gathers a round
 * of chunks, with their faces and the shape's voxels, and then all threads make them. */
#include "voxelize/fields/fields.h"

#include "voxelize/cpu/backend.h"
#include "voxelize/solid/solid.h"

enum { MOST_TASKS = 4096, RESULTS_PER_THREAD = 4 };

static vxl_status allocate_scratch(vxl_field_volume *own) {
    const size_t half = own->context->budget.fill / 2;
    const size_t array_bytes =
        (size_t)vxl_count_field_arrays(&own->plan) * VXL_FIELD_CELLS * sizeof(uint32_t);
    const size_t threads =
        vxl_min_size(own->context->threads, half / (sizeof(vxl_field_scratch) + array_bytes) + 1);
    const size_t results = vxl_min_size(RESULTS_PER_THREAD * threads, half / array_bytes + 1);
    VXL_TRY(VXL_ALLOCATE(own->context, own->scratches, threads));
    own->threads = threads;
    VXL_TRY(VXL_ALLOCATE(own->context, own->results, results));
    own->result_count = results;
    return VXL_OK;
}

static vxl_status prepare(vxl_field_volume *own) {
    vxl_field_plan *plan = &own->plan;
    const bool encloses = plan->shape.solid == VXL_SOLID_ENCLOSED;
    own->is_prepared = true;
    if (own->backend->calls->ready)
        VXL_TRY(own->backend->calls->ready(own->context, own->backend));
    if (encloses)
        VXL_TRY(vxl_find_void_cells(own->context, own->backend, &own->spec, &plan->enclosed));
    /* A solid shape builds the same shell, and gives its warnings. */
    const vxl_log_fn log = own->context->log;
    own->context->log = own->shape.input && plan->shape.solid != VXL_SOLID_NONE ? NULL : log;
    const vxl_status status =
        vxl_shell_build(own->context, plan->placement,
                        VXL_SHELL_KEEPS_SHEETS | (encloses ? VXL_SHELL_FILLS_CAVITIES : 0), &plan->shell);
    own->context->log = log;
    VXL_TRY(status);
    VXL_TRY(vxl_boundary_build(own->context, plan->placement, &plan->shell, plan->enclosed, &plan->boundary,
                               &plan->seams));
    if (plan->boundary.pieces.count == 0 && plan->band > 0 && !own->spec.may_be_empty)
        return VXL_FAIL(own->context, VXL_ERROR_EMPTY,
                        "the result would be empty: the model has no visible surface");
    return allocate_scratch(own);
}

static vxl_status start_pass(vxl_field_volume *own) {
    vxl_task_queue_stop(&own->queue);
    own->is_rewound = false;
    if (!own->is_prepared)
        VXL_TRY(prepare(own));
    if (own->shape.input) {
        VXL_TRY(vxl_rechunker_rewind(&own->shape));
        VXL_TRY(vxl_next_chunk(&own->shape, &own->next_of_shape));
    }
    return vxl_traversal_rewind(own->context, &own->plan.traversal);
}

/* Moves on to the shape's first chunk that does not lie before the cube. `found` tells whether it meets the
 * cube. */
static vxl_status seek_shape(vxl_field_volume *own, const vxl_cube *cube, bool *found) {
    const vxl_cell_range cells = vxl_cells_of(cube);
    const vxl_chunk *chunk = &own->next_of_shape;
    while (chunk->voxels > 0 && vxl_cells_of(&chunk->cube).end <= cells.first)
        VXL_TRY(vxl_next_chunk(&own->shape, &own->next_of_shape));
    *found = chunk->voxels > 0 && vxl_cells_of(&chunk->cube).first < cells.end;
    return VXL_OK;
}

/* Whether a cube that the boundary does not come near is inside, by its first cell. */
static bool is_leaf_inside(const vxl_field_plan *plan, const vxl_traversal_node *node) {
    const vxl_cube first = vxl_cube_around(node->cube.corner, 0);
    return vxl_is_inside(node->winding) || vxl_boundary_is_near(&plan->seams, &first, VXL_SEAM_REACH) ||
           (plan->enclosed && vxl_node_of(plan->enclosed, &first));
}

static vxl_status add_task(vxl_field_volume *own, const vxl_traversal_node *node, bool has_shape,
                           bool is_leaf) {
    const vxl_field_task task = {*node, own->faces.count, has_shape ? own->packed.count : SIZE_MAX, is_leaf,
                                 is_leaf && is_leaf_inside(&own->plan, node)};
    if (!is_leaf)
        VXL_TRY(VXL_APPEND(own->context, own->faces, node->faces.at, node->faces.count));
    if (has_shape) {
        vxl_chunk chunk = own->next_of_shape;
        if (chunk.cube.levels > node->cube.levels) {
            chunk.cube = node->cube;
            chunk.voxels = vxl_cells_in(node->cube.levels);
        }
        VXL_TRY(VXL_RESERVE(own->context, own->packed, vxl_packed_bytes(&chunk)));
        vxl_pack_chunk(&chunk, own->packed.at + own->packed.count);
        own->packed.count += vxl_packed_bytes(&chunk);
    }
    return VXL_PUSH(own->context, own->tasks, task);
}

/* Takes one step of the traversal. */
static vxl_status try_node(vxl_field_volume *own) {
    vxl_field_plan *plan = &own->plan;
    const vxl_traversal_node *node = vxl_current_node(&plan->traversal);
    const vxl_cube *cube = &node->cube;
    bool has_shape = false;
    VXL_TRY(seek_shape(own, cube, &has_shape));
    const bool is_near = vxl_boundary_is_near(&plan->boundary, cube, vxl_field_reach(plan));
    const bool has_voxels =
        is_near || plan->lists_all || (has_shape && plan->shape.channels & VXL_WITH_COVERAGE);
    const vxl_want want = vxl_want_of(plan->placement->wanted, cube);
    if (want != VXL_WANTS_NONE && has_voxels) {
        const vxl_chunk *shape = &own->next_of_shape;
        const bool is_leaf = !is_near && plan->traversal.depth > 1 && want == VXL_WANTS_ALL &&
                             vxl_may_be_one_leaf(plan->placement, plan->placement->wanted, cube) &&
                             (!has_shape || (vxl_is_one_leaf(shape) && shape->cube.levels >= cube->levels));
        if (!is_leaf && cube->levels > VXL_CHUNK_LEVELS)
            return vxl_traversal_split(own->context, &plan->traversal);
        VXL_TRY(add_task(own, node, has_shape, is_leaf));
    }
    return vxl_traversal_skip(own->context, &plan->traversal);
}

static vxl_chunk shape_of(const vxl_field_volume *own, const vxl_field_task *task) {
    return task->shape == SIZE_MAX ? (vxl_chunk){0} : vxl_unpack_chunk(own->packed.at + task->shape);
}

static vxl_status make_chunk(void *argument, size_t number, const vxl_pool_thread *thread) {
    const vxl_field_volume *own = argument;
    const vxl_field_task *task = &own->tasks.at[number];
    if (task->is_leaf)
        return VXL_OK;
    vxl_traversal_node node = task->node;
    node.faces.at = node.faces.count > 0 ? own->faces.at + task->first_face : NULL;
    const vxl_chunk shape = shape_of(own, task);
    return vxl_make_field_chunk(&own->plan, &node, &shape, thread, &own->scratches[thread->number],
                                &own->results[number % own->result_count]);
}

static vxl_status start_round(vxl_field_volume *own) {
    vxl_task_queue_stop(&own->queue);
    own->tasks.count = own->faces.count = own->packed.count = 0;
    while (own->plan.traversal.depth > 0 && own->tasks.count < MOST_TASKS &&
           own->faces.count * sizeof *own->faces.at + own->packed.count <= own->context->budget.fill / 8) {
        VXL_TRY(try_node(own));
        VXL_TRY(vxl_poll(own->context));
    }
    const vxl_task_plan plan = {make_chunk, own, own->tasks.count, own->threads, own->result_count};
    vxl_task_queue_start(own->context, plan, &own->queue);
    return VXL_OK;
}

static vxl_chunk leaf_of(const vxl_field_volume *own, const vxl_field_task *task) {
    const vxl_field_plan *plan = &own->plan;
    vxl_chunk leaf = shape_of(own, task);
    if (leaf.voxels == 0)
        leaf = vxl_leaf_chunk(&task->node.cube, plan->uniform.of[VXL_CHANNEL_COLOUR]);
    if (plan->shape.channels & VXL_WITH_COVERAGE)
        leaf.channels[VXL_CHANNEL_COVERAGE].uniform = vxl_value_of_float(task->is_inside);
    if (plan->band > 0)
        leaf.channels[VXL_CHANNEL_DISTANCE].uniform = vxl_value_beyond_band(plan, task->is_inside);
    return leaf;
}

/* The share of the grid's cells that come before the cube in Morton order. */
static double share_before(const uint32_t size[3], const vxl_cube *cube) {
    double cells = 0;
    for (uint32_t levels = cube->levels; levels < VXL_MAX_LEVELS; levels++) {
        const vxl_cube parent = vxl_cube_around(cube->corner, levels + 1);
        for (uint32_t child = vxl_child_holding(cube->corner, levels); child-- > 0;) {
            const vxl_cube sibling = vxl_child_cube(&parent, child);
            double within = 1;
            for (int axis = 0; axis < 3; axis++)
                within *= vxl_clamp((double)size[axis] - sibling.corner[axis], 0, 1U << levels);
            cells += within;
        }
    }
    return cells / size[0] / size[1] / size[2];
}

static vxl_status find_next(vxl_field_volume *own, vxl_chunk *chunk) {
    vxl_task_queue *queue = &own->queue;
    if (own->is_rewound)
        VXL_TRY(start_pass(own));
    while (chunk->voxels == 0 && (queue->taken < queue->pool.plan.tasks || own->plan.traversal.depth > 0)) {
        if (queue->taken == queue->pool.plan.tasks) {
            VXL_TRY(start_round(own));
            continue;
        }
        const size_t number = queue->taken;
        const vxl_field_task *task = &own->tasks.at[number];
        VXL_TRY(vxl_task_queue_take(queue));
        *chunk = task->is_leaf ? leaf_of(own, task) : own->results[number % own->result_count].chunk;
        if (!own->shape.input) /* which reports its own progress */
            VXL_TRY(vxl_progress(own->context, VXL_STAGE_VOXELIZE,
                                 share_before(own->volume.size, &task->node.cube)));
    }
    own->found_voxels |= chunk->voxels > 0;
    if (!own->found_voxels && !own->spec.may_be_empty)
        return VXL_FAIL(
            own->context, VXL_ERROR_EMPTY,
            "the result would be empty: no cell of the grid is within the band of the surface; use "
            "wider bounds, or a wider " VXL_NAME("band"));
    return chunk->voxels == 0 ? vxl_progress(own->context, VXL_STAGE_VOXELIZE, 1) : VXL_OK;
}

static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    vxl_field_volume *own = (vxl_field_volume *)volume;
    const double start = vxl_seconds();
    *chunk = (vxl_chunk){0};
    const vxl_status status = find_next(own, chunk);
    own->seconds += vxl_seconds() - start;
    return status;
}

static vxl_status rewind_fields(vxl_volume *volume) {
    ((vxl_field_volume *)volume)->is_rewound = true;
    return VXL_OK;
}

vxl_voxel_spec vxl_spec_without_fields(const vxl_voxel_spec *spec) {
    vxl_voxel_spec plain = *spec;
    plain.shape.channels &= ~(vxl_channel_set)VXL_WITH_FIELDS;
    plain.shape.band = 0;
    plain.may_be_empty |= (spec->shape.channels & VXL_WITH_DISTANCE) != 0;
    return plain;
}

void vxl_fields_begin(vxl_context *context, vxl_backend *backend, const vxl_voxel_spec *spec,
                      vxl_volume *shape, const vxl_placement *placement, vxl_field_volume *fields) {
    *fields = (vxl_field_volume){
        vxl_volume_like(shape), context, backend, *spec, {placement, *placement, spec->shape}};
    vxl_field_plan *plan = &fields->plan;
    for (int axis = 0; axis < 3 && spec->shape.channels & VXL_WITH_DISTANCE && !spec->subgrid; axis++) {
        plan->padded.low[axis] = 0;
        plan->padded.high[axis] = (int32_t)shape->size[axis];
    }
    plan->band = vxl_band_of(&spec->shape);
    plan->band = plan->band > 0 && spec->is_dense && spec->shape.band == 0 ? INFINITY : plan->band;
    plan->lists_all = plan->band > 0 && spec->is_dense;
    plan->appearance =
        (spec->is_colourless ? 0 : vxl_made_channels(placement)) | (shape->channels & VXL_WITH_ID);
    memcpy(plan->uniform.of, placement->uniform, sizeof plan->uniform.of);
    plan->uniform.of[VXL_CHANNEL_COLOUR] =
        placement->uniform_colour ? placement->uniform_colour : VXL_GREY_LEAF;
    plan->kernels = vxl_kernels_for(backend);
    plan->traversal = (vxl_traversal){&plan->padded, &plan->shell};
    if (plan->appearance || spec->shape.channels & VXL_WITH_COVERAGE)
        fields->shape = vxl_rechunk(context, shape, VXL_STAGE_VOXELIZE);
    fields->volume.channels |= spec->shape.channels;
    fields->volume.band = plan->band;
    fields->volume.rewind = rewind_fields;
    fields->volume.next = next_chunk;
}

void vxl_fields_end(vxl_field_volume *fields) {
    vxl_task_queue_stop(&fields->queue);
    for (size_t i = 0; i < fields->threads; i++)
        vxl_field_scratch_free(&fields->scratches[i]);
    for (size_t i = 0; i < fields->result_count; i++)
        vxl_builder_free(&fields->results[i]);
    VXL_FREE_ALL(fields->scratches, fields->results, fields->tasks.at, fields->faces.at, fields->packed.at);
    vxl_rechunker_free(&fields->shape);
    vxl_traversal_free(&fields->plan.traversal);
    vxl_boundary_free(&fields->plan.boundary);
    vxl_boundary_free(&fields->plan.seams);
    vxl_shell_free(&fields->plan.shell);
    vxl_octree_destroy(fields->plan.enclosed);
}
