/* Saves and restores the GL state that the passes change. */
#include "voxelize/gl/device.h"

#include <gl_driver.h>

static const struct {
    GLenum name;
    GLint initial;
} unpack_settings[VXL_UNPACK_SETTINGS] = {{GL_UNPACK_ALIGNMENT, 4},    {GL_UNPACK_ROW_LENGTH, 0},
                                          {GL_UNPACK_IMAGE_HEIGHT, 0}, {GL_UNPACK_SKIP_PIXELS, 0},
                                          {GL_UNPACK_SKIP_ROWS, 0},    {GL_UNPACK_SKIP_IMAGES, 0},
                                          {GL_UNPACK_SWAP_BYTES, 0}};

void vxl_gl_state_save(const GladGLContext *gl, vxl_gl_state *state) {
    *state = (vxl_gl_state){0}; /* a lost context answers nothing */
    vxl_take_gl_errors(gl->GetError);
    gl->GetIntegerv(GL_CURRENT_PROGRAM, &state->program);
    gl->GetIntegerv(GL_SHADER_STORAGE_BUFFER_BINDING, &state->storage_buffer);
    gl->GetIntegerv(GL_DISPATCH_INDIRECT_BUFFER_BINDING, &state->indirect_buffer);
    for (GLuint i = 0; i < VXL_PASS_BUFFERS; i++) {
        gl->GetIntegeri_v(GL_SHADER_STORAGE_BUFFER_BINDING, i, &state->bindings[i].buffer);
        gl->GetInteger64i_v(GL_SHADER_STORAGE_BUFFER_START, i, &state->bindings[i].start);
        gl->GetInteger64i_v(GL_SHADER_STORAGE_BUFFER_SIZE, i, &state->bindings[i].size);
    }
    gl->GetIntegerv(GL_ACTIVE_TEXTURE, &state->active_texture);
    for (GLuint unit = VXL_TRIANGLES_TEXTURE; unit < VXL_PASS_TEXTURES; unit++) {
        gl->ActiveTexture(GL_TEXTURE0 + unit);
        gl->GetIntegerv(GL_TEXTURE_BINDING_BUFFER, &state->buffer_textures[unit]);
    }
    gl->ActiveTexture(GL_TEXTURE0);
    gl->GetIntegerv(GL_TEXTURE_BINDING_2D_ARRAY, &state->texture);
    gl->GetIntegerv(GL_SAMPLER_BINDING, &state->sampler);
    gl->BindSampler(0, 0);
    gl->GetIntegerv(GL_PIXEL_UNPACK_BUFFER_BINDING, &state->unpack_buffer);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    for (int i = 0; i < VXL_UNPACK_SETTINGS; i++) {
        gl->GetIntegerv(unpack_settings[i].name, &state->unpack[i]);
        gl->PixelStorei(unpack_settings[i].name, unpack_settings[i].initial);
    }
}

void vxl_gl_state_restore(const GladGLContext *gl, const vxl_gl_state *state) {
    /* A program that was deleted while current is gone by now. */
    gl->UseProgram(gl->IsProgram((GLuint)state->program) ? (GLuint)state->program : 0);
    for (GLuint i = 0; i < VXL_PASS_BUFFERS; i++) {
        const GLuint buffer = (GLuint)state->bindings[i].buffer;
        if (buffer != 0 && state->bindings[i].size > 0)
            gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, i, buffer, state->bindings[i].start,
                                state->bindings[i].size);
        else
            gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, i, buffer);
    }
    gl->BindBuffer(GL_SHADER_STORAGE_BUFFER, (GLuint)state->storage_buffer);
    gl->BindBuffer(GL_DISPATCH_INDIRECT_BUFFER, (GLuint)state->indirect_buffer);
    gl->BindTexture(GL_TEXTURE_2D_ARRAY, (GLuint)state->texture);
    gl->BindSampler(0, (GLuint)state->sampler);
    for (GLuint unit = VXL_TRIANGLES_TEXTURE; unit < VXL_PASS_TEXTURES; unit++) {
        gl->ActiveTexture(GL_TEXTURE0 + unit);
        gl->BindTexture(GL_TEXTURE_BUFFER, (GLuint)state->buffer_textures[unit]);
    }
    gl->ActiveTexture((GLenum)state->active_texture);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, (GLuint)state->unpack_buffer);
    for (int i = 0; i < VXL_UNPACK_SETTINGS; i++)
        gl->PixelStorei(unpack_settings[i].name, state->unpack[i]);
}

static void unbind(GLint *binding, GLuint buffer) {
    if ((GLuint)*binding == buffer)
        *binding = 0;
}

void vxl_gl_state_unbind(vxl_gl_state *state, GLuint buffer) {
    unbind(&state->storage_buffer, buffer);
    unbind(&state->indirect_buffer, buffer);
    unbind(&state->unpack_buffer, buffer);
    for (int i = 0; i < VXL_PASS_BUFFERS; i++)
        unbind(&state->bindings[i].buffer, buffer);
}
