#include "gl/device.h"

#include "base/list.h"

#include <inttypes.h>
#include <rules.h>
#include <shader_sources.h>

/* Few enough that a dispatch stays far below any watchdog, and below 65,535 groups. */
enum { ELEMENTS_PER_DISPATCH = 1 << 18, SMALLEST_BUFFER = 256 };

static const struct {
    const char *name;
    const unsigned char *source;
} shaders[VXL_PROGRAM_COUNT] = {
    [VXL_PROGRAM_SPLIT] = {"split", split_comp},
    [VXL_PROGRAM_RASTERIZE] = {"rasterize", rasterize_comp},
    [VXL_PROGRAM_RASTERIZE_STENCILLED] = {"rasterize_stencilled", rasterize_stencilled_comp},
    [VXL_PROGRAM_RASTERIZE_THIN] = {"rasterize_thin", rasterize_thin_comp},
    [VXL_PROGRAM_RASTERIZE_THIN_STENCILLED] = {"rasterize_thin_stencilled", rasterize_thin_stencilled_comp},
    [VXL_PROGRAM_MARK] = {"mark", mark_comp},
    [VXL_PROGRAM_SCAN] = {"scan", scan_comp},
    [VXL_PROGRAM_SHADE_PLAIN] = {"shade_plain", shade_plain_comp},
    [VXL_PROGRAM_SHADE_TEXTURED] = {"shade_textured", shade_textured_comp},
    [VXL_PROGRAM_SHADE_ALPHA] = {"shade_alpha", shade_alpha_comp},
    [VXL_PROGRAM_RESOLVE] = {"resolve", resolve_comp},
    [VXL_PROGRAM_BUILD] = {"build", build_comp},
    [VXL_PROGRAM_PACK] = {"pack", pack_comp},
    [VXL_PROGRAM_UNPACK] = {"unpack", unpack_comp},
};

vxl_status vxl_device_open(vxl_context *context, vxl_gl_loader loader, vxl_device *device) {
    *device = (vxl_device){.context = context,
                           .buffer_limit = context->budget.gl_buffer,
                           .dispatch_elements = ELEMENTS_PER_DISPATCH};
    const GladGLContext *gl = &device->gl;
    if (!gladLoadGLContext(&device->gl, loader))
        return VXL_FAIL(context, VXL_ERROR_DEVICE, "no OpenGL context is current on this thread");
    if (!gl->VERSION_4_5)
        return VXL_FAIL(context, VXL_ERROR_DEVICE, "OpenGL 4.5 is needed, but the context has %s",
                        (const char *)gl->GetString(GL_VERSION));
    GLint64 binding_limit = 0;
    gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &binding_limit);
    device->binding_limit = vxl_min_size((size_t)binding_limit, INT32_MAX);
    device->buffer_limit = vxl_min_size(device->buffer_limit, device->binding_limit);
    return VXL_OK;
}

void vxl_device_close(vxl_device *device) {
    if (device->readback)
        device->gl.DeleteBuffers(1, &device->readback);
    for (int program = 0; program < VXL_PROGRAM_COUNT; program++) {
        if (device->programs[program])
            device->gl.DeleteProgram(device->programs[program]);
    }
}

vxl_status vxl_device_check(vxl_device *device) {
    const GLenum error = device->gl.GetError();
    if (error == GL_CONTEXT_LOST || device->gl.GetGraphicsResetStatus() != GL_NO_ERROR)
        return VXL_FAIL(device->context, VXL_ERROR_DEVICE, "the GPU was reset during the job");
    if (error == GL_OUT_OF_MEMORY)
        return VXL_FAIL(device->context, VXL_ERROR_MEMORY, "the GPU is out of memory");
    if (error != GL_NO_ERROR)
        return VXL_FAIL(device->context, VXL_ERROR_DEVICE, "the OpenGL driver reported error 0x%04X", error);
    return VXL_OK;
}

vxl_status vxl_device_finish(vxl_device *device) {
    device->gl.Finish();
    return vxl_device_check(device);
}

static vxl_status compile(vxl_device *device, vxl_program which) {
    const GladGLContext *gl = &device->gl;
    const GLchar *source = (const GLchar *)shaders[which].source;
    const GLuint shader = gl->CreateShader(GL_COMPUTE_SHADER);
    const GLuint program = gl->CreateProgram();
    gl->ShaderSource(shader, 1, &source, NULL);
    gl->CompileShader(shader);
    gl->AttachShader(program, shader);
    gl->LinkProgram(program);
    GLint linked = GL_FALSE;
    gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked) {
        device->programs[which] = program;
    } else {
        char logs[2][1024] = {{0}};
        gl->GetShaderInfoLog(shader, sizeof logs[0], NULL, logs[0]);
        gl->GetProgramInfoLog(program, sizeof logs[1], NULL, logs[1]);
        gl->DeleteProgram(program);
        vxl_set_message(device->context, "the OpenGL driver rejected the %s shader: %s %s",
                        shaders[which].name, logs[0], logs[1]);
    }
    gl->DeleteShader(shader);
    return linked ? VXL_OK : VXL_ERROR_DEVICE;
}

vxl_status vxl_device_run(vxl_device *device, const vxl_pass *pass) {
    const GladGLContext *gl = &device->gl;
    if (!device->programs[pass->program])
        VXL_TRY(compile(device, pass->program));
    gl->UseProgram(device->programs[pass->program]);
    for (GLuint binding = 0; binding < VXL_PASS_BUFFERS; binding++)
        gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, binding,
                           pass->buffers[binding] ? pass->buffers[binding]->name : 0);
    for (uint32_t i = 0; i < pass->value_count; i++)
        gl->Uniform1ui((GLint)i + 1, pass->values[i]);
    for (uint32_t first = 0; first < pass->elements; first += device->dispatch_elements) {
        VXL_TRY(vxl_poll(device->context));
        const uint32_t count = (uint32_t)vxl_min_size(pass->elements - first, device->dispatch_elements);
        if (first > 0)
            gl->Flush();
        gl->Uniform2ui(0, first, first + count);
        gl->DispatchCompute((count + VXL_GROUP_SIZE - 1) / VXL_GROUP_SIZE, 1, 1);
        gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    }
    return VXL_OK;
}

vxl_status vxl_buffer_reserve(vxl_device *device, vxl_buffer *buffer, uint64_t bytes, size_t keep) {
    const GladGLContext *gl = &device->gl;
    if (bytes > device->buffer_limit)
        return VXL_FAIL(device->context, VXL_ERROR_LIMIT,
                        "the result needs a buffer of %" PRIu64 " bytes or more, but one buffer holds %zu",
                        bytes, device->buffer_limit);
    if (buffer->name && bytes <= buffer->bytes)
        return VXL_OK;
    const size_t roomy = vxl_max_size(buffer->bytes + buffer->bytes / 4, SMALLEST_BUFFER);
    vxl_buffer grown = {.bytes = vxl_max_size(bytes, vxl_min_size(roomy, device->buffer_limit))};
    if (keep == 0)
        vxl_buffer_free(device, buffer);
    gl->CreateBuffers(1, &grown.name);
    gl->NamedBufferData(grown.name, (GLsizeiptr)grown.bytes, NULL, GL_DYNAMIC_COPY);
    const vxl_status status = vxl_device_check(device);
    if (status == VXL_OK && keep > 0)
        gl->CopyNamedBufferSubData(buffer->name, grown.name, 0, 0, (GLsizeiptr)keep);
    vxl_buffer_free(device, status == VXL_OK ? buffer : &grown);
    if (status == VXL_OK)
        *buffer = grown;
    return status;
}

vxl_status vxl_buffer_fill(vxl_device *device, vxl_buffer *buffer, uint64_t bytes, uint32_t word) {
    VXL_TRY(vxl_buffer_reserve(device, buffer, bytes, 0));
    device->gl.ClearNamedBufferSubData(buffer->name, GL_R32UI, 0, (GLsizeiptr)bytes, GL_RED_INTEGER,
                                       GL_UNSIGNED_INT, &word);
    return VXL_OK;
}

vxl_status vxl_buffer_upload(vxl_device *device, vxl_buffer *buffer, uint64_t bytes, const void *data) {
    VXL_TRY(vxl_buffer_reserve(device, buffer, bytes, 0));
    device->gl.NamedBufferSubData(buffer->name, 0, (GLsizeiptr)bytes, data);
    return VXL_OK;
}

vxl_status vxl_buffer_read(vxl_device *device, const vxl_buffer *buffer, size_t offset, size_t bytes,
                           void *data) {
    const GladGLContext *gl = &device->gl;
    if (!device->readback)
        gl->CreateBuffers(1, &device->readback);
    if (bytes > device->readback_bytes) {
        gl->NamedBufferData(device->readback, (GLsizeiptr)bytes, NULL, GL_STREAM_READ);
        VXL_TRY(vxl_device_check(device));
        device->readback_bytes = bytes;
    }
    gl->CopyNamedBufferSubData(buffer->name, device->readback, (GLintptr)offset, 0, (GLsizeiptr)bytes);
    gl->GetNamedBufferSubData(device->readback, 0, (GLsizeiptr)bytes, data);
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
