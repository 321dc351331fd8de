/* Small groups are filled side by side, one to a thread, and then each large one gets all the threads. They
 * run on the CPU back end, which changes scene at no cost. */
#include "voxelize/solid/id_solids.h"

#include "voxelize/cpu/backend.h"
#include "voxelize/solid/solid.h"

/* A small group takes one thread a few milliseconds, and about this much memory. */
enum { MOST_SMALL_TRIANGLES = 1 << 13, MOST_SMALL_VOXELS = 1 << 19, SMALL_GROUP_BYTES = 8 << 20 };

/* What one thread fills its groups with. */
typedef struct vxl_id_filler {
    vxl_context context;
    vxl_backend *backend;
    vxl_store store;
    VXL_LIST(vxl_id_chunk) chunks;
    vxl_status status;
} filler;

typedef struct id_pass {
    const vxl_volume *whole;
    const vxl_voxel_spec *spec;
    const vxl_id_groups *groups;
    filler *fillers;
} id_pass;

static bool comes_near_grid(const id_pass *work, const vxl_id_group *group) {
    const vxl_lattice *lattice = &work->whole->lattice;
    double box[2][3];
    vxl_upright_bounds(&group->totals.bounds, work->spec->grid->up, box);
    bool is_near = true;
    for (int axis = 0; axis < 3; axis++)
        is_near &= (box[1][axis] - lattice->origin[axis]) / lattice->voxel_size > -1 &&
                   (box[0][axis] - lattice->origin[axis]) / lattice->voxel_size < work->whole->size[axis] + 1;
    return is_near;
}

static bool is_small(const id_pass *work, const vxl_id_group *group) {
    const double voxel_size = work->whole->lattice.voxel_size;
    return group->totals.usable_triangles <= MOST_SMALL_TRIANGLES &&
           group->totals.projected_area / voxel_size / voxel_size <= MOST_SMALL_VOXELS;
}

static vxl_status fill_group(const id_pass *work, uint32_t rank, filler *own) {
    const vxl_id_group *group = &work->groups->all.at[rank];
    if (group->needs_no_fill || !comes_near_grid(work, group))
        return VXL_OK;
    vxl_context *context = own->store.context;
    if (!own->backend)
        VXL_TRY(vxl_cpu_open(context, NULL, &own->backend));
    vxl_scene scene = *work->spec->scene;
    scene.instances.at = work->groups->instances.at + group->first;
    scene.instances.count = group->count;
    scene.totals = group->totals;
    scene.totals.bounds = work->spec->scene->totals.bounds; /* for the same treatment of borders */
    vxl_voxel_spec spec = *work->spec;
    spec.scene = &scene;
    spec.is_colourless = spec.may_be_empty = true;
    spec.shape.colour = VXL_COLOUR_MEAN;
    spec.shape.channels = 0;
    const size_t first = own->store.chunks.count;
    vxl_solid_volume solid;
    vxl_status status = vxl_solid_begin(context, own->backend, &spec, &solid);
    if (status == VXL_OK)
        status = vxl_store_fill(&own->store, &solid.volume, &(vxl_store_limits){0});
    vxl_solid_end(&solid);
    for (size_t i = first; i < own->store.chunks.count && status == VXL_OK; i++)
        status = VXL_PUSH(context, own->chunks,
                          (vxl_id_chunk){vxl_cells_of(&own->store.chunks.at[i].cube), rank, &own->store, i});
    return status;
}

static vxl_status fill_if_small(void *argument, size_t rank, const vxl_pool_thread *thread) {
    const id_pass *work = argument;
    filler *own = &work->fillers[thread->number];
    if (own->status == VXL_OK && is_small(work, &work->groups->all.at[rank]))
        own->status = fill_group(work, (uint32_t)rank, own);
    return own->status;
}

static vxl_status fill_small_groups(vxl_context *context, id_pass *work, size_t threads) {
    const size_t count = work->groups->all.count;
    vxl_task_queue queue;
    vxl_task_queue_start(
        context, (vxl_task_plan){fill_if_small, work, count, threads, count, VXL_LARGE_STACK_BYTES}, &queue);
    vxl_status status = VXL_OK;
    while (queue.taken < count && status == VXL_OK)
        status = vxl_task_queue_take(&queue);
    vxl_task_queue_stop(&queue);
    for (const filler *own = work->fillers; own < work->fillers + threads; own++) {
        if (own->status != VXL_OK)
            return VXL_FAIL(context, own->status, "%s", own->context.message);
    }
    return status;
}

static vxl_status fill_large_groups(vxl_context *context, const id_pass *work) {
    const vxl_log_fn log = context->log;
    context->log = NULL; /* the whole solid gives the warnings */
    vxl_status status = VXL_OK;
    for (uint32_t rank = 0; rank < work->groups->all.count && status == VXL_OK; rank++) {
        if (!is_small(work, &work->groups->all.at[rank]))
            status = fill_group(work, rank, work->fillers);
    }
    context->log = log;
    return status;
}

static int compare_id_chunks(const void *a, const void *b) {
    const vxl_id_chunk *one = a;
    const vxl_id_chunk *other = b;
    return one->cells.first != other->cells.first ? vxl_compare_numbers(one->cells.first, other->cells.first)
           : one->cells.end != other->cells.end   ? vxl_compare_numbers(other->cells.end, one->cells.end)
                                                  : vxl_compare_numbers(one->rank, other->rank);
}

vxl_status vxl_fill_each_id(vxl_context *context, const vxl_volume *whole, const vxl_voxel_spec *spec,
                            const vxl_id_groups *groups, vxl_id_solids *solids) {
    const size_t threads = vxl_min_size(vxl_min_size(context->threads, groups->all.count + 1),
                                        context->budget.fill / SMALL_GROUP_BYTES + 1);
    *solids = (vxl_id_solids){0};
    VXL_TRY(VXL_ALLOCATE(context, solids->fillers, threads));
    solids->filler_count = threads;
    for (filler *own = solids->fillers; own < solids->fillers + threads; own++) {
        own->context.threads = 1;
        own->context.budget = context->budget;
        own->context.budget.held /= threads;
        own->store = vxl_store_for(&own->context, whole, 0, spec->scratch);
    }
    id_pass work = {whole, spec, groups, solids->fillers};
    VXL_TRY(fill_small_groups(context, &work, threads));
    for (filler *own = solids->fillers; own < solids->fillers + threads; own++)
        own->store.context = own->store.spool.context = context;
    VXL_TRY(fill_large_groups(context, &work));
    for (filler *own = solids->fillers; own < solids->fillers + threads; own++)
        VXL_TRY(VXL_APPEND(context, solids->chunks, own->chunks.at, own->chunks.count));
    VXL_SORT(solids->chunks, compare_id_chunks);
    return VXL_OK;
}

void vxl_id_solids_free(vxl_id_solids *solids) {
    for (size_t i = 0; i < solids->filler_count; i++) {
        filler *own = &solids->fillers[i];
        if (own->backend)
            own->backend->calls->destroy(own->backend);
        vxl_store_free(&own->store);
        free(own->chunks.at);
    }
    VXL_FREE_ALL(solids->fillers, solids->chunks.at);
}
