/* The results of <voxelizer/gl.h>: creating them, describing them, and copying their nodes out. */
#include "voxelize/gl/caller_context.h"

#include <inttypes.h>

static void free_result(vxl_device *device, vxl_gl_voxels *voxels) {
    vxl_output_free(device, &voxels->output);
    vxl_readback_free(device, &voxels->report.readback);
    vxl_readback_free(device, &voxels->earlier_report.readback);
    vxl_buffer_free(device, &voxels->latest.vertices);
    vxl_buffer_free(device, &voxels->latest.transforms);
    VXL_FREE_ALL(voxels->capacities.least.at, voxels);
}

vxl_status vxl_gl_add_result(vxl_gl *gl, uint32_t flags, vxl_gl_voxels **voxels) {
    vxl_device *device = &gl->regions.engine.device;
    vxl_gl_voxels *made = NULL;
    VXL_TRY(VXL_ALLOCATE(device->context, made, 1));
    made->owner = gl;
    if (flags == 0) {
        made->output = gl->spare;
        gl->spare = (vxl_gl_output){0};
    }
    made->output.has_list = !(flags & VXL_GL_WITHOUT_LIST);
    made->output.has_octree = !(flags & VXL_GL_WITHOUT_OCTREE);
    made->output.has_channels = false;
    made->output.submission = 0;
    made->counts.cube.levels = 1;
    const vxl_status status = vxl_output_clear(device, &made->output, made->counts.cube.levels);
    if (status != VXL_OK) {
        free_result(device, made);
        return status;
    }
    made->next = gl->results;
    *voxels = gl->results = made;
    return VXL_OK;
}

void vxl_gl_remove_result(vxl_gl *gl, vxl_gl_voxels *voxels) {
    vxl_gl_voxels **link = &gl->results;
    while (*link != voxels)
        link = &(*link)->next;
    *link = voxels->next;
    if (!gl->spare.header.name) {
        gl->spare = voxels->output;
        voxels->output = (vxl_gl_output){0};
    }
    free_result(&gl->regions.engine.device, voxels);
}

vxl_status vxl_gl_voxels_create(vxl_context *context, vxl_gl *gl, uint32_t flags, vxl_gl_voxels **voxels) {
    VXL_REQUIRE_TO_CREATE(context, voxels, gl);
    if (flags & ~(uint32_t)(VXL_GL_WITHOUT_LIST | VXL_GL_WITHOUT_OCTREE))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "vxl_gl_voxels_create: the flags must be vxl_gl_voxels_flags values");
    vxl_gl_enter(context, gl);
    return vxl_gl_leave(gl, vxl_gl_add_result(gl, flags, voxels));
}

void vxl_gl_voxels_destroy(vxl_gl *gl, vxl_gl_voxels *voxels) {
    if (gl && voxels)
        vxl_gl_remove_result(voxels->owner, voxels);
}

/* Even an empty octree has its first block. */
static uint64_t octree_bytes_of(const vxl_gl_voxels *voxels) {
    return voxels->counts.voxels > 0 ? vxl_node_bytes(&voxels->counts) : VXL_BLOCK_BYTES;
}

vxl_status vxl_gl_voxels_get_info(vxl_context *context, const vxl_gl_voxels *voxels,
                                  vxl_gl_voxels_info *info) {
    VXL_REQUIRE(context, voxels && info);
    const vxl_gl_output *output = &voxels->output;
    const bool may_have_voxels = voxels->counts.voxels > 0 || voxels->is_pending;
    const vxl_gl_voxels_info facts = {.buffer = may_have_voxels ? output->list.name : 0,
                                      .channel_buffer =
                                          may_have_voxels && output->has_channels ? output->channels.name : 0,
                                      .voxels = voxels->counts.voxels,
                                      .octree_bytes = octree_bytes_of(voxels),
                                      .octree_levels = voxels->counts.cube.levels,
                                      .octree_buffer = output->nodes.name,
                                      .header_buffer = output->header.name};
    return vxl_struct_write(context, "vxl_gl_voxels_info", info, &facts, sizeof facts);
}

vxl_status vxl_check_callers_buffer(vxl_device *device, const char *what, GLuint buffer, uint64_t offset,
                                    uint64_t bytes) {
    if (!device->gl.IsBuffer(buffer) || offset % sizeof(uint32_t) != 0)
        return VXL_FAIL(device->context, VXL_ERROR_ARGUMENT,
                        "%s needs a buffer of this GL context, and an offset that is a multiple of 4", what);
    GLint64 mapped = GL_FALSE;
    GLint64 access = 0;
    device->gl.GetNamedBufferParameteri64v(buffer, GL_BUFFER_MAPPED, &mapped);
    device->gl.GetNamedBufferParameteri64v(buffer, GL_BUFFER_ACCESS_FLAGS, &access);
    if (mapped && !(access & GL_MAP_PERSISTENT_BIT))
        return VXL_FAIL(device->context, VXL_ERROR_ARGUMENT, "the buffer of %s is mapped; unmap it first",
                        what);
    GLint64 size = 0;
    device->gl.GetNamedBufferParameteri64v(buffer, GL_BUFFER_SIZE, &size);
    if (offset > (uint64_t)size || bytes > (uint64_t)size - offset)
        return VXL_FAIL(device->context, VXL_ERROR_LIMIT,
                        "%s needs %" PRIu64 " bytes from offset %" PRIu64 ", but the buffer has %" PRId64,
                        what, bytes, offset, (int64_t)size);
    return VXL_OK;
}

static vxl_status copy_nodes(vxl_device *device, const vxl_gl_voxels *voxels, GLuint buffer,
                             uint64_t offset) {
    const uint64_t bytes = octree_bytes_of(voxels);
    VXL_TRY(vxl_check_callers_buffer(device, "the octree", buffer, offset, bytes));
    device->gl.CopyNamedBufferSubData(voxels->output.nodes.name, buffer, 0, (GLintptr)offset,
                                      (GLsizeiptr)bytes);
    return vxl_device_check(device);
}

vxl_status vxl_gl_build_octree(vxl_context *context, vxl_gl *gl, const vxl_gl_voxels *voxels, uint32_t buffer,
                               uint64_t offset) {
    VXL_REQUIRE(context, gl && voxels);
    VXL_TRY(vxl_gl_check_owner(context, gl, voxels->owner));
    if (!voxels->output.has_octree)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "these voxels were created with VXL_GL_WITHOUT_OCTREE");
    if (voxels->is_pending)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "the octree's size is not known yet; call vxl_gl_wait() first");
    vxl_device *device = vxl_gl_enter(context, gl);
    return vxl_gl_leave(gl, copy_nodes(device, voxels, buffer, offset));
}
