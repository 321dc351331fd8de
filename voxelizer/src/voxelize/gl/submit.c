/* Queues the work on a resident scene without waiting, and collects its counts later. */
#include "voxelize/gl/caller_context.h"

#include <gl_driver.h>

/* A first guess stops here, since a scene may be far larger than its grid. */
enum { MOST_VOXELS_GUESSED = 1 << 25, LAYERS_GUESSED = 16 };

static vxl_gl_job job_of(const vxl_device *device, vxl_gl_voxels *voxels, const vxl_device_scene *scene) {
    return (vxl_gl_job){&voxels->latest.placement,
                        scene,
                        &voxels->latest.region,
                        .is_shaded = vxl_is_shaded(&voxels->latest.placement),
                        .has_moved = true,
                        .output = &voxels->output,
                        .buffer_limit = device->binding_limit,
                        .capacities = &voxels->capacities};
}

/* Nothing may cancel this, since that would leave the result half written. */
static vxl_status queue_latest(vxl_context *context, vxl_gl_voxels *voxels) {
    const vxl_gl_submission *latest = &voxels->latest;
    vxl_device_scene scene = latest->scene->on_device;
    scene.vertices = latest->has_vertices ? latest->vertices : scene.vertices;
    scene.transforms = latest->has_transforms ? latest->transforms : scene.transforms;
    vxl_device *device = vxl_gl_enter(context, voxels->owner);
    const vxl_gl_job job = job_of(device, voxels, &scene);
    device->is_uninterruptible = true;
    vxl_status status = vxl_engine_queue(&voxels->owner->regions.engine, &job, &voxels->report);
    device->is_uninterruptible = false;
    /* The other report gets its storage now, so that no later frame allocates. */
    if (status == VXL_OK && !voxels->earlier_report.readback.fence)
        status = vxl_readback_begin(device, &voxels->earlier_report.readback,
                                    voxels->report.readback.buffer.bytes);
    if (status != VXL_OK)
        vxl_forget_capacities(&voxels->capacities); /* or a smaller job would run out of memory too */
    return vxl_gl_leave(voxels->owner, status);
}

/* Reads the report if one was sent and has now arrived. */
static vxl_status read_if_arrived(vxl_device *device, vxl_gl_voxels *voxels, vxl_gl_report *report,
                                  bool waits) {
    if (!report->readback.fence)
        return VXL_OK;
    VXL_TRY(vxl_readback_receive(device, &report->readback, waits));
    if (report->readback.fence)
        return VXL_OK;
    const vxl_gl_job job = job_of(device, voxels, NULL);
    vxl_gl_outcome outcome;
    const vxl_status status = vxl_read_report(device, &job, report, &outcome);
    if (status != VXL_OK) {
        vxl_forget_capacities(&voxels->capacities); /* or every later job would get the largest buffers */
    } else if (!outcome.has_overflowed) {
        voxels->counts = outcome.counts;
        voxels->is_pending = report != &voxels->report;
    }
    return status;
}

/* This touches only fences, so it leaves the caller's state in place, and an engine may poll often. */
static vxl_status read_reports(vxl_context *context, vxl_gl_voxels *voxels, bool waits) {
    vxl_device *device = &voxels->owner->regions.engine.device;
    device->context = context;
    vxl_take_gl_errors(device->gl.GetError);
    vxl_status status = read_if_arrived(device, voxels, &voxels->report, waits);
    /* Reports arrive in order, so once the latest is there the earlier one is of no use. */
    if (!voxels->report.readback.fence)
        vxl_readback_forget(device, &voxels->earlier_report.readback);
    if (status == VXL_OK)
        status = read_if_arrived(device, voxels, &voxels->earlier_report, false);
    device->context = NULL;
    return status;
}

vxl_status vxl_gl_collect(vxl_context *context, vxl_gl_voxels *voxels, bool waits) {
    while (voxels->is_pending) {
        VXL_TRY(read_reports(context, voxels, waits));
        if (!voxels->is_pending || voxels->report.readback.fence)
            break;
        /* The last try has overflowed, or failed. */
        if (!voxels->latest.scene)
            return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                            "the latest submission failed, and its scene has been destroyed");
        VXL_TRY(queue_latest(context, voxels));
        if (!waits)
            break;
    }
    return VXL_OK;
}

static vxl_region whole_grid(const vxl_gl_scene *scene, const vxl_grid *grid) {
    const double size[3] = {grid->size[0], grid->size[1], grid->size[2]};
    const double sides = size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
    const double voxels = scene->projected_area / grid->voxel_size / grid->voxel_size;
    return (vxl_region){.cube.levels = vxl_levels_for(grid->size),
                        .triangles = scene->on_device.span_faces,
                        .expected_voxels =
                            vxl_clamp(voxels, 0, vxl_min(LAYERS_GUESSED * sides, MOST_VOXELS_GUESSED))};
}

/* Frees `report` for a new submission. If it is still on its way, it becomes the earlier report, unless an
 * older one is on its way too: that one will arrive first. */
static void set_report_aside(vxl_device *device, vxl_gl_voxels *voxels) {
    if (!voxels->earlier_report.readback.fence) {
        const vxl_gl_report unused = voxels->earlier_report;
        voxels->earlier_report = voxels->report;
        voxels->report = unused;
    }
    vxl_readback_forget(device, &voxels->report.readback);
}

/* The capacities outlast a change of grid, or a grid that changes in every frame would never get the room
 * that it needs. An earlier submission's failure is returned, but does not keep this one from being queued.
 */
static vxl_status submit(vxl_context *context, const vxl_gl_scene *scene, const vxl_placement *placement,
                         vxl_gl_voxels *voxels) {
    vxl_device *device = &voxels->owner->regions.engine.device;
    vxl_gl_submission *latest = &voxels->latest;
    if (latest->scene != scene) {
        vxl_readback_forget(device, &voxels->report.readback);
        vxl_readback_forget(device, &voxels->earlier_report.readback);
        vxl_forget_capacities(&voxels->capacities);
    }
    const vxl_status of_earlier = read_reports(context, voxels, false);
    set_report_aside(device, voxels);
    *latest = (vxl_gl_submission){scene, *placement, whole_grid(scene, &placement->grid), latest->vertices,
                                  latest->transforms};
    voxels->output.submission++;
    voxels->is_pending = true;
    VXL_TRY(queue_latest(context, voxels));
    return of_earlier;
}

vxl_status vxl_gl_submit(vxl_context *context, vxl_gl *gl, const vxl_gl_scene *resident, const vxl_grid *grid,
                         const vxl_shape_options *shape, vxl_gl_voxels *voxels) {
    VXL_REQUIRE(context, gl && resident && grid && voxels);
    VXL_TRY(vxl_gl_check_owner(context, gl, resident->owner));
    VXL_TRY(vxl_gl_check_owner(context, gl, voxels->owner));
    vxl_shape_options options;
    VXL_TRY(vxl_gl_read_shape(context, shape, &options));
    VXL_TRY(vxl_check_lacks(context, resident->lacks, options.channels));
    vxl_placement placement = {0};
    vxl_choose_channels(&resident->appearances, &options, false, &placement);
    VXL_TRY(vxl_place_grid(context, grid, &placement));
    return submit(context, resident, &placement, voxels);
}

vxl_status vxl_gl_poll(vxl_context *context, vxl_gl *gl, vxl_gl_voxels *voxels, bool *is_done) {
    VXL_REQUIRE(context, gl && voxels && is_done);
    VXL_TRY(vxl_gl_check_owner(context, gl, voxels->owner));
    const vxl_status status = vxl_gl_collect(context, voxels, false);
    *is_done = !voxels->is_pending;
    return status;
}

vxl_status vxl_gl_wait(vxl_context *context, vxl_gl *gl, vxl_gl_voxels *voxels) {
    VXL_REQUIRE(context, gl && voxels);
    VXL_TRY(vxl_gl_check_owner(context, gl, voxels->owner));
    return vxl_gl_collect(context, voxels, true);
}
