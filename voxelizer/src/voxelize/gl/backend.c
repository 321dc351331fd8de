/* Runs a region through the engine's passes, and reads its chunk back. */
#include "voxelize/gl/backend.h"

enum { BATCHES_PER_REGION = 4 };

static vxl_engine *engine_of(vxl_context *context, vxl_backend *backend) {
    vxl_engine *engine = &((vxl_gl_backend *)backend)->engine;
    engine->device.context = context;
    return engine;
}

static vxl_status ready(vxl_context *context, vxl_backend *backend) {
    return vxl_device_check(&engine_of(context, backend)->device);
}

static vxl_status set_scene(vxl_context *context, vxl_backend *backend, const vxl_placement *placement) {
    vxl_engine *engine = engine_of(context, backend);
    const size_t limit = engine->device.buffer_limit;
    const size_t triangle_bytes = sizeof(vxl_triangle_shape) +
                                  (placement->uniform_colour ? 0 : sizeof(vxl_triangle_shading)) +
                                  (placement->has_alpha_tests ? sizeof(vxl_alpha_test) : 0) +
                                  (placement->has_ids ? sizeof(uint32_t) : 0);
    backend->region_voxels = limit / VXL_SUMS_BYTES; /* enough even if every voxel is shared */
    backend->region_triangles = limit / triangle_bytes * 3 / 2;
    engine->batch_triangles = vxl_min_size(
        VXL_BATCH_TRIANGLES, backend->region_triangles / BATCHES_PER_REGION + VXL_MAX_SUBTRIANGLES);
    return vxl_engine_set_scene(engine, placement);
}

static void start(vxl_backend *backend, const vxl_region *region, vxl_detail detail) {
    vxl_gl_backend *gl = (vxl_gl_backend *)backend;
    gl->region = region;
    gl->detail = detail;
}

/* Runs the passes in order. Every buffer that grows with the voxels is sized here, where VXL_ERROR_LIMIT can
 * still split the region. The list of bricks that is read later is half the size of their cubes. */
static vxl_status voxelize(vxl_engine *engine, const vxl_region *region, vxl_detail detail) {
    VXL_TRY(vxl_engine_self_test(engine));
    VXL_TRY(vxl_engine_reset(engine, region->cube));
    if (engine->texel_store)
        engine->device.gl.BindTextureUnit(0, engine->texel_store);
    engine->is_shaded = detail == VXL_VOXELS && !engine->placement->uniform_colour;
    engine->has_ids = detail == VXL_VOXELS && engine->placement->has_ids;
    VXL_TRY(vxl_engine_rasterize(engine, region));
    VXL_TRY(vxl_engine_rank(engine));
    if (detail == VXL_COUNTS || engine->chunk.voxels == 0)
        return VXL_OK;
    if (engine->is_shaded)
        VXL_TRY(vxl_engine_shade(engine));
    if (engine->has_ids)
        VXL_TRY(vxl_engine_label(engine));
    engine->device.gl.Finish();
    return vxl_device_check(&engine->device);
}

/* The whole region becomes one chunk. */
static vxl_status next(vxl_context *context, vxl_backend *backend, vxl_chunk *counts, double *done) {
    const vxl_gl_backend *gl = (vxl_gl_backend *)backend;
    *done = 1;
    vxl_engine *engine = engine_of(context, backend);
    vxl_region tight = {0}; /* the triangles in the gaps would take room on the device */
    const bool has_gaps = gl->region->gap > 0;
    vxl_status status =
        has_gaps ? vxl_region_without_gaps(context, engine->placement, gl->region, &tight) : VXL_OK;
    if (status == VXL_OK)
        status = voxelize(engine, has_gaps ? &tight : gl->region, gl->detail);
    *counts = engine->chunk;
    vxl_region_free(&tight);
    return status;
}

static void stop(vxl_backend *backend) {
    ((vxl_gl_backend *)backend)->region = NULL;
}

static vxl_status read_chunk(vxl_context *context, vxl_backend *backend, const vxl_surface_chunk **surface) {
    vxl_gl_backend *gl = (vxl_gl_backend *)backend;
    vxl_engine *engine = engine_of(context, backend);
    vxl_surface_chunk *own = &gl->read_back;
    vxl_device *device = &engine->device;
    const size_t bricks = engine->tree64[0].cube_count;
    *surface = own;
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
    return gl->detail == VXL_VOXELS ? vxl_make_child_masks(context, NULL, own) : VXL_OK;
}

static void free_batch(vxl_device *device, vxl_gl_batch *batch) {
    vxl_buffer_free(device, &batch->shapes);
    vxl_buffer_free(device, &batch->shadings);
    vxl_buffer_free(device, &batch->alpha_tests);
    vxl_buffer_free(device, &batch->ids);
    vxl_buffer_free(device, &batch->items);
    vxl_buffer_free(device, &batch->cube_indices);
}

static void destroy(vxl_backend *backend) {
    vxl_engine *engine = &((vxl_gl_backend *)backend)->engine;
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
    VXL_FREE_ALL(engine->batches.at, engine->staged_shapes.at, engine->staged_shadings.at,
                 engine->staged_alpha_tests.at, engine->staged_ids.at);
    vxl_surface_chunk_free(&((vxl_gl_backend *)backend)->read_back);
}

vxl_status vxl_gl_backend_open(vxl_context *context, vxl_gl_loader loader, vxl_gl_backend *gl) {
    static const vxl_backend_calls calls = {ready, set_scene, start, next, stop, read_chunk, destroy};
    vxl_device *device = &gl->engine.device;
    *gl = (vxl_gl_backend){.backend = {.calls = &calls, .name = device->name}};
    return vxl_device_open(context, loader, device);
}
