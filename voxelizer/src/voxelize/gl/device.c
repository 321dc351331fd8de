/* Compiles and dispatches the compute passes. */
#include "voxelize/gl/device.h"

#include "base/list.h"

#include <assert.h>
#include <gl_driver.h>
#include <rules.h>
#include <shader_sources.h>
#include <stdio.h>

/* The workgroups in one dispatch stay below 65,535, and far below any watchdog's time. A software driver
 * takes about a microsecond for an element, and a job can be cancelled only between dispatches. */
enum { GROUPS_IN_SOFTWARE = 1 << 9, GROUPS_ON_ANY_GPU = 1 << 12, GROUPS_ON_LARGE_CARD = 1 << 15 };

/* A region has about ten large buffers, and other programs need room too. */
enum { SHARES_OF_VIDEO_MEMORY = 24 };
/* Where the device does not say what memory it has, a buffer keeps to what OpenGL promises of one binding. */
enum { LEAST_ON_CARD = 16 << 20, MOST_WITHOUT_CARD = 128 << 20 };
#define LARGE_CARD_BYTES ((size_t)3 << 30)

static void choose_limits(vxl_device *device) {
    const GladGLContext *gl = &device->gl;
    const vxl_budget *budget = &device->context->budget;
    GLint64 binding_limit = 0;
    gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &binding_limit);
    device->binding_limit = vxl_min_size((size_t)binding_limit, INT32_MAX);
    const size_t video_memory =
        device->is_software ? 0 : vxl_free_video_memory(gl->GetIntegerv, gl->GetStringi);
    const size_t of_card = video_memory > 0
                               ? vxl_max_size(video_memory / SHARES_OF_VIDEO_MEMORY, LEAST_ON_CARD)
                               : MOST_WITHOUT_CARD;
    const size_t limit =
        budget->gl_follows_card && video_memory > 0 ? of_card : vxl_min_size(budget->gl_buffer, of_card);
    device->buffer_limit = vxl_min_size(limit, device->binding_limit);
    device->groups_per_dispatch = device->is_software                ? GROUPS_IN_SOFTWARE
                                  : video_memory >= LARGE_CARD_BYTES ? GROUPS_ON_LARGE_CARD
                                                                     : GROUPS_ON_ANY_GPU;
}

vxl_status vxl_device_open(vxl_context *context, vxl_gl_loader loader, vxl_device *device) {
    *device = (vxl_device){.context = context};
    const GladGLContext *gl = &device->gl;
    if (!gladLoadGLContext(&device->gl, loader))
        return VXL_FAIL(context, VXL_ERROR_DEVICE, "no OpenGL context is current on this thread");
    if (!gl->VERSION_4_5)
        return VXL_FAIL(context, VXL_ERROR_DEVICE, "OpenGL 4.5 is needed, but the context has %s",
                        (const char *)gl->GetString(GL_VERSION));
    const char *renderer = (const char *)gl->GetString(GL_RENDERER);
    if (!renderer)
        return VXL_FAIL(context, VXL_ERROR_DEVICE, "the OpenGL context was lost");
    GLint texels = 0;
    gl->GetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &texels);
    if (texels < VXL_MOST_UNITS_IN_BATCH)
        return VXL_FAIL(context, VXL_ERROR_DEVICE,
                        "buffer textures of %d texels are needed, but those of %s hold %d",
                        VXL_MOST_UNITS_IN_BATCH, renderer, texels);
    snprintf(device->name, sizeof device->name, "%s", renderer);
    device->is_software = vxl_is_software_renderer(renderer);
    /* Most of Intel's GPUs since 2019 emulate doubles, and no query tells which. */
    device->has_fast_doubles = !device->is_software && !strstr(renderer, "Intel");
    choose_limits(device);
    return VXL_OK;
}

void vxl_device_close(vxl_device *device) {
    for (int i = 0; i < VXL_MAX_PROGRAMS && device->programs[i].shader; i++)
        device->gl.DeleteProgram(device->programs[i].name);
    for (int unit = 0; unit < VXL_PASS_TEXTURES; unit++) {
        if (device->buffer_textures[unit])
            device->gl.DeleteTextures(1, &device->buffer_textures[unit]);
    }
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
    if (status != VXL_OK) {
        gl->DeleteProgram(program);
        return status;
    }
    gl->ObjectLabel(GL_PROGRAM, program, -1, which.name); /* for debuggers and profilers */
    *compiled = (struct vxl_program){which.name, program};
    return VXL_OK;
}

vxl_status vxl_device_compile(vxl_device *device, vxl_shader shader, GLuint *program) {
    struct vxl_program *known = device->programs;
    while (known->shader && strcmp(known->shader, shader.name) != 0)
        known++;
    assert(known < &device->programs[VXL_MAX_PROGRAMS - 1]);
    if (!known->shader)
        VXL_TRY(compile(device, shader, known));
    *program = known->name;
    return VXL_OK;
}

static vxl_status bind_as_texture(vxl_device *device, GLuint unit, const vxl_buffer *buffer) {
    const GladGLContext *gl = &device->gl;
    GLuint *texture = &device->buffer_textures[unit];
    if (!*texture) {
        gl->CreateTextures(GL_TEXTURE_BUFFER, 1, texture);
        VXL_TRY(vxl_device_check(device));
    }
    gl->TextureBuffer(*texture, GL_RGBA32UI, buffer->name);
    gl->BindTextureUnit(unit, *texture);
    return VXL_OK;
}

static vxl_status begin_pass(vxl_device *device, const vxl_gl_pass *pass) {
    const GladGLContext *gl = &device->gl;
    GLuint program = 0;
    VXL_TRY(vxl_device_compile(device, pass->shader, &program));
    gl->UseProgram(program);
    for (GLuint binding = 0; binding < VXL_PASS_BUFFERS; binding++)
        gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, binding,
                           pass->buffers[binding] ? pass->buffers[binding]->name : 0);
    for (GLuint unit = 0; unit < VXL_PASS_TEXTURES; unit++) {
        if (pass->textures[unit])
            VXL_TRY(bind_as_texture(device, unit, pass->textures[unit]));
    }
    return VXL_OK;
}

/* No invocation waits for another's writes, so a device may overlap the dispatches. `groups` is 0 for
 * indirect ones. */
static vxl_status dispatch(vxl_device *device, const vxl_gl_pass *pass, uint32_t dispatches, uint32_t groups,
                           uint32_t rows) {
    const GladGLContext *gl = &device->gl;
    VXL_TRY(begin_pass(device, pass));
    vxl_pass_values values = pass->values;
    vxl_status status = VXL_OK;
    for (; values.dispatch_number < dispatches; values.dispatch_number++) {
        status = device->is_uninterruptible ? VXL_OK : vxl_poll(device->context);
        if (status != VXL_OK)
            break;
        if (values.dispatch_number > 0)
            gl->Flush();
        gl->Uniform1uiv(0, VXL_SHARED_VALUES + VXL_OWN_VALUES, (const GLuint *)&values);
        if (groups > 0)
            gl->DispatchCompute(groups, rows, 1);
        else
            gl->DispatchComputeIndirect(
                (GLintptr)(vxl_list_offset(values.pass_list) + offsetof(vxl_gl_list, groups)));
    }
    /* A cancelled pass needs the barrier too, since the next job reuses its buffers. */
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT |
                      GL_BUFFER_UPDATE_BARRIER_BIT | GL_COMMAND_BARRIER_BIT);
    return status;
}

uint32_t vxl_count_dispatches(const vxl_device *device, uint64_t groups) {
    return vxl_groups_for(groups > 0 ? groups : 1, device->groups_per_dispatch);
}

vxl_status vxl_device_run(vxl_device *device, const vxl_gl_pass *pass, uint32_t groups, uint32_t rows) {
    if (groups == 0 || rows == 0)
        return VXL_OK;
    const uint32_t dispatches = vxl_count_dispatches(device, groups);
    return dispatch(device, pass, dispatches, vxl_groups_for(groups, dispatches), rows);
}

vxl_status vxl_device_run_indirect(vxl_device *device, const vxl_gl_pass *pass, uint32_t dispatches) {
    device->gl.BindBuffer(GL_DISPATCH_INDIRECT_BUFFER, pass->buffers[VXL_COUNTERS_BINDING]->name);
    return dispatch(device, pass, dispatches, 0, 1);
}

const char *vxl_gl_traversal_source(void) {
    return (const char *)traverse_glsl;
}
