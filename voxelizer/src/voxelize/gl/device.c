/* Compiles and dispatches the compute passes, and manages their buffers. */
#include "voxelize/gl/device.h"

#include "base/list.h"

#include <assert.h>
#include <gl_driver.h>
#include <inttypes.h>
#include <rules.h>
#include <shader_sources.h>
#include <stdio.h>

/* This keeps a dispatch far below any watchdog's time, and below 65,535 groups. */
enum { ELEMENTS_PER_DISPATCH = 1 << 18 };
/* A software driver takes about a microsecond for an element, and far longer with alpha. */
enum { ELEMENTS_PER_SOFTWARE_DISPATCH = 1 << 14 };
/* A binding must hold one record even where the pass reads none. */
enum { SMALLEST_BUFFER = 256 };

vxl_status vxl_device_open(vxl_context *context, vxl_gl_loader loader, vxl_device *device) {
    *device = (vxl_device){.context = context, .buffer_limit = context->budget.gl_buffer};
    const GladGLContext *gl = &device->gl;
    if (!gladLoadGLContext(&device->gl, loader))
        return VXL_FAIL(context, VXL_ERROR_DEVICE, "no OpenGL context is current on this thread");
    if (!gl->VERSION_4_5)
        return VXL_FAIL(context, VXL_ERROR_DEVICE, "OpenGL 4.5 is needed, but the context has %s",
                        (const char *)gl->GetString(GL_VERSION));
    const char *renderer = (const char *)gl->GetString(GL_RENDERER);
    if (!renderer)
        return VXL_FAIL(context, VXL_ERROR_DEVICE, "the OpenGL context was lost");
    snprintf(device->name, sizeof device->name, "%s", renderer);
    device->is_software = vxl_is_software_renderer(renderer);
    GLint64 binding_limit = 0;
    gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &binding_limit);
    device->binding_limit = vxl_min_size((size_t)binding_limit, INT32_MAX);
    device->buffer_limit = vxl_min_size(device->buffer_limit, device->binding_limit);
    return VXL_OK;
}

void vxl_device_close(vxl_device *device) {
    vxl_buffer_free(device, &device->readback);
    for (int i = 0; i < VXL_MAX_PROGRAMS && device->programs[i].source; i++)
        device->gl.DeleteProgram(device->programs[i].name);
}

vxl_status vxl_device_check(vxl_device *device) {
    const GLenum error = vxl_take_gl_errors(device->gl.GetError);
    if (error == GL_CONTEXT_LOST || device->gl.GetGraphicsResetStatus() != GL_NO_ERROR)
        return VXL_FAIL(device->context, VXL_ERROR_DEVICE, "the GPU was reset during the job");
    if (error == GL_OUT_OF_MEMORY)
        return VXL_FAIL(device->context, VXL_ERROR_MEMORY,
                        "the GPU is out of memory (a smaller " VXL_NAME("memory") " takes less of it)");
    if (error != GL_NO_ERROR)
        return VXL_FAIL(device->context, VXL_ERROR_DEVICE, "the OpenGL driver reported error 0x%04X", error);
    return VXL_OK;
}

static vxl_status compile(vxl_device *device, vxl_shader which, struct vxl_program *compiled) {
    const GladGLContext *gl = &device->gl;
    const GLchar *source = (const GLchar *)which.source;
    const GLuint shader = gl->CreateShader(GL_COMPUTE_SHADER);
    const GLuint program = gl->CreateProgram();
    gl->ShaderSource(shader, 1, &source, NULL);
    gl->CompileShader(shader);
    gl->AttachShader(program, shader);
    gl->LinkProgram(program);
    GLint linked = GL_FALSE;
    gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
    vxl_status status = vxl_device_check(device);
    if (status == VXL_OK && !linked) {
        char logs[2][1024] = {{0}};
        gl->GetShaderInfoLog(shader, sizeof logs[0], NULL, logs[0]);
        gl->GetProgramInfoLog(program, sizeof logs[1], NULL, logs[1]);
        status = VXL_FAIL(device->context, VXL_ERROR_DEVICE,
                          "the OpenGL driver rejected the %s shader: %s %s", which.name, logs[0], logs[1]);
    }
    gl->DeleteShader(shader);
    if (status == VXL_OK)
        *compiled = (struct vxl_program){which.source, program};
    else
        gl->DeleteProgram(program);
    return status;
}

/* No invocation waits for another's writes, so a device may overlap these. A job can be cancelled
 * between them. */
static vxl_status dispatch(vxl_device *device, uint32_t elements) {
    const GladGLContext *gl = &device->gl;
    const uint32_t most = device->is_software ? ELEMENTS_PER_SOFTWARE_DISPATCH : ELEMENTS_PER_DISPATCH;
    for (uint32_t first = 0; first < elements; first += most) {
        VXL_TRY(vxl_poll(device->context));
        const uint32_t count = (uint32_t)vxl_min_size(elements - first, most);
        if (first > 0)
            gl->Flush();
        gl->Uniform2ui(0, first, first + count);
        gl->DispatchCompute((count + VXL_GROUP_SIZE - 1) / VXL_GROUP_SIZE, 1, 1);
    }
    return VXL_OK;
}

vxl_status vxl_device_run(vxl_device *device, const vxl_gl_pass *pass) {
    const GladGLContext *gl = &device->gl;
    assert(pass->value_count <= VXL_PASS_VALUES);
    struct vxl_program *program = device->programs;
    while (program->source && program->source != pass->shader.source)
        program++;
    assert(program < &device->programs[VXL_MAX_PROGRAMS - 1]);
    if (!program->source)
        VXL_TRY(compile(device, pass->shader, program));
    gl->UseProgram(program->name);
    for (GLuint binding = 0; binding < VXL_PASS_BUFFERS; binding++)
        gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, binding,
                           pass->buffers[binding] ? pass->buffers[binding]->name : 0);
    for (uint32_t i = 0; i < pass->value_count; i++)
        gl->Uniform1ui((GLint)i + 1, pass->values[i]);
    const vxl_status status = dispatch(device, pass->elements);
    /* A cancelled pass needs the barrier too, since the next job reuses its buffers. */
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    return status;
}

/* On failure the buffer is left zeroed. */
static vxl_status create_buffer(vxl_device *device, vxl_buffer *buffer, size_t bytes, GLenum usage) {
    *buffer = (vxl_buffer){.bytes = bytes};
    device->gl.CreateBuffers(1, &buffer->name);
    device->gl.NamedBufferData(buffer->name, (GLsizeiptr)bytes, NULL, usage);
    const vxl_status status = vxl_device_check(device);
    if (status != VXL_OK)
        vxl_buffer_free(device, buffer);
    return status;
}

vxl_status vxl_buffer_reserve(vxl_device *device, vxl_buffer *buffer, uint64_t bytes, size_t keep) {
    const GladGLContext *gl = &device->gl;
    assert(keep <= buffer->bytes);
    if (bytes > device->buffer_limit)
        return VXL_FAIL(device->context, VXL_ERROR_LIMIT,
                        "the result needs a buffer of %" PRIu64 " bytes or more, but one buffer holds %zu",
                        bytes, device->buffer_limit);
    if (buffer->name && bytes <= buffer->bytes)
        return VXL_OK;
    const size_t roomy = vxl_max_size(buffer->bytes + buffer->bytes / 4, SMALLEST_BUFFER);
    if (keep == 0)
        vxl_buffer_free(device, buffer);
    vxl_buffer grown;
    VXL_TRY(create_buffer(device, &grown, vxl_max_size(bytes, vxl_min_size(roomy, device->buffer_limit)),
                          GL_DYNAMIC_COPY));
    if (keep > 0)
        gl->CopyNamedBufferSubData(buffer->name, grown.name, 0, 0, (GLsizeiptr)keep);
    vxl_buffer_free(device, buffer);
    *buffer = grown;
    return VXL_OK;
}

vxl_status vxl_buffer_fill(vxl_device *device, vxl_buffer *buffer, uint64_t bytes, uint32_t word) {
    VXL_TRY(vxl_buffer_reserve(device, buffer, bytes, 0));
    device->gl.ClearNamedBufferSubData(buffer->name, GL_R32UI, 0, (GLsizeiptr)bytes, GL_RED_INTEGER,
                                       GL_UNSIGNED_INT, &word);
    return VXL_OK;
}

vxl_status vxl_buffer_upload(vxl_device *device, vxl_buffer *buffer, uint64_t bytes, const void *data) {
    if (!data)
        return VXL_OK;
    VXL_TRY(vxl_buffer_reserve(device, buffer, bytes, 0));
    device->gl.NamedBufferSubData(buffer->name, 0, (GLsizeiptr)bytes, data);
    return VXL_OK;
}

vxl_status vxl_buffer_read(vxl_device *device, const vxl_buffer *buffer, size_t offset, size_t bytes,
                           void *data) {
    const GladGLContext *gl = &device->gl;
    assert(offset + bytes <= buffer->bytes);
    vxl_buffer *readback = &device->readback;
    if (!readback->name || bytes > readback->bytes) {
        vxl_buffer_free(device, readback);
        VXL_TRY(create_buffer(device, readback, vxl_max_size(bytes, SMALLEST_BUFFER), GL_STREAM_READ));
    }
    gl->CopyNamedBufferSubData(buffer->name, readback->name, (GLintptr)offset, 0, (GLsizeiptr)bytes);
    gl->GetNamedBufferSubData(readback->name, 0, (GLsizeiptr)bytes, data);
    return vxl_device_check(device);
}

void vxl_buffer_free(vxl_device *device, vxl_buffer *buffer) {
    if (buffer->name)
        device->gl.DeleteBuffers(1, &buffer->name);
    *buffer = (vxl_buffer){0};
}

const char *vxl_gl_traversal_source(void) {
    return (const char *)traverse_glsl;
}
