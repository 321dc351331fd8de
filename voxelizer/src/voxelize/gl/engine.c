/* Runs a region through the engine's passes, and reads its chunk back. */
#include "voxelize/gl/engine.h"

enum { BATCHES_PER_REGION = 4 };

vxl_status vxl_engine_set_scene(vxl_engine *engine) {
    const vxl_placement *placement = engine->placement;
    vxl_backend *backend = &engine->backend;
    VXL_TRY(vxl_device_check(&engine->device));
    const size_t limit = engine->device.buffer_limit;
    const size_t triangle_bytes = sizeof(vxl_triangle_shape) +
                                  (placement->uniform_colour ? 0 : sizeof(vxl_triangle_shading)) +
                                  (placement->has_alpha_tests ? sizeof(vxl_alpha_test) : 0) +
                                  (placement->has_ids ? sizeof(uint32_t) : 0);
    backend->region_voxels = limit / VXL_SUMS_BYTES; /* enough even if every voxel is shared */
    backend->region_triangles = limit / triangle_bytes * 3 / 2;
    const size_t batch = vxl_min_size(backend->region_triangles / BATCHES_PER_REGION,
                                      placement->scene->totals.usable_triangles);
    engine->batch_triangles = vxl_min_size(VXL_BATCH_TRIANGLES, batch + VXL_MAX_SUBTRIANGLES);
    vxl_free_triangles(&engine->staged);
    if (!vxl_allocate_triangles(placement, engine->batch_triangles, &engine->staged))
        return VXL_OUT_OF_MEMORY(engine->device.context);
    return vxl_engine_upload_texels(engine);
}

/* Runs the passes in order. Every buffer that grows with the voxels is sized here, where VXL_ERROR_LIMIT can
 * still split the region. The list of bricks that is read later is half the size of their cubes. */
static vxl_status voxelize(vxl_engine *engine, const vxl_region *region) {
    VXL_TRY(vxl_engine_self_test(engine));
    VXL_TRY(vxl_engine_reset(engine, region->cube));
    if (engine->texel_store)
        engine->device.gl.BindTextureUnit(0, engine->texel_store);
    engine->is_shaded = engine->backend.detail == VXL_VOXELS && !engine->placement->uniform_colour;
    engine->has_ids = engine->backend.detail == VXL_VOXELS && engine->placement->has_ids;
    VXL_TRY(vxl_engine_rasterize(engine, region));
    VXL_TRY(vxl_engine_rank(engine));
    if (engine->backend.detail == VXL_COUNTS || engine->chunk.voxels == 0)
        return VXL_OK;
    if (engine->is_shaded)
        VXL_TRY(vxl_engine_shade(engine));
    if (engine->has_ids)
        VXL_TRY(vxl_engine_label(engine));
    engine->device.gl.Finish();
    return vxl_device_check(&engine->device);
}

vxl_status vxl_engine_voxelize(vxl_engine *engine) {
    const vxl_region *region = engine->backend.region;
    if (region->gap == 0)
        return voxelize(engine, region);
    vxl_region tight; /* the triangles in the gaps would take room on the device */
    vxl_status status = vxl_region_without_gaps(engine->device.context, engine->placement, region, &tight);
    if (status == VXL_OK)
        status = voxelize(engine, &tight);
    vxl_region_free(&tight);
    return status;
}

vxl_status vxl_engine_read(vxl_engine *engine) {
    vxl_context *context = engine->device.context;
    vxl_surface_chunk *own = &engine->read_back;
    vxl_device *device = &engine->device;
    const size_t bricks = engine->tree64[0].cube_count;
    own->chunk = engine->chunk;
    own->chunk.colour.uniform = engine->placement->uniform_colour;
    const size_t voxels = (size_t)own->chunk.voxels;
    own->bricks.count = 0;
    VXL_TRY(VXL_RESERVE(context, own->bricks, bricks));
    VXL_TRY(vxl_engine_pack(engine));
    VXL_TRY(vxl_buffer_read(device, &engine->bricks, 0, bricks * sizeof(vxl_brick), own->bricks.at));
    own->bricks.count = bricks;
    if (engine->is_shaded) {
        VXL_TRY(VXL_RESERVE(context, own->colours, voxels));
        VXL_TRY(vxl_buffer_read(device, &engine->colours, 0, voxels * sizeof(uint32_t), own->colours.at));
        own->chunk.colour.by_leaf = own->colours.at;
    }
    if (engine->has_ids) {
        VXL_TRY(VXL_RESERVE(context, own->ids, voxels));
        VXL_TRY(vxl_buffer_read(device, &engine->ids, 0, voxels * sizeof(vxl_voxel_ids), own->ids.at));
        VXL_TRY(vxl_make_id_runs(context, own));
    }
    return engine->backend.detail == VXL_VOXELS ? vxl_make_child_masks(context, NULL, own) : VXL_OK;
}

static void free_batch(vxl_device *device, vxl_gl_batch *batch) {
    vxl_buffer_free(device, &batch->shapes);
    vxl_buffer_free(device, &batch->shadings);
    vxl_buffer_free(device, &batch->alpha_tests);
    vxl_buffer_free(device, &batch->ids);
    vxl_buffer_free(device, &batch->items);
    vxl_buffer_free(device, &batch->cube_indices);
}

void vxl_engine_close(vxl_engine *engine) {
    vxl_device *device = &engine->device;
    for (size_t i = 0; i < engine->batches.count; i++)
        free_batch(device, &engine->batches.at[i]);
    free_batch(device, &engine->dense_cubes);
    for (int level = 0; level < VXL_MAX_TREE64_DEPTH; level++)
        vxl_buffer_free(device, &engine->tree64[level].cubes);
    vxl_buffer *const buffers[] = {&engine->dense_masks, &engine->waiting, &engine->counters, &engine->sums,
                                   &engine->colours,     &engine->bricks,  &engine->nodes,    &engine->ids};
    for (size_t i = 0; i < VXL_COUNT_OF(buffers); i++)
        vxl_buffer_free(device, buffers[i]);
    if (engine->texel_store)
        device->gl.DeleteTextures(1, &engine->texel_store);
    vxl_device_close(device);
    free(engine->batches.at);
    vxl_free_triangles(&engine->staged);
    vxl_surface_chunk_free(&engine->read_back);
}
