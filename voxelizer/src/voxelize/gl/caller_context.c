/* <voxelizer/gl.h>. Regions are voxelized as ever, and their packed lists joined on the GPU. The joined list
 * is then taken up as one region that covers the grid. */
#include "voxelize/gl/backend.h"
#include "voxelize/gl/state.h"
#include "voxelize/region_walk.h"

#include <inttypes.h>
#include <stdlib.h>

struct vxl_gl {
    vxl_gl_backend inner;
    const vxl_gl_voxels *ranked; /* whose levels the engine still holds */
};

struct vxl_gl_voxels {
    vxl_chunk counts;
    uint32_t brick_count;
    vxl_buffer bricks, colours, list;
};

vxl_status vxl_gl_create(vxl_context *context, vxl_gl_loader loader, vxl_gl **gl) {
    VXL_REQUIRE_TO_CREATE(context, gl, loader);
    *gl = calloc(1, sizeof **gl);
    if (!*gl)
        return VXL_OUT_OF_MEMORY(context);
    const vxl_status status = vxl_gl_backend_open(context, loader, &(*gl)->inner);
    if (status != VXL_OK) {
        vxl_gl_destroy(*gl);
        *gl = NULL;
    }
    return status;
}

void vxl_gl_destroy(vxl_gl *gl) {
    if (gl)
        vxl_engine_close(&gl->inner.engine);
    free(gl);
}

void vxl_gl_voxels_destroy(vxl_gl *gl, vxl_gl_voxels *voxels) {
    if (!gl || !voxels)
        return;
    vxl_device *device = &gl->inner.engine.device;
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

/* Work on the whole result may use all that the driver allows. Regions keep to the working limit. */
typedef vxl_status (*whole_step)(vxl_engine *engine, void *argument);

static vxl_status on_whole(vxl_engine *engine, whole_step step, void *argument) {
    const size_t working_limit = engine->device.buffer_limit;
    engine->device.buffer_limit = engine->device.binding_limit;
    const vxl_status status = step(engine, argument);
    engine->device.buffer_limit = working_limit;
    return status;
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

static vxl_status append_region(vxl_engine *engine, void *argument) {
    vxl_gl_voxels *voxels = argument;
    vxl_device *device = &engine->device;
    const vxl_tree64_level *bricks = &engine->tree64[0];
    if ((voxels->counts.voxels + bricks->children) * sizeof(vxl_voxel) > device->binding_limit)
        return too_large(device);
    VXL_TRY(vxl_engine_pack(engine));
    if (engine->uniform_colour)
        VXL_TRY(vxl_buffer_fill(device, &engine->colours, bricks->children * sizeof(uint32_t),
                                engine->uniform_colour));
    VXL_TRY(append(device, &voxels->bricks, voxels->brick_count * sizeof(vxl_brick), &engine->bricks,
                   bricks->cube_count * sizeof(vxl_brick)));
    VXL_TRY(append(device, &voxels->colours, voxels->counts.voxels * sizeof(uint32_t), &engine->colours,
                   bricks->children * sizeof(uint32_t)));
    voxels->brick_count += bricks->cube_count;
    voxels->counts.voxels += bricks->children;
    return VXL_OK;
}

static vxl_status take_up(vxl_engine *engine, const vxl_gl_voxels *voxels, vxl_chunk *counts) {
    VXL_TRY(vxl_engine_reset(engine));
    VXL_TRY(append(&engine->device, &engine->batches.at[0].items, 0, &voxels->bricks,
                   voxels->brick_count * sizeof(vxl_brick)));
    return vxl_engine_adopt(engine, &voxels->counts.cube, voxels->brick_count, counts);
}

static vxl_status count_and_unpack(vxl_engine *engine, void *argument) {
    vxl_gl_voxels *voxels = argument;
    vxl_device *device = &engine->device;
    voxels->counts.blocks[0] = 1; /* even an empty octree has its first block */
    if (voxels->counts.voxels == 0)
        return VXL_OK;
    VXL_TRY(take_up(engine, voxels, &voxels->counts));
    if (vxl_node_bytes(&voxels->counts) > device->binding_limit)
        return too_large(device);
    VXL_TRY(vxl_buffer_reserve(device, &voxels->list, voxels->counts.voxels * sizeof(vxl_voxel), 0));
    const vxl_gl_pass pass = {
        .program = VXL_PROGRAM_UNPACK,
        .elements = voxels->brick_count,
        .buffers = {&voxels->bricks, &engine->tree64[0].cubes, &voxels->colours, &voxels->list}};
    VXL_TRY(vxl_device_run(device, &pass));
    device->gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
    return vxl_device_check(device);
}

static vxl_status collect(vxl_engine *engine, vxl_region_walk *walk, vxl_gl_voxels *voxels) {
    voxels->counts.cube.levels = vxl_levels_for(walk->volume.size);
    for (;;) {
        vxl_chunk region;
        VXL_TRY(vxl_region_walk_next(walk, VXL_VOXELS, &region));
        if (region.voxels == 0)
            return on_whole(engine, count_and_unpack, voxels);
        VXL_TRY(on_whole(engine, append_region, voxels));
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
    *voxels = calloc(1, sizeof **voxels);
    if (!*voxels)
        return VXL_OUT_OF_MEMORY(context);
    vxl_engine *engine = &gl->inner.engine;
    vxl_gl_state state;
    vxl_gl_state_save(&engine->device.gl, &state);
    vxl_region_walk walk;
    vxl_status status = vxl_region_walk_begin(context, &gl->inner.backend, &spec, &walk);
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

typedef struct destination {
    const vxl_gl_voxels *voxels;
    GLuint buffer;
    uint64_t offset;
    bool ranked;
} destination;

static vxl_status check_destination(vxl_device *device, const destination *to) {
    const uint64_t bytes = vxl_node_bytes(&to->voxels->counts);
    if (!device->gl.IsBuffer(to->buffer) || to->offset % sizeof(uint32_t) != 0)
        return VXL_FAIL(
            device->context, VXL_ERROR_ARGUMENT,
            "the octree needs a buffer of this GL context, and an offset that is a multiple of 4");
    GLint64 mapped = GL_FALSE;
    GLint64 access = 0;
    device->gl.GetNamedBufferParameteri64v(to->buffer, GL_BUFFER_MAPPED, &mapped);
    device->gl.GetNamedBufferParameteri64v(to->buffer, GL_BUFFER_ACCESS_FLAGS, &access);
    if (mapped && !(access & GL_MAP_PERSISTENT_BIT))
        return VXL_FAIL(device->context, VXL_ERROR_ARGUMENT, "the octree's buffer is mapped; unmap it first");
    GLint64 size = 0;
    device->gl.GetNamedBufferParameteri64v(to->buffer, GL_BUFFER_SIZE, &size);
    if (to->offset > (uint64_t)size || bytes > (uint64_t)size - to->offset)
        return VXL_FAIL(device->context, VXL_ERROR_LIMIT,
                        "the octree needs %" PRIu64 " bytes from offset %" PRIu64
                        ", but the buffer has %" PRId64,
                        bytes, to->offset, (int64_t)size);
    return VXL_OK;
}

/* The nodes are built in our buffer and copied on the GPU, which frees the caller from binding alignment. */
static vxl_status build_into(vxl_engine *engine, void *argument) {
    const destination *to = argument;
    vxl_device *device = &engine->device;
    vxl_chunk counts = to->voxels->counts;
    VXL_TRY(check_destination(device, to));
    if (!to->ranked && counts.voxels > 0)
        VXL_TRY(take_up(engine, to->voxels, &counts));
    if (counts.voxels > 0)
        VXL_TRY(append(device, &engine->colours, 0, &to->voxels->colours, counts.voxels * sizeof(uint32_t)));
    VXL_TRY(counts.voxels > 0 ? vxl_engine_build(engine)
                              : vxl_buffer_fill(device, &engine->nodes, VXL_BLOCK_BYTES, 0));
    device->gl.CopyNamedBufferSubData(engine->nodes.name, to->buffer, 0, (GLintptr)to->offset,
                                      (GLsizeiptr)vxl_node_bytes(&counts));
    return vxl_device_check(device);
}

vxl_status vxl_gl_build_octree(vxl_context *context, vxl_gl *gl, const vxl_gl_voxels *voxels, uint32_t buffer,
                               uint64_t offset) {
    VXL_REQUIRE(context, gl && voxels);
    vxl_engine *engine = &gl->inner.engine;
    engine->device.context = context;
    vxl_gl_state state;
    vxl_gl_state_save(&engine->device.gl, &state);
    const vxl_status status =
        on_whole(engine, build_into, &(destination){voxels, buffer, offset, gl->ranked == voxels});
    gl->ranked = status == VXL_OK ? voxels : NULL;
    vxl_gl_state_restore(&engine->device.gl, &state);
    return status;
}
