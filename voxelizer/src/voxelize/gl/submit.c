/* Queues the work on a resident scene without waiting, and collects its counts later. */
#include "voxelize/gl/caller_context.h"

/* A first guess stops here, since a scene may be far larger than its grid. */
enum { MOST_VOXELS_GUESSED = 1 << 25, LAYERS_GUESSED = 16 };

static vxl_gl_job job_of(const vxl_device *device, vxl_gl_voxels *voxels, const vxl_device_scene *scene) {
    return (vxl_gl_job){&voxels->latest.placement,
                        scene,
                        &voxels->latest.region,
                        .is_shaded = !voxels->latest.placement.uniform_colour,
                        .has_moved = true,
                        .output = &voxels->output,
                        .buffer_limit = device->binding_limit,
                        .capacities = &voxels->capacities};
}

/* A result that is half written would be no result, so nothing may cancel this. */
static vxl_status queue_latest(vxl_gl *gl, vxl_gl_voxels *voxels) {
    vxl_engine *engine = &gl->regions.engine;
    const vxl_gl_submission *latest = &voxels->latest;
    vxl_device_scene scene = latest->scene->on_device;
    scene.vertices = latest->has_vertices ? latest->vertices : scene.vertices;
    scene.transforms = latest->has_transforms ? latest->transforms : scene.transforms;
    const vxl_gl_job job = job_of(&engine->device, voxels, &scene);
    engine->device.is_uninterruptible = true;
    const vxl_status status = vxl_engine_queue(engine, &job, &voxels->report);
    engine->device.is_uninterruptible = false;
    return status;
}

/* Reads the report if it is on its way and has arrived. `outcome` is left alone otherwise. */
static vxl_status read_if_arrived(vxl_device *device, vxl_gl_voxels *voxels, vxl_gl_report *report,
                                  bool waits, vxl_gl_outcome *outcome) {
    if (!report->readback.fence)
        return VXL_OK;
    VXL_TRY(vxl_readback_receive(device, &report->readback, waits));
    if (report->readback.fence)
        return VXL_OK;
    const vxl_gl_job job = job_of(device, voxels, NULL);
    VXL_TRY(vxl_read_report(device, &job, report, outcome));
    if (!outcome->has_overflowed) {
        voxels->counts = outcome->counts;
        voxels->is_pending = report != &voxels->report;
    }
    return VXL_OK;
}

/* Reports arrive in order, so once the latest is there the earlier one is of no use. */
static vxl_status read_reports(vxl_device *device, vxl_gl_voxels *voxels, bool waits) {
    vxl_gl_outcome outcome;
    VXL_TRY(read_if_arrived(device, voxels, &voxels->report, waits, &outcome));
    if (!voxels->report.readback.fence)
        vxl_readback_forget(device, &voxels->earlier_report.readback);
    return read_if_arrived(device, voxels, &voxels->earlier_report, false, &outcome);
}

vxl_status vxl_gl_collect(vxl_gl *gl, vxl_gl_voxels *voxels, bool waits) {
    while (voxels->is_pending) {
        VXL_TRY(read_reports(&gl->regions.engine.device, voxels, waits));
        if (!voxels->is_pending || voxels->report.readback.fence)
            break;
        /* The last try has overflowed, or failed. */
        if (!voxels->latest.scene)
            return VXL_FAIL(gl->regions.engine.device.context, VXL_ERROR_ARGUMENT,
                            "the latest submission failed, and its scene has been destroyed");
        VXL_TRY(queue_latest(gl, voxels));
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

/* Whether the counts of one say anything about the other. A grid may move. */
static bool are_alike(const vxl_gl_submission *earlier, const vxl_gl_scene *scene,
                      const vxl_placement *placement) {
    const vxl_grid *grid = &earlier->placement.grid;
    return earlier->scene == scene && grid->voxel_size == placement->grid.voxel_size &&
           memcmp(grid->size, placement->grid.size, sizeof grid->size) == 0;
}

static vxl_status submit(vxl_gl *gl, const vxl_gl_scene *scene, const vxl_placement *placement,
                         vxl_gl_voxels *voxels) {
    vxl_device *device = &gl->regions.engine.device;
    vxl_gl_submission *latest = &voxels->latest;
    if (are_alike(latest, scene, placement)) {
        VXL_TRY(read_reports(device, voxels, false));
    } else {
        vxl_readback_forget(device, &voxels->report.readback);
        vxl_readback_forget(device, &voxels->earlier_report.readback);
        vxl_forget_capacities(&voxels->capacities);
    }
    if (!voxels->earlier_report.readback.fence) {
        const vxl_gl_report unused = voxels->earlier_report;
        voxels->earlier_report = voxels->report;
        voxels->report = unused;
    }
    vxl_readback_forget(device, &voxels->report.readback);
    *latest = (vxl_gl_submission){scene, *placement, whole_grid(scene, &placement->grid), latest->vertices,
                                  latest->transforms};
    voxels->output.submission++;
    voxels->is_pending = true;
    VXL_TRY(queue_latest(gl, voxels));
    /* The other report gets its storage now, so that no later frame allocates. */
    return voxels->earlier_report.readback.fence
               ? VXL_OK
               : vxl_readback_begin(device, &voxels->earlier_report.readback,
                                    vxl_list_offset(voxels->report.list_count));
}

vxl_status vxl_gl_submit(vxl_context *context, vxl_gl *gl, const vxl_gl_scene *resident, const vxl_grid *grid,
                         const vxl_shape_options *shape, vxl_gl_voxels *voxels) {
    VXL_REQUIRE(context, gl && resident && grid && voxels);
    vxl_shape_options options;
    VXL_TRY(vxl_gl_read_shape(context, shape, &options));
    vxl_placement placement = resident->appearances;
    placement.is_thin = options.flags & VXL_SHAPE_THIN;
    VXL_TRY(vxl_place_grid(context, grid, &placement));
    vxl_gl_enter(context, gl);
    return vxl_gl_leave(gl, submit(gl, resident, &placement, voxels));
}

vxl_status vxl_gl_poll(vxl_context *context, vxl_gl *gl, vxl_gl_voxels *voxels, bool *is_done) {
    VXL_REQUIRE(context, gl && voxels && is_done);
    vxl_gl_enter(context, gl);
    const vxl_status status = vxl_gl_collect(gl, voxels, false);
    *is_done = !voxels->is_pending;
    return vxl_gl_leave(gl, status);
}

vxl_status vxl_gl_wait(vxl_context *context, vxl_gl *gl, vxl_gl_voxels *voxels) {
    VXL_REQUIRE(context, gl && voxels);
    vxl_gl_enter(context, gl);
    return vxl_gl_leave(gl, vxl_gl_collect(gl, voxels, true));
}
