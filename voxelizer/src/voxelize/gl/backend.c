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
                                  (placement->has_alpha_tests ? sizeof(vxl_alpha_test) : 0);
    backend->region_voxels = limit / VXL_SUMS_BYTES; /* were every voxel shared */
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

/* A region is one part. */
static vxl_status next(vxl_context *context, vxl_backend *backend, vxl_chunk *counts, double *done) {
    const vxl_gl_backend *gl = (vxl_gl_backend *)backend;
    *done = 1;
    vxl_engine *engine = engine_of(context, backend);
    if (gl->region->gap == 0)
        return vxl_engine_voxelize(engine, gl->region, gl->detail, counts);
    vxl_region tight; /* the triangles in the gaps would take room on the device */
    vxl_status status = vxl_region_without_gaps(context, engine->placement, gl->region, &tight);
    if (status == VXL_OK)
        status = vxl_engine_voxelize(engine, &tight, gl->detail, counts);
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
    own->chunk = vxl_engine_counts(engine);
    own->chunk.colour.uniform = engine->uniform_colour;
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

static void destroy(vxl_backend *backend) {
    vxl_gl_backend *gl = (vxl_gl_backend *)backend;
    vxl_engine_close(&gl->engine);
    vxl_surface_chunk_free(&gl->read_back);
}

vxl_status vxl_gl_backend_open(vxl_context *context, vxl_gl_loader loader, vxl_gl_backend *gl) {
    static const vxl_backend_calls calls = {ready, set_scene, start, next, stop, read_chunk, destroy};
    vxl_device *device = &gl->engine.device;
    *gl = (vxl_gl_backend){.backend = {.calls = &calls, .name = device->name}};
    return vxl_device_open(context, loader, device);
}
