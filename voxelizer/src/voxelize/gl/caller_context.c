/* Implements <voxelizer/gl.h>. Regions are voxelized as usual, and their bricks and colours are joined on the
 * GPU. The joined bricks are then ranked as one region that covers the grid. */
#include "voxelize/gl/engine.h"
#include "voxelize/region_walk.h"

#include <inttypes.h>
#include <shader_sources.h>

struct vxl_gl {
    vxl_engine engine;
    const vxl_gl_voxels *ranked; /* the voxels whose 64-tree the engine still holds */
};

struct vxl_gl_voxels {
    vxl_chunk counts;
    uint32_t brick_count;
    vxl_buffer bricks, colours, list;
};

static vxl_status set_scene(vxl_context *context, vxl_backend *backend, const vxl_placement *placement) {
    vxl_engine *engine = (vxl_engine *)backend;
    engine->device.context = context;
    engine->placement = placement;
    return vxl_engine_set_scene(engine);
}

static vxl_status next(vxl_context *context, vxl_backend *backend, vxl_chunk *counts, double *done) {
    (void)context;
    VXL_TRY(vxl_engine_voxelize((vxl_engine *)backend));
    *counts = ((vxl_engine *)backend)->chunk;
    *done = 1;
    return VXL_OK;
}

vxl_status vxl_gl_create(vxl_context *context, vxl_gl_loader loader, vxl_gl **gl) {
    static const vxl_backend_calls calls = {.set_scene = set_scene, .next = next}; /* nothing is read back */
    VXL_REQUIRE_TO_CREATE(context, gl, loader);
    VXL_TRY(VXL_ALLOCATE(context, *gl, 1));
    (*gl)->engine.backend.calls = &calls;
    const vxl_status status = vxl_device_open(context, loader, &(*gl)->engine.device);
    if (status != VXL_OK) {
        vxl_gl_destroy(*gl);
        *gl = NULL;
    }
    return status;
}

void vxl_gl_destroy(vxl_gl *gl) {
    if (gl)
        vxl_engine_close(&gl->engine);
    free(gl);
}

void vxl_gl_voxels_destroy(vxl_gl *gl, vxl_gl_voxels *voxels) {
    if (!gl || !voxels)
        return;
    vxl_device *device = &gl->engine.device;
    vxl_buffer_free(device, &voxels->bricks);
    vxl_buffer_free(device, &voxels->colours);
    vxl_buffer_free(device, &voxels->list);
    free(voxels);
}

vxl_status vxl_gl_voxels_get_info(vxl_context *context, const vxl_gl_voxels *voxels,
                                  vxl_gl_voxels_info *info) {
    VXL_REQUIRE(context, voxels && info);
    const vxl_gl_voxels_info facts = {.buffer = voxels->list.name,
                                      .voxels = voxels->counts.voxels,
                                      .octree_bytes = vxl_node_bytes(&voxels->counts),
                                      .octree_levels = voxels->counts.cube.levels};
    return vxl_struct_write(context, "vxl_gl_voxels_info", info, &facts, sizeof facts);
}

static vxl_status too_large(const vxl_device *device) {
    return VXL_FAIL(
        device->context, VXL_ERROR_LIMIT,
        "the result exceeds one buffer, which holds %zu MiB here; use fewer cells, or vxl_voxelize()",
        device->binding_limit >> 20);
}

static vxl_status append(vxl_device *device, vxl_buffer *to, uint64_t used, const vxl_buffer *from,
                         uint64_t bytes) {
    VXL_TRY(vxl_buffer_reserve(device, to, used + bytes, used));
    device->gl.CopyNamedBufferSubData(from->name, to->name, 0, (GLintptr)used, (GLsizeiptr)bytes);
    return VXL_OK;
}

static vxl_status append_colours(vxl_engine *engine, vxl_gl_voxels *voxels) {
    vxl_device *device = &engine->device;
    const uint64_t used = voxels->counts.voxels * sizeof(uint32_t);
    const uint64_t bytes = engine->chunk.voxels * sizeof(uint32_t);
    if (engine->is_shaded)
        return append(device, &voxels->colours, used, &engine->colours, bytes);
    VXL_TRY(vxl_buffer_reserve(device, &voxels->colours, used + bytes, used));
    device->gl.ClearNamedBufferSubData(voxels->colours.name, GL_R32UI, (GLintptr)used, (GLsizeiptr)bytes,
                                       GL_RED_INTEGER, GL_UNSIGNED_INT, &engine->placement->uniform_colour);
    return VXL_OK;
}

static vxl_status append_region(vxl_engine *engine, vxl_gl_voxels *voxels) {
    vxl_device *device = &engine->device;
    const vxl_tree64_level *bricks = &engine->tree64[0];
    if ((voxels->counts.voxels + bricks->children) * sizeof(vxl_voxel) > device->binding_limit)
        return too_large(device);
    VXL_TRY(vxl_engine_pack(engine));
    VXL_TRY(append(device, &voxels->bricks, voxels->brick_count * sizeof(vxl_brick), &engine->bricks,
                   bricks->cube_count * sizeof(vxl_brick)));
    VXL_TRY(append_colours(engine, voxels));
    voxels->brick_count += bricks->cube_count;
    voxels->counts.voxels += bricks->children;
    return VXL_OK;
}

/* Builds the 64-tree of the whole result. Its bricks have the layout of items, and stand in for them. */
static vxl_status rank_whole(vxl_engine *engine, const vxl_gl_voxels *voxels) {
    VXL_TRY(vxl_engine_reset(engine, voxels->counts.cube));
    vxl_gl_batch *batch = engine->batches.at;
    VXL_TRY(
        append(&engine->device, &batch->items, 0, &voxels->bricks, voxels->brick_count * sizeof(vxl_brick)));
    batch->item_count = voxels->brick_count;
    return vxl_engine_rank(engine);
}

static vxl_status count_and_unpack(vxl_engine *engine, vxl_gl_voxels *voxels) {
    vxl_device *device = &engine->device;
    voxels->counts.blocks[0] = 1; /* even an empty octree has its first block */
    if (voxels->counts.voxels == 0)
        return VXL_OK;
    VXL_TRY(rank_whole(engine, voxels));
    voxels->counts = engine->chunk;
    if (vxl_node_bytes(&voxels->counts) > device->binding_limit)
        return too_large(device);
    VXL_TRY(vxl_buffer_reserve(device, &voxels->list, voxels->counts.voxels * sizeof(vxl_voxel), 0));
    const vxl_gl_pass pass = {
        .shader = VXL_SHADER(unpack),
        .elements = voxels->brick_count,
        .buffers = {&voxels->bricks, &engine->tree64[0].cubes, &voxels->colours, &voxels->list}};
    VXL_TRY(vxl_device_run(device, &pass));
    device->gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
    return vxl_device_check(device);
}

/* Regions keep to the working limit on buffers, while the whole result may use all that the driver allows. */
static vxl_status collect(vxl_engine *engine, vxl_region_walk *walk, vxl_gl_voxels *voxels) {
    const size_t working_limit = engine->device.buffer_limit;
    voxels->counts.cube.levels = vxl_levels_for(walk->volume.size);
    for (;;) {
        vxl_chunk region;
        VXL_TRY(vxl_region_walk_next(walk, VXL_VOXELS, &region));
        engine->device.buffer_limit = engine->device.binding_limit;
        const vxl_status status = (region.voxels > 0 ? append_region : count_and_unpack)(engine, voxels);
        engine->device.buffer_limit = working_limit;
        if (status != VXL_OK || region.voxels == 0)
            return status;
    }
}

vxl_status vxl_gl_voxelize(vxl_context *context, vxl_gl *gl, const vxl_scene *scene, const vxl_grid *grid,
                           const vxl_shape_options *shape, vxl_gl_voxels **voxels) {
    VXL_REQUIRE_TO_CREATE(context, voxels, gl && scene && grid);
    vxl_voxel_spec spec = {scene, grid, .may_be_empty = true};
    VXL_TRY(vxl_shape_options_read(context, shape, &spec.shape));
    if (spec.shape.solid != VXL_SOLID_NONE)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "a solid is filled on the host; use vxl_voxelize(), and upload its octree's nodes");
    VXL_TRY(VXL_ALLOCATE(context, *voxels, 1));
    vxl_engine *engine = &gl->engine;
    vxl_gl_state state;
    vxl_gl_state_save(&engine->device.gl, &state);
    vxl_region_walk walk;
    vxl_status status = vxl_region_walk_begin(context, &engine->backend, &spec, &walk);
    if (status == VXL_OK)
        status = collect(engine, &walk, *voxels);
    vxl_region_walk_end(&walk);
    vxl_gl_state_restore(&engine->device.gl, &state);
    if (status != VXL_OK) {
        vxl_gl_voxels_destroy(gl, *voxels);
        *voxels = NULL;
    }
    gl->ranked = *voxels;
    return status;
}

static vxl_status check_destination(vxl_device *device, GLuint buffer, uint64_t offset, uint64_t bytes) {
    if (!device->gl.IsBuffer(buffer) || offset % sizeof(uint32_t) != 0)
        return VXL_FAIL(
            device->context, VXL_ERROR_ARGUMENT,
            "the octree needs a buffer of this GL context, and an offset that is a multiple of 4");
    GLint64 mapped = GL_FALSE;
    GLint64 access = 0;
    device->gl.GetNamedBufferParameteri64v(buffer, GL_BUFFER_MAPPED, &mapped);
    device->gl.GetNamedBufferParameteri64v(buffer, GL_BUFFER_ACCESS_FLAGS, &access);
    if (mapped && !(access & GL_MAP_PERSISTENT_BIT))
        return VXL_FAIL(device->context, VXL_ERROR_ARGUMENT, "the octree's buffer is mapped; unmap it first");
    GLint64 size = 0;
    device->gl.GetNamedBufferParameteri64v(buffer, GL_BUFFER_SIZE, &size);
    if (offset > (uint64_t)size || bytes > (uint64_t)size - offset)
        return VXL_FAIL(device->context, VXL_ERROR_LIMIT,
                        "the octree needs %" PRIu64 " bytes from offset %" PRIu64
                        ", but the buffer has %" PRId64,
                        bytes, offset, (int64_t)size);
    return VXL_OK;
}

/* The nodes are built in our buffer and copied on the GPU, which frees the caller from binding alignment. */
static vxl_status build_into(vxl_gl *gl, const vxl_gl_voxels *voxels, GLuint buffer, uint64_t offset) {
    vxl_engine *engine = &gl->engine;
    const uint64_t bytes = vxl_node_bytes(&voxels->counts);
    VXL_TRY(check_destination(&engine->device, buffer, offset, bytes));
    if (gl->ranked != voxels && voxels->counts.voxels > 0)
        VXL_TRY(rank_whole(engine, voxels));
    VXL_TRY(voxels->counts.voxels > 0 ? vxl_engine_build(engine, &voxels->colours)
                                      : vxl_buffer_fill(&engine->device, &engine->nodes, bytes, 0));
    engine->device.gl.CopyNamedBufferSubData(engine->nodes.name, buffer, 0, (GLintptr)offset,
                                             (GLsizeiptr)bytes);
    return vxl_device_check(&engine->device);
}

vxl_status vxl_gl_build_octree(vxl_context *context, vxl_gl *gl, const vxl_gl_voxels *voxels, uint32_t buffer,
                               uint64_t offset) {
    VXL_REQUIRE(context, gl && voxels);
    vxl_engine *engine = &gl->engine;
    engine->device.context = context;
    vxl_gl_state state;
    vxl_gl_state_save(&engine->device.gl, &state);
    const size_t working_limit = engine->device.buffer_limit;
    engine->device.buffer_limit = engine->device.binding_limit;
    const vxl_status status = build_into(gl, voxels, buffer, offset);
    engine->device.buffer_limit = working_limit;
    gl->ranked = status == VXL_OK ? voxels : NULL;
    vxl_gl_state_restore(&engine->device.gl, &state);
    return status;
}
