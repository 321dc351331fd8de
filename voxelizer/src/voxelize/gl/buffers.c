#include "voxelize/gl/buffers.h"

#include "base/list.h"

#include <assert.h>
#include <inttypes.h>

/* A binding must hold one record even where the pass reads none. */
enum { SMALLEST_BUFFER = 512 };

enum { MAPPING = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT };

/* A buffer grows by at least a quarter, so that it seldom has to. */
static size_t grown_size(const vxl_buffer *buffer, size_t bytes, size_t limit) {
    const size_t roomy = vxl_max_size(buffer->bytes + buffer->bytes / 4, SMALLEST_BUFFER);
    return vxl_max_size(bytes, vxl_min_size(roomy, limit));
}

vxl_status vxl_buffer_reserve(vxl_device *device, vxl_buffer *buffer, uint64_t bytes, size_t keep) {
    const GladGLContext *gl = &device->gl;
    if (buffer->name && bytes <= buffer->bytes)
        return VXL_OK;
    if (bytes > device->binding_limit)
        return VXL_FAIL(device->context, VXL_ERROR_LIMIT,
                        "the job needs a buffer of %" PRIu64 " bytes or more, but one buffer holds %zu",
                        bytes, device->binding_limit);
    vxl_buffer grown = {.bytes = grown_size(buffer, (size_t)bytes, device->binding_limit)};
    keep = vxl_min_size(keep, buffer->bytes);
    if (keep == 0)
        vxl_buffer_free(device, buffer);
    gl->CreateBuffers(1, &grown.name);
    gl->NamedBufferData(grown.name, (GLsizeiptr)grown.bytes, NULL, GL_DYNAMIC_COPY);
    const vxl_status status = vxl_device_check(device);
    if (status != VXL_OK) {
        vxl_buffer_free(device, &grown);
        return status;
    }
    if (keep > 0)
        gl->CopyNamedBufferSubData(buffer->name, grown.name, 0, 0, (GLsizeiptr)keep);
    vxl_buffer_free(device, buffer);
    *buffer = grown;
    return VXL_OK;
}

vxl_status vxl_buffer_fill(vxl_device *device, vxl_buffer *buffer, size_t offset, uint64_t bytes,
                           uint32_t word) {
    VXL_TRY(vxl_buffer_reserve(device, buffer, offset + bytes, offset));
    if (bytes > 0)
        device->gl.ClearNamedBufferSubData(buffer->name, GL_R32UI, (GLintptr)offset, (GLsizeiptr)bytes,
                                           GL_RED_INTEGER, GL_UNSIGNED_INT, &word);
    return VXL_OK;
}

vxl_status vxl_buffer_upload(vxl_device *device, vxl_buffer *buffer, size_t offset, uint64_t bytes,
                             const void *data) {
    VXL_TRY(vxl_buffer_reserve(device, buffer, offset + bytes, offset));
    if (bytes > 0)
        device->gl.NamedBufferSubData(buffer->name, (GLintptr)offset, (GLsizeiptr)bytes, data);
    return VXL_OK;
}

vxl_status vxl_buffer_copy(vxl_device *device, vxl_buffer *buffer, size_t offset, uint64_t bytes,
                           const vxl_buffer *from) {
    assert(bytes <= from->bytes);
    VXL_TRY(vxl_buffer_reserve(device, buffer, offset + bytes, offset));
    if (bytes > 0)
        device->gl.CopyNamedBufferSubData(from->name, buffer->name, 0, (GLintptr)offset, (GLsizeiptr)bytes);
    return VXL_OK;
}

void vxl_buffer_free(vxl_device *device, vxl_buffer *buffer) {
    if (buffer->name && device->saved_state) /* the caller may have left a result's buffer bound */
        vxl_gl_state_unbind(device->saved_state, buffer->name);
    if (buffer->name)
        device->gl.DeleteBuffers(1, &buffer->name);
    *buffer = (vxl_buffer){0};
}

vxl_status vxl_readback_begin(vxl_device *device, vxl_readback *readback, size_t bytes) {
    const GladGLContext *gl = &device->gl;
    vxl_readback_forget(device, readback);
    if (bytes <= readback->buffer.bytes)
        return VXL_OK;
    bytes = grown_size(&readback->buffer, bytes, SIZE_MAX);
    vxl_readback_free(device, readback);
    gl->CreateBuffers(1, &readback->buffer.name);
    gl->NamedBufferStorage(readback->buffer.name, (GLsizeiptr)bytes, NULL, MAPPING | GL_CLIENT_STORAGE_BIT);
    vxl_status status = vxl_device_check(device);
    if (status == VXL_OK) {
        readback->data = gl->MapNamedBufferRange(readback->buffer.name, 0, (GLsizeiptr)bytes, MAPPING);
        status = vxl_device_check(device);
    }
    if (status == VXL_OK && !readback->data)
        status = VXL_FAIL(device->context, VXL_ERROR_DEVICE, "the OpenGL driver cannot map a buffer");
    readback->buffer.bytes = bytes;
    if (status != VXL_OK)
        vxl_readback_free(device, readback);
    return status;
}

void vxl_readback_copy(vxl_device *device, const vxl_readback *readback, size_t offset, size_t bytes,
                       const vxl_buffer *from) {
    assert(bytes <= from->bytes && offset + bytes <= readback->buffer.bytes);
    if (bytes > 0)
        device->gl.CopyNamedBufferSubData(from->name, readback->buffer.name, 0, (GLintptr)offset,
                                          (GLsizeiptr)bytes);
}

vxl_status vxl_readback_send(vxl_device *device, vxl_readback *readback) {
    assert(!readback->fence);
    readback->fence = device->gl.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    device->gl.Flush();
    const vxl_status status = vxl_device_check(device);
    if (status != VXL_OK)
        vxl_readback_forget(device, readback);
    return status;
}

vxl_status vxl_readback_receive(vxl_device *device, vxl_readback *readback, bool waits) {
    const GLuint64 nanoseconds = waits ? (GLuint64)(VXL_POLL_SECONDS * 1e9) : 0;
    while (readback->fence) {
        const GLenum answer = device->gl.ClientWaitSync(readback->fence, 0, nanoseconds);
        VXL_TRY(vxl_device_check(device)); /* a lost context's fences all count as passed */
        if (answer != GL_TIMEOUT_EXPIRED)
            vxl_readback_forget(device, readback);
        else if (waits)
            VXL_TRY(vxl_poll(device->context));
        else
            break;
    }
    return VXL_OK;
}

void vxl_readback_forget(vxl_device *device, vxl_readback *readback) {
    if (readback->fence)
        device->gl.DeleteSync(readback->fence);
    readback->fence = NULL;
}

void vxl_readback_free(vxl_device *device, vxl_readback *readback) {
    vxl_readback_forget(device, readback);
    vxl_buffer_free(device, &readback->buffer);
    readback->data = NULL;
}
