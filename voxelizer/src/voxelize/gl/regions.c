#include "voxelize/gl/regions.h"

/* A brick's record, shared out among the voxels that a surface has in it, with room to spare. */
enum { BRICK_BYTES_PER_VOXEL = 2 };

static void set_region_limits(vxl_gl_backend *self) {
    const vxl_placement *placement = self->placement;
    const vxl_device *device = &self->engine.device;
    const size_t limit = device->buffer_limit;
    const bool is_shaded = vxl_is_shaded(placement);
    vxl_backend *backend = &self->backend;
    /* That is enough even if every voxel is shared. A region with too many layers finds that out itself. */
    backend->region_voxels =
        limit /
        (placement->colour_mode == VXL_COLOUR_DOMINANT ? vxl_layered_cell_bytes(placement) : VXL_SUMS_BYTES);
    backend->region_triangles = limit / vxl_triangle_bytes(placement, is_shaded, placement->has_ids) * 3 / 2;
    if (!self->is_read_back)
        return;
    /* However large the card is, what is read back takes the host's memory. */
    const size_t read_bytes = BRICK_BYTES_PER_VOXEL + vxl_bytes_of_values(placement) +
                              (placement->has_ids ? sizeof(vxl_voxel_ids) : 0);
    backend->region_voxels =
        vxl_min_size(backend->region_voxels, device->context->budget.gl_buffer / read_bytes);
}

vxl_status vxl_gl_backend_set_scene(vxl_gl_backend *self) {
    vxl_device *device = &self->engine.device;
    const vxl_scene *scene = self->placement->scene;
    VXL_TRY(vxl_device_check(device));
    set_region_limits(self);
    self->scene.is_resident = false;
    /* Without fast doubles the host sets triangles up sooner, and only it can find their patches of a
     * texture. */
    if (device->has_fast_doubles && scene->patches.count == 0 &&
        vxl_largest_geometry_buffer(scene) <= device->buffer_limit)
        VXL_TRY(vxl_upload_geometry(device, scene, &self->scene));
    if (self->placement->visibility)
        VXL_TRY(vxl_upload_visibility(device, self->placement->visibility, &self->scene));
    return vxl_upload_texels(device, scene, vxl_is_shaded(self->placement), &self->scene);
}

static vxl_status voxelize(vxl_gl_backend *self, const vxl_region *region) {
    const vxl_placement *placement = self->placement;
    vxl_device *device = &self->engine.device;
    const bool has_channels = self->backend.detail == VXL_VOXELS;
    const vxl_gl_job job = {placement,
                            &self->scene,
                            region,
                            .is_shaded = has_channels && vxl_is_shaded(placement),
                            .has_ids = has_channels && placement->has_ids,
                            .is_read_back = self->is_read_back,
                            .output = self->output,
                            .buffer_limit = device->buffer_limit,
                            .may_be_split = region->cube.levels > VXL_BRICK_LEVELS,
                            .capacities = &self->capacities};
    if (self->scene.is_resident)
        VXL_TRY(vxl_upload_spans(device, placement->scene, &region->spans, &self->scene));
    struct vxl_gl_region_result *result = &self->results[self->filling];
    return vxl_engine_complete(&self->engine, &job, &result->report, &result->outcome);
}

static bool are_near(double a, double b) {
    return a < 1.25 * b && b < 1.25 * a;
}

vxl_status vxl_gl_backend_voxelize(vxl_gl_backend *self) {
    const vxl_region *region = self->backend.region;
    if (!are_near((double)region->triangles, self->last_triangles) ||
        !are_near(region->expected_voxels, self->last_voxels))
        vxl_forget_capacities(&self->capacities);
    self->last_triangles = (double)region->triangles;
    self->last_voxels = region->expected_voxels;
    if (region->gap == 0)
        return voxelize(self, region);
    vxl_region tight; /* the triangles in the gaps would take room on the device */
    vxl_status status = vxl_region_without_gaps(self->engine.device.context, self->placement, region, &tight);
    if (status == VXL_OK)
        status = voxelize(self, &tight);
    vxl_region_free(&tight);
    return status;
}

const vxl_gl_outcome *vxl_gl_backend_take(vxl_gl_backend *self) {
    self->filling = !self->filling;
    return &self->results[!self->filling].outcome;
}

vxl_status vxl_gl_backend_read(vxl_context *context, vxl_gl_backend *self) {
    const struct vxl_gl_region_result *result = &self->results[!self->filling];
    const vxl_gl_report *report = &result->report;
    uint8_t *data = report->readback.data;
    vxl_surface_chunk *surface = &self->surface;
    surface->chunk = result->outcome.counts;
    vxl_set_uniform_values(self->placement, &surface->chunk);
    surface->bricks.at = (vxl_brick *)(data + report->bricks_at);
    surface->bricks.count = result->outcome.brick_count;
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (report->values_at[channel] && channel != VXL_CHANNEL_ID)
            surface->chunk.channels[channel].by_leaf = (const uint32_t *)(data + report->values_at[channel]);
    }
    if (report->values_at[VXL_CHANNEL_ID]) {
        surface->ids.at = (vxl_voxel_ids *)(data + report->values_at[VXL_CHANNEL_ID]);
        VXL_TRY(vxl_make_id_runs(context, surface));
    }
    return self->backend.detail == VXL_VOXELS ? vxl_make_child_masks(context, NULL, surface) : VXL_OK;
}

void vxl_gl_backend_close(vxl_gl_backend *self) {
    vxl_device *device = &self->engine.device;
    for (size_t i = 0; i < VXL_COUNT_OF(self->results); i++)
        vxl_readback_free(device, &self->results[i].report.readback);
    vxl_device_scene_free(device, &self->scene);
    vxl_engine_close(&self->engine);
    VXL_FREE_ALL(self->capacities.least.at, self->surface.child_masks.at, self->surface.id_runs.at);
}
