/* Counting objects, and refusing to make them. */
#include "layer.h"

#include <stdlib.h>
#include <string.h>

void *must_allocate(size_t bytes) {
    void *made = malloc(bytes);
    if (!made)
        abort();
    return made;
}

bool is_allocation_refused(void) {
    const int left = --faults.allocations_to_failure;
    return left == 0 || (left < 0 && faults.stays_full);
}

bool runs_out_of_memory(void) {
    const bool refused = is_allocation_refused();
    current()->owes_out_of_memory |= refused;
    return refused;
}

/* A driver may hold several errors and return them in any order, so GL_OUT_OF_MEMORY comes last here. */
GLenum glGetError(void) {
    const GLenum error = REAL(glGetError)();
    if (current()->is_lost)
        return GL_CONTEXT_LOST;
    if (error != GL_NO_ERROR || !current()->owes_out_of_memory)
        return error;
    current()->owes_out_of_memory = false;
    return GL_OUT_OF_MEMORY;
}

void count_objects(int change) {
    current()->objects += change;
    faults.objects += change;
}

static bool may_create(GLsizei count, GLuint *names) {
    memset(names, 0, (size_t)count * sizeof *names);
    if (runs_out_of_memory())
        return false;
    count_objects(count);
    return true;
}

static void count_deleted(GLsizei count, const GLuint *names, PFNGLISBUFFERPROC exists) {
    for (GLsizei i = 0; i < count; i++) {
        if (exists(names[i]))
            count_objects(-1);
        else if (names[i] != 0)
            complain("object %u is deleted, but does not exist", names[i]);
    }
}

void glCreateBuffers(GLsizei n, GLuint *buffers) {
    if (may_create(n, buffers))
        REAL(glCreateBuffers)(n, buffers);
}

void glDeleteBuffers(GLsizei n, const GLuint *buffers) {
    for (GLsizei i = 0; i < n; i++) {
        check_guard(buffers[i]);
        forget_mapping(buffers[i]);
    }
    count_deleted(n, buffers, REAL(glIsBuffer));
    REAL(glDeleteBuffers)(n, buffers);
}

void glCreateTextures(GLenum target, GLsizei n, GLuint *textures) {
    if (may_create(n, textures))
        REAL(glCreateTextures)(target, n, textures);
}

void glDeleteTextures(GLsizei n, const GLuint *textures) {
    count_deleted(n, textures, REAL(glIsTexture));
    REAL(glDeleteTextures)(n, textures);
}

void glCreateSamplers(GLsizei n, GLuint *samplers) {
    if (may_create(n, samplers))
        REAL(glCreateSamplers)(n, samplers);
}

void glDeleteSamplers(GLsizei count, const GLuint *samplers) {
    count_deleted(count, samplers, REAL(glIsSampler));
    REAL(glDeleteSamplers)(count, samplers);
}

void glCreateFramebuffers(GLsizei n, GLuint *framebuffers) {
    if (may_create(n, framebuffers))
        REAL(glCreateFramebuffers)(n, framebuffers);
}

void glDeleteFramebuffers(GLsizei n, const GLuint *framebuffers) {
    count_deleted(n, framebuffers, REAL(glIsFramebuffer));
    REAL(glDeleteFramebuffers)(n, framebuffers);
}

void glCreateVertexArrays(GLsizei n, GLuint *arrays) {
    if (may_create(n, arrays))
        REAL(glCreateVertexArrays)(n, arrays);
}

void glDeleteVertexArrays(GLsizei n, const GLuint *arrays) {
    count_deleted(n, arrays, REAL(glIsVertexArray));
    REAL(glDeleteVertexArrays)(n, arrays);
}

GLuint glCreateShader(GLenum type) {
    return may_create(1, &(GLuint){0}) ? REAL(glCreateShader)(type) : 0;
}

void glDeleteShader(GLuint shader) {
    count_deleted(1, &shader, REAL(glIsShader));
    REAL(glDeleteShader)(shader);
}

GLuint glCreateProgram(void) {
    return may_create(1, &(GLuint){0}) ? REAL(glCreateProgram)() : 0;
}

GLuint glCreateShaderProgramv(GLenum type, GLsizei count, const GLchar *const *strings) {
    return may_create(1, &(GLuint){0}) ? REAL(glCreateShaderProgramv)(type, count, strings) : 0;
}

void glLinkProgram(GLuint program) {
    if (runs_out_of_memory())
        return;
    REAL(glLinkProgram)(program);
    check_program(program);
}

void glDeleteProgram(GLuint program) {
    count_deleted(1, &program, REAL(glIsProgram));
    REAL(glDeleteProgram)(program);
}
