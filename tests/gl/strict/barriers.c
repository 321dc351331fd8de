/* llvmpipe finishes each dispatch before it returns, and so needs no barrier. Here every command that could
 * meet a dispatch's writes needs its barrier since that dispatch, whichever buffer or image it is for.
 * Dispatches with no glUseProgram() between them are one pass, and need none. */
#include "layer.h"

#include <stdlib.h>

static void need(GLbitfield barriers, const char *command) {
    if (current()->unordered & barriers)
        complain("%s follows a dispatch without barrier 0x%X", command, current()->unordered & barriers);
}

static void need_storage(const char *command) {
    if (current()->owes_out_of_memory)
        complain("%s follows an allocation that failed", command);
}

void glMemoryBarrier(GLbitfield barriers) {
    current()->unordered &= ~barriers;
    REAL(glMemoryBarrier)(barriers);
}

void glUseProgram(GLuint program) {
    current()->starts_pass = true;
    REAL(glUseProgram)(program);
}

void glBindImageTexture(GLuint unit, GLuint texture, GLint level, GLboolean layered, GLint layer,
                        GLenum access, GLenum format) {
    current()->has_images = true;
    REAL(glBindImageTexture)(unit, texture, level, layered, layer, access, format);
}

void glDispatchCompute(GLuint num_groups_x, GLuint num_groups_y, GLuint num_groups_z) {
    watched_context *context = current();
    need_storage(__func__);
    if (context->starts_pass)
        need(GL_SHADER_STORAGE_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT, __func__);
    check_dispatch((GLuint[]){num_groups_x, num_groups_y, num_groups_z});
    if (!faults.runs_nothing && !getenv("STRICT_GL_RUNS_NOTHING"))
        REAL(glDispatchCompute)(num_groups_x, num_groups_y, num_groups_z);
    context->starts_pass = false;
    context->unordered = GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT;
    if (context->has_images)
        context->unordered |=
            GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT;
}

void glNamedBufferSubData(GLuint buffer, GLintptr offset, GLsizeiptr size, const void *data) {
    need(GL_BUFFER_UPDATE_BARRIER_BIT, __func__);
    REAL(glNamedBufferSubData)(buffer, offset, size, data);
}

void glGetNamedBufferSubData(GLuint buffer, GLintptr offset, GLsizeiptr size, void *data) {
    need(GL_BUFFER_UPDATE_BARRIER_BIT, __func__);
    REAL(glGetNamedBufferSubData)(buffer, offset, size, data);
}

void glCopyNamedBufferSubData(GLuint readBuffer, GLuint writeBuffer, GLintptr readOffset,
                              GLintptr writeOffset, GLsizeiptr size) {
    need(GL_BUFFER_UPDATE_BARRIER_BIT, __func__);
    REAL(glCopyNamedBufferSubData)(readBuffer, writeBuffer, readOffset, writeOffset, size);
}

void glClearNamedBufferSubData(GLuint buffer, GLenum internalformat, GLintptr offset, GLsizeiptr size,
                               GLenum format, GLenum type, const void *data) {
    need(GL_BUFFER_UPDATE_BARRIER_BIT, __func__);
    REAL(glClearNamedBufferSubData)(buffer, internalformat, offset, size, format, type, data);
}

void *glMapNamedBufferRange(GLuint buffer, GLintptr offset, GLsizeiptr length, GLbitfield access) {
    need(GL_BUFFER_UPDATE_BARRIER_BIT, __func__);
    return runs_out_of_memory() ? NULL : REAL(glMapNamedBufferRange)(buffer, offset, length, access);
}

void glClearTexImage(GLuint texture, GLint level, GLenum format, GLenum type, const void *data) {
    need(GL_TEXTURE_UPDATE_BARRIER_BIT, __func__);
    REAL(glClearTexImage)(texture, level, format, type, data);
}

void glGetTextureImage(GLuint texture, GLint level, GLenum format, GLenum type, GLsizei bufSize,
                       void *pixels) {
    need(GL_TEXTURE_UPDATE_BARRIER_BIT, __func__);
    REAL(glGetTextureImage)(texture, level, format, type, bufSize, pixels);
}

void glGetTextureSubImage(GLuint texture, GLint level, GLint xoffset, GLint yoffset, GLint zoffset,
                          GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type,
                          GLsizei bufSize, void *pixels) {
    need(GL_TEXTURE_UPDATE_BARRIER_BIT, __func__);
    const PFNGLGETTEXTURESUBIMAGEPROC get = REAL(glGetTextureSubImage);
    get(texture, level, xoffset, yoffset, zoffset, width, height, depth, format, type, bufSize, pixels);
}

void glClearBufferfv(GLenum buffer, GLint drawbuffer, const GLfloat *value) {
    need(GL_FRAMEBUFFER_BARRIER_BIT, __func__);
    REAL(glClearBufferfv)(buffer, drawbuffer, value);
}

void glBlitNamedFramebuffer(GLuint readFramebuffer, GLuint drawFramebuffer, GLint srcX0, GLint srcY0,
                            GLint srcX1, GLint srcY1, GLint dstX0, GLint dstY0, GLint dstX1, GLint dstY1,
                            GLbitfield mask, GLenum filter) {
    need(GL_FRAMEBUFFER_BARRIER_BIT, __func__);
    const PFNGLBLITNAMEDFRAMEBUFFERPROC blit = REAL(glBlitNamedFramebuffer);
    blit(readFramebuffer, drawFramebuffer, srcX0, srcY0, srcX1, srcY1, dstX0, dstY0, dstX1, dstY1, mask,
         filter);
}

void glDrawElementsInstancedBaseVertexBaseInstance(GLenum mode, GLsizei count, GLenum type,
                                                   const void *indices, GLsizei instancecount,
                                                   GLint basevertex, GLuint baseinstance) {
    need_storage(__func__);
    need(GL_FRAMEBUFFER_BARRIER_BIT, __func__);
    const PFNGLDRAWELEMENTSINSTANCEDBASEVERTEXBASEINSTANCEPROC draw =
        REAL(glDrawElementsInstancedBaseVertexBaseInstance);
    draw(mode, count, type, indices, instancecount, basevertex, baseinstance);
}
