/* Opens the engine in the caller's GL context, and voxelizes a scene there in one call. A job that is too
 * large for one region is voxelized in several, whose bricks and values are joined on the GPU. Those are
 * then ranked as one region that covers the grid. */
#include "voxelize/gl/caller_context.h"

#include "voxelize/region_walk.h"

vxl_device *vxl_gl_enter(vxl_context *context, vxl_gl *gl) {
    vxl_device *device = &gl->regions.engine.device;
    device->context = context;
    vxl_gl_state_save(&device->gl, &gl->state);
    device->saved_state = &gl->state;
    /* The caller's shaders may have written what we read, or still be reading the result that we replace. */
    device->gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
    return device;
}

vxl_status vxl_gl_leave(vxl_gl *gl, vxl_status status) {
    vxl_device *device = &gl->regions.engine.device;
    vxl_gl_state_restore(&device->gl, &gl->state);
    device->saved_state = NULL;
    device->context = NULL;
    return status;
}

vxl_status vxl_gl_check_owner(vxl_context *context, const vxl_gl *gl, const vxl_gl *owner) {
    return gl == owner
               ? VXL_OK
               : VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                          "a vxl_gl_scene or vxl_gl_voxels works only with the vxl_gl that created it");
}

vxl_status vxl_gl_read_shape(vxl_context *context, const vxl_shape_options *theirs, vxl_shape_options *ours) {
    VXL_TRY(vxl_shape_options_read(context, theirs, ours));
    if (ours->solid != VXL_SOLID_NONE)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "a solid is filled on the host; use vxl_voxelize(), and upload its octree's nodes");
    return VXL_OK;
}

static vxl_status set_scene(vxl_context *context, vxl_backend *backend, const vxl_placement *placement) {
    (void)context;
    ((vxl_gl_backend *)backend)->placement = placement;
    return vxl_gl_backend_set_scene((vxl_gl_backend *)backend);
}

static vxl_status next(vxl_context *context, vxl_backend *backend, vxl_chunk *counts, double *done) {
    (void)context;
    vxl_gl_backend *regions = (vxl_gl_backend *)backend;
    if (backend->region->cube.levels < vxl_levels_for(regions->placement->grid.size))
        regions->output = NULL; /* the grid has been split */
    VXL_TRY(vxl_gl_backend_voxelize(regions));
    *counts = regions->results[regions->filling].outcome.counts;
    *done = 1;
    return VXL_OK;
}

vxl_status vxl_gl_create(vxl_context *context, vxl_gl_loader loader, vxl_gl **gl) {
    static const vxl_backend_calls calls = {.set_scene = set_scene, .next = next}; /* nothing is read back */
    VXL_REQUIRE_TO_CREATE(context, gl, loader);
    VXL_TRY(VXL_ALLOCATE(context, *gl, 1));
    (*gl)->regions.backend.calls = &calls;
    const vxl_status status = vxl_device_open(context, loader, &(*gl)->regions.engine.device);
    if (status != VXL_OK) {
        vxl_gl_destroy(*gl);
        *gl = NULL;
    }
    return status;
}

void vxl_gl_destroy(vxl_gl *gl) {
    if (!gl)
        return;
    vxl_device *device = &gl->regions.engine.device;
    vxl_output_free(device, &gl->spare);
    vxl_buffer_free(device, &gl->joined.bricks);
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        vxl_buffer_free(device, &gl->joined.values[channel]);
    vxl_buffer_free(device, &gl->new_positions);
    vxl_gl_backend_close(&gl->regions);
    free(gl);
}

static vxl_status append_region(vxl_gl *gl, uint64_t *voxels) {
    vxl_engine *engine = &gl->regions.engine;
    vxl_device *device = &engine->device;
    const vxl_gl_outcome *region = &gl->regions.results[gl->regions.filling].outcome;
    if ((*voxels + region->counts.voxels) * sizeof(vxl_voxel) > device->binding_limit)
        return vxl_refuse_size(device, device->binding_limit);
    VXL_TRY(vxl_buffer_copy(device, &gl->joined.bricks, gl->joined.count * sizeof(vxl_brick),
                            region->brick_count * sizeof(vxl_brick), &engine->bricks));
    for (vxl_channel_set left = vxl_made_channels(gl->regions.placement); left != 0; left &= left - 1)
        VXL_TRY(vxl_buffer_copy(device, &gl->joined.values[vxl_lowest_bit(left)], *voxels * sizeof(uint32_t),
                                region->counts.voxels * sizeof(uint32_t),
                                &engine->values[vxl_lowest_bit(left)]));
    gl->joined.count += region->brick_count;
    *voxels += region->counts.voxels;
    return VXL_OK;
}

/* Regions keep to the working limit on buffers, while the whole result may use all that the driver allows. */
static vxl_status rank_joined(vxl_gl *gl, const vxl_placement *placement, uint64_t count,
                              vxl_gl_voxels *voxels) {
    vxl_engine *engine = &gl->regions.engine;
    const vxl_region whole = {.cube = voxels->counts.cube, .expected_voxels = (double)count};
    const vxl_gl_job job = {placement,
                            .region = &whole,
                            .bricks = &gl->joined,
                            .output = &voxels->output,
                            .buffer_limit = engine->device.binding_limit,
                            .capacities = &voxels->capacities};
    vxl_gl_outcome outcome;
    VXL_TRY(vxl_engine_complete(engine, &job, &voxels->report, &outcome));
    voxels->counts = outcome.counts;
    return VXL_OK;
}

static vxl_status voxelize(vxl_gl *gl, vxl_region_walk *walk, vxl_gl_voxels *voxels) {
    voxels->counts.cube.levels = vxl_levels_for(walk->volume.size);
    voxels->output.submission = 1;
    gl->regions.output = &voxels->output;
    gl->joined.count = 0;
    uint64_t joined_voxels = 0;
    for (;;) {
        vxl_chunk region;
        VXL_TRY(vxl_region_walk_next(walk, VXL_VOXELS, &region));
        if (region.voxels == 0)
            break;
        if (gl->regions.output) {
            voxels->counts = region;
            return VXL_OK;
        }
        VXL_TRY(append_region(gl, &joined_voxels));
    }
    if (joined_voxels > 0)
        return rank_joined(gl, &walk->placement, joined_voxels, voxels);
    return vxl_output_clear(&gl->regions.engine.device, &voxels->output, voxels->counts.cube.levels);
}

vxl_status vxl_gl_voxelize(vxl_context *context, vxl_gl *gl, const vxl_scene *scene, const vxl_grid *grid,
                           const vxl_shape_options *shape, vxl_gl_voxels **voxels) {
    VXL_REQUIRE_TO_CREATE(context, voxels, gl && scene && grid);
    VXL_TRY(vxl_refuse_clouds(context, &scene->clouds, "vxl_gl_voxelize()", "use vxl_voxelize()"));
    vxl_turned_scene turned;
    vxl_voxel_spec spec = {&turned.scene, grid, .may_be_empty = true};
    VXL_TRY(vxl_gl_read_shape(context, shape, &spec.shape));
    VXL_TRY(vxl_scene_require_channels(context, scene, spec.shape.channels));
    vxl_gl_enter(context, gl);
    vxl_region_walk walk = {0};
    vxl_status status = vxl_turn_for_grid(context, scene, grid, &turned);
    if (status == VXL_OK)
        status = vxl_region_walk_begin(context, &gl->regions.backend, &spec, &walk);
    if (status == VXL_OK)
        status = vxl_gl_add_result(gl, 0, voxels);
    if (status == VXL_OK)
        status = voxelize(gl, &walk, *voxels);
    vxl_region_walk_end(&walk);
    vxl_turned_scene_end(&turned);
    if (status != VXL_OK && *voxels) {
        vxl_gl_remove_result(gl, *voxels);
        *voxels = NULL;
    }
    return vxl_gl_leave(gl, status);
}
