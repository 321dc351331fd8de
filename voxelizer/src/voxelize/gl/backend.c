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
                                  (placement->only_leaf ? 0 : sizeof(vxl_triangle_paint)) +
                                  (placement->has_stencils ? sizeof(vxl_triangle_stencil) : 0);
    backend->region_voxels = limit / VXL_SUMS_BYTES; /* were every voxel contested */
    backend->region_triangles = limit / triangle_bytes * 3 / 2;
    engine->batch_triangles =
        vxl_min_size(VXL_BATCH_TRIANGLES, backend->region_triangles / BATCHES_PER_REGION + VXL_MAX_PIECES);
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

static vxl_status restore(vxl_context *context, vxl_backend *backend, const vxl_packed_voxels *voxels,
                          vxl_chunk *counts) {
    vxl_engine *engine = engine_of(context, backend);
    VXL_TRY(vxl_engine_reset(engine));
    VXL_TRY(vxl_buffer_upload(&engine->device, &engine->batches.at[0].items,
                              voxels->brick_count * sizeof(vxl_brick), voxels->bricks));
    VXL_TRY(vxl_buffer_upload(&engine->device, &engine->colours, voxels->voxel_count * sizeof(uint32_t),
                              voxels->colours));
    return vxl_engine_adopt(engine, &voxels->cube, voxels->brick_count, counts);
}

static vxl_status get_voxels(vxl_context *context, vxl_backend *backend, const vxl_packed_voxels *voxels) {
    vxl_engine *engine = engine_of(context, backend);
    VXL_TRY(vxl_engine_pack(engine));
    VXL_TRY(vxl_buffer_read(&engine->device, &engine->bricks, 0, voxels->brick_count * sizeof(vxl_brick),
                            voxels->bricks));
    if (!voxels->colours)
        return VXL_OK;
    return vxl_buffer_read(&engine->device, &engine->colours, 0, voxels->voxel_count * sizeof(uint32_t),
                           voxels->colours);
}

/* The buffer that is mapped steps aside for the other, so that the next region can run meanwhile. */
static vxl_status get_tree(vxl_context *context, vxl_backend *backend, vxl_chunk *counts) {
    vxl_engine *engine = engine_of(context, backend);
    const GladGLContext *gl = &engine->device.gl;
    if (engine->lent_nodes_mapped)
        gl->UnmapNamedBuffer(engine->lent_nodes.name);
    engine->lent_nodes_mapped = false;
    VXL_TRY(vxl_engine_build(engine));
    const vxl_buffer built = engine->nodes;
    engine->nodes = engine->lent_nodes;
    engine->lent_nodes = built;
    counts->nodes =
        gl->MapNamedBufferRange(built.name, 0, (GLsizeiptr)vxl_node_bytes(counts), GL_MAP_READ_BIT);
    engine->lent_nodes_mapped = counts->nodes != NULL;
    VXL_TRY(vxl_device_check(&engine->device));
    return counts->nodes ? VXL_OK
                         : VXL_FAIL(context, VXL_ERROR_DEVICE, "cannot read the nodes back from the GPU");
}

static void destroy(vxl_backend *backend) {
    vxl_engine_close(&((vxl_gl_backend *)backend)->engine);
}

vxl_status vxl_gl_backend_open(vxl_context *context, vxl_gl_loader loader, vxl_gl_backend *gl) {
    static const vxl_backend_calls calls = {ready,   set_scene,  start,    next,   stop,
                                            restore, get_voxels, get_tree, destroy};
    vxl_device *device = &gl->engine.device;
    *gl = (vxl_gl_backend){.backend = {.calls = &calls, .name = device->name}};
    return vxl_device_open(context, loader, device);
}
