/* Voxelizing each id's parts alone. Always on the CPU, which takes up a new scene at no cost. */
#include "voxelize/cpu/backend.h"
#include "voxelize/solid/ids.h"
#include "voxelize/solid/shape.h"

#include <stdlib.h>

typedef struct id_voxelizer {
    vxl_labelled_volume *labelled;
    vxl_backend *backend;
    vxl_subject subject;
    vxl_view view;
    VXL_LIST(uint64_t) order; /* an id, and below it the number of a kept instance */
} id_voxelizer;

static vxl_status add_view(id_voxelizer *work, uint32_t id) {
    vxl_labelled_volume *labelled = work->labelled;
    vxl_store *store = &labelled->store;
    const size_t first = store->chunks.count;
    vxl_shape shape;
    vxl_status status = vxl_shape_begin(labelled->context, work->backend, &work->subject, &shape);
    if (status == VXL_OK)
        status = vxl_store_fill(store, shape.volume, &(vxl_store_rules){.is_colourless = true});
    vxl_shape_end(&shape);
    VXL_TRY(status);
    for (size_t chunk = first; chunk < store->chunks.count; chunk++) {
        const vxl_cube *cube = &store->chunks.at[chunk].cube;
        const vxl_label label = {vxl_morton_number(cube->corner), cube->levels, id, chunk};
        VXL_TRY(VXL_APPEND(labelled->context, labelled->labels, &label, 1));
    }
    return VXL_OK;
}

static bool comes_near_grid(const id_voxelizer *work, const vxl_bounds *bounds) {
    const vxl_volume *grid = &work->labelled->volume;
    double box[2][3];
    vxl_upright_bounds(bounds, work->subject.grid->up, box);
    bool is_near = true;
    for (int axis = 0; axis < 3; axis++)
        is_near &=
            (box[1][axis] - grid->lattice.origin[axis]) / grid->lattice.voxel_size > -1 &&
            (box[0][axis] - grid->lattice.origin[axis]) / grid->lattice.voxel_size < grid->size[axis] + 1;
    return is_near;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static int compare_labels(const void *a, const void *b) {
    const vxl_label *one = a;
    const vxl_label *other = b;
    if (one->first_cell != other->first_cell)
        return one->first_cell < other->first_cell ? -1 : 1;
    if (one->levels != other->levels)
        return one->levels > other->levels ? -1 : 1;
    return (one->id > other->id) - (one->id < other->id);
}

static vxl_status add_views(id_voxelizer *work, const vxl_selection *selection, double least_size) {
    vxl_context *context = work->labelled->context;
    VXL_TRY(vxl_cpu_open(context, NULL, &work->backend));
    VXL_TRY(VXL_RESERVE(context, work->order, selection->kept.count));
    uint64_t *order = work->order.at;
    for (size_t i = 0; i < selection->kept.count; i++) {
        if (vxl_is_at_least(&selection->kept.at[i], least_size))
            order[work->order.count++] = (uint64_t)selection->kept.at[i].id << 32 | i;
    }
    qsort(order, work->order.count, sizeof *order, compare_numbers);
    for (size_t i = 0; i < work->order.count;) {
        const uint32_t id = (uint32_t)(order[i] >> 32);
        vxl_bounds bounds = VXL_NO_BOUNDS;
        vxl_view_begin(selection, &work->view);
        for (; i < work->order.count && order[i] >> 32 == id; i++) {
            const vxl_kept_instance *kept = &selection->kept.at[(uint32_t)order[i]];
            vxl_bounds_include(&bounds, &kept->totals.bounds);
            VXL_TRY(vxl_view_add(context, selection, kept, &work->view));
        }
        if (comes_near_grid(work, &bounds))
            VXL_TRY(add_view(work, id));
    }
    return VXL_OK;
}

vxl_status vxl_voxelize_ids(vxl_labelled_volume *labelled, const vxl_subject *subject,
                            const vxl_selection *selection, double least_size) {
    id_voxelizer work = {labelled, .subject = *subject};
    work.subject.scene = &work.view.scene;
    work.subject.is_colourless = work.subject.may_be_empty = true;
    const vxl_log_fn log = labelled->context->log;
    labelled->context->log = NULL; /* the whole scene has its own say */
    const vxl_status status = add_views(&work, selection, least_size);
    labelled->context->log = log;
    if (work.backend)
        work.backend->calls->destroy(work.backend);
    free(work.view.instances.at);
    free(work.order.at);
    if (labelled->labels.count > 0)
        qsort(labelled->labels.at, labelled->labels.count, sizeof(vxl_label), compare_labels);
    return status;
}
