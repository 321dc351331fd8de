/* llvmpipe finishes each dispatch before it returns, and so needs no barrier. Here every command that could
 * meet a dispatch's writes needs its barrier since that dispatch, whichever buffer or image it is for.
 * Dispatches with no glUseProgram() between them are one pass, and need none. */
#include "layer.h"

void need_barrier(GLbitfield barriers, const char *command) {
    if (current()->unordered & barriers)
        complain("%s follows a dispatch without barrier 0x%X", command, current()->unordered & barriers);
}

static void need_storage(const char *command) {
    if (current()->owes_out_of_memory)
        complain("%s follows an allocation that failed", command);
}

void glMemoryBarrier(GLbitfield barriers) {
    current()->unordered &= ~barriers;
    if (barriers & GL_COMMAND_BARRIER_BIT)
        current()->has_unordered_commands = false;
    REAL(glMemoryBarrier)(barriers);
}

void glUseProgram(GLuint program) {
    current()->starts_pass = true;
    current()->has_unordered_commands = (current()->unordered & GL_COMMAND_BARRIER_BIT) != 0;
    REAL(glUseProgram)(program);
}

void glBindImageTexture(GLuint unit, GLuint texture, GLint level, GLboolean layered, GLint layer,
                        GLenum access, GLenum format) {
    current()->has_images = true;
    REAL(glBindImageTexture)(unit, texture, level, layered, layer, access, format);
}

void glTextureBuffer(GLuint texture, GLenum internalformat, GLuint buffer) {
    current()->has_buffer_textures = true;
    REAL(glTextureBuffer)(texture, internalformat, buffer);
}

/* Checks and records what both kinds of dispatch have in common. Returns whether the dispatch is to run. */
static bool start_dispatch(const char *command) {
    watched_context *context = current();
    need_storage(command);
    if (context->starts_pass)
        need_barrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT, command);
    if (context->starts_pass && context->has_buffer_textures)
        need_barrier(GL_TEXTURE_FETCH_BARRIER_BIT, command);
    check_bindings();
    faults.passes += context->starts_pass;
    context->starts_pass = false;
    context->unordered = GL_SHADER_STORAGE_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT |
                         GL_BUFFER_UPDATE_BARRIER_BIT | GL_COMMAND_BARRIER_BIT;
    if (context->has_images)
        context->unordered |=
            GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT;
    return !faults.runs_nothing && !context->is_lost;
}

void glDispatchCompute(GLuint num_groups_x, GLuint num_groups_y, GLuint num_groups_z) {
    if (check_groups((GLuint[]){num_groups_x, num_groups_y, num_groups_z}) && start_dispatch(__func__))
        REAL(glDispatchCompute)(num_groups_x, num_groups_y, num_groups_z);
}

void glDispatchComputeIndirect(GLintptr indirect) {
    if (current()->has_unordered_commands)
        complain("%s follows a pass without barrier 0x%X", __func__, GL_COMMAND_BARRIER_BIT);
    GLint buffer = 0;
    GLuint groups[3] = {0};
    REAL(glGetIntegerv)(GL_DISPATCH_INDIRECT_BUFFER_BINDING, &buffer);
    /* Where dispatches are dropped, none has written the arguments, so they may be anything. */
    if (!start_dispatch(__func__) || !check_range((GLuint)buffer, indirect, sizeof groups, __func__))
        return;
    REAL(glGetNamedBufferSubData)((GLuint)buffer, indirect, sizeof groups, groups);
    if (check_groups(groups))
        REAL(glDispatchComputeIndirect)(indirect);
}

/* Checks a command other than a dispatch that reads or writes a buffer. */
static bool may_access(GLuint buffer, GLintptr offset, GLsizeiptr size, const char *command) {
    need_barrier(GL_BUFFER_UPDATE_BARRIER_BIT, command);
    return check_range(buffer, offset, size, command);
}

void glNamedBufferSubData(GLuint buffer, GLintptr offset, GLsizeiptr size, const void *data) {
    if (!may_access(buffer, offset, size, __func__))
        return;
    faults.uploaded_bytes += size;
    note_write(buffer, offset, size);
    REAL(glNamedBufferSubData)(buffer, offset, size, data);
}

void glGetNamedBufferSubData(GLuint buffer, GLintptr offset, GLsizeiptr size, void *data) {
    faults.waits++;
    if (may_access(buffer, offset, size, __func__))
        REAL(glGetNamedBufferSubData)(buffer, offset, size, data);
}

void glGetBufferSubData(GLenum target, GLintptr offset, GLsizeiptr size, void *data) {
    faults.waits++;
    need_barrier(GL_BUFFER_UPDATE_BARRIER_BIT, __func__);
    REAL(glGetBufferSubData)(target, offset, size, data);
}

void glCopyNamedBufferSubData(GLuint readBuffer, GLuint writeBuffer, GLintptr readOffset,
                              GLintptr writeOffset, GLsizeiptr size) {
    if (!may_access(readBuffer, readOffset, size, __func__) ||
        !check_range(writeBuffer, writeOffset, size, __func__))
        return;
    note_write(writeBuffer, writeOffset, size);
    REAL(glCopyNamedBufferSubData)(readBuffer, writeBuffer, readOffset, writeOffset, size);
}

void glClearNamedBufferSubData(GLuint buffer, GLenum internalformat, GLintptr offset, GLsizeiptr size,
                               GLenum format, GLenum type, const void *data) {
    if (!may_access(buffer, offset, size, __func__))
        return;
    note_write(buffer, offset, size);
    REAL(glClearNamedBufferSubData)(buffer, internalformat, offset, size, format, type, data);
}

void glClearTexImage(GLuint texture, GLint level, GLenum format, GLenum type, const void *data) {
    need_barrier(GL_TEXTURE_UPDATE_BARRIER_BIT, __func__);
    REAL(glClearTexImage)(texture, level, format, type, data);
}

void glGetTextureImage(GLuint texture, GLint level, GLenum format, GLenum type, GLsizei bufSize,
                       void *pixels) {
    need_barrier(GL_TEXTURE_UPDATE_BARRIER_BIT, __func__);
    faults.waits++;
    REAL(glGetTextureImage)(texture, level, format, type, bufSize, pixels);
}

void glGetTextureSubImage(GLuint texture, GLint level, GLint xoffset, GLint yoffset, GLint zoffset,
                          GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type,
                          GLsizei bufSize, void *pixels) {
    need_barrier(GL_TEXTURE_UPDATE_BARRIER_BIT, __func__);
    faults.waits++;
    const PFNGLGETTEXTURESUBIMAGEPROC get = REAL(glGetTextureSubImage);
    get(texture, level, xoffset, yoffset, zoffset, width, height, depth, format, type, bufSize, pixels);
}

void glClearBufferfv(GLenum buffer, GLint drawbuffer, const GLfloat *value) {
    need_barrier(GL_FRAMEBUFFER_BARRIER_BIT, __func__);
    REAL(glClearBufferfv)(buffer, drawbuffer, value);
}

void glBlitNamedFramebuffer(GLuint readFramebuffer, GLuint drawFramebuffer, GLint srcX0, GLint srcY0,
                            GLint srcX1, GLint srcY1, GLint dstX0, GLint dstY0, GLint dstX1, GLint dstY1,
                            GLbitfield mask, GLenum filter) {
    need_barrier(GL_FRAMEBUFFER_BARRIER_BIT, __func__);
    const PFNGLBLITNAMEDFRAMEBUFFERPROC blit = REAL(glBlitNamedFramebuffer);
    blit(readFramebuffer, drawFramebuffer, srcX0, srcY0, srcX1, srcY1, dstX0, dstY0, dstX1, dstY1, mask,
         filter);
}

void glDrawElementsInstancedBaseVertexBaseInstance(GLenum mode, GLsizei count, GLenum type,
                                                   const void *indices, GLsizei instancecount,
                                                   GLint basevertex, GLuint baseinstance) {
    need_storage(__func__);
    need_barrier(GL_FRAMEBUFFER_BARRIER_BIT, __func__);
    const PFNGLDRAWELEMENTSINSTANCEDBASEVERTEXBASEINSTANCEPROC draw =
        REAL(glDrawElementsInstancedBaseVertexBaseInstance);
    draw(mode, count, type, indices, instancecount, basevertex, baseinstance);
}
