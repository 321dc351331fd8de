#include "voxelize/job/in_memory.h"

#include "volume/editing/inside_mark.h"
#include "volume/voxels.h"
#include "voxelize/job/devices.h"
#include "voxelize/job/shape.h"

typedef struct memory_job {
    const vxl_voxel_spec *spec;
    vxl_voxels **voxels;
} memory_job;

static vxl_status hold_volume(vxl_context *context, vxl_backend *backend, void *argument) {
    const memory_job *job = argument;
    vxl_shape shape;
    vxl_status status = vxl_shape_begin(context, backend, job->spec, &shape);
    if (status == VXL_OK)
        status = vxl_voxels_from_volume(context, shape.volume, job->voxels);
    vxl_shape_end(&shape);
    return status;
}

/* Runs the job again for the first cell alone, as for a dense array, and without its warnings. */
static vxl_status is_grid_inside(vxl_context *context, vxl_voxel_spec spec, bool *is_inside) {
    vxl_grid cell;
    VXL_TRY(vxl_struct_read(context, "vxl_grid", spec.grid, &cell, sizeof cell));
    for (int axis = 0; axis < 3; axis++) {
        cell.size[axis] = 1;
        cell.margin[axis] = 0;
    }
    spec.grid = &cell;
    spec.is_dense = spec.is_colourless = true;
    spec.has_ids = false;
    spec.shape.band = vxl_band_of(&spec.shape);
    spec.shape.channels = VXL_WITH_DISTANCE;
    vxl_voxels *probe = NULL;
    const vxl_log_fn log = context->log;
    context->log = NULL;
    const vxl_status status = vxl_run_on_device(context, &spec, hold_volume, &(memory_job){&spec, &probe});
    context->log = log;
    *is_inside = vxl_float_of_value(vxl_voxels_cell(probe, VXL_CHANNEL_DISTANCE, 0, 0, 0)) < 0;
    vxl_voxels_destroy(probe);
    return status;
}

/* Makes a volume like the empty one, with the mark. */
static vxl_status make_marked(vxl_context *context, const vxl_voxels *empty, vxl_voxels **marked) {
    vxl_operand *operand = NULL;
    vxl_status status = vxl_new_operand(&(vxl_editing){context}, &empty->description, &operand);
    if (status == VXL_OK)
        status = vxl_mark_inside(&operand->own);
    if (status == VXL_OK)
        status = vxl_voxels_from_volume(context, &operand->volume, marked);
    vxl_operand_free(operand);
    return status;
}

vxl_status vxl_voxelize_in_memory(vxl_context *context, const vxl_voxel_spec *spec, vxl_voxels **voxels) {
    vxl_voxels *made = NULL;
    VXL_TRY(vxl_run_on_device(context, spec, hold_volume, &(memory_job){spec, &made}));
    bool is_inside = false;
    vxl_status status = VXL_OK;
    if (vxl_lacks_side(&made->description, vxl_voxels_count(made)))
        status = is_grid_inside(context, *spec, &is_inside);
    if (status == VXL_OK && !is_inside) {
        *voxels = made;
        return VXL_OK;
    }
    if (status == VXL_OK)
        status = make_marked(context, made, voxels);
    vxl_voxels_destroy(made);
    return status;
}
