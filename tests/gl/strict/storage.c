/* New storage holds garbage, where llvmpipe's holds zeros. A buffer that can be resized also gets a guard of
 * garbage after its end, since llvmpipe reads zeros there and drops what is written. */
#include "layer.h"

#include <string.h>

enum { GUARD_BYTES = 1024 };

static GLint64 fact_of(GLuint buffer, GLenum name) {
    GLint64 value = 0;
    REAL(glGetNamedBufferParameteri64v)(buffer, name, &value);
    return value;
}

static bool has_guard(GLuint buffer) {
    return !current()->is_lenient && REAL(glIsBuffer)(buffer) &&
           !fact_of(buffer, GL_BUFFER_IMMUTABLE_STORAGE) && fact_of(buffer, GL_BUFFER_SIZE) > 0;
}

void glGetNamedBufferParameteri64v(GLuint buffer, GLenum pname, GLint64 *params) {
    *params = fact_of(buffer, pname) - (pname == GL_BUFFER_SIZE && has_guard(buffer) ? GUARD_BYTES : 0);
}

void check_guard(GLuint buffer) {
    if (!has_guard(buffer))
        return;
    if (fact_of(buffer, GL_BUFFER_MAPPED))
        REAL(glUnmapNamedBuffer)(buffer);
    GLubyte guard[GUARD_BYTES];
    const GLint64 end = fact_of(buffer, GL_BUFFER_SIZE) - GUARD_BYTES;
    REAL(glGetNamedBufferSubData)(buffer, end, GUARD_BYTES, guard);
    if (guard[0] != GARBAGE || memcmp(guard, guard + 1, GUARD_BYTES - 1) != 0)
        complain("something wrote past the end of a buffer of %lld bytes", (long long)end);
}

bool check_range(GLuint buffer, GLintptr offset, GLsizeiptr size, const char *command) {
    if (!has_guard(buffer))
        return true;
    const GLint64 bytes = fact_of(buffer, GL_BUFFER_SIZE) - GUARD_BYTES;
    if (offset + size > bytes)
        complain("%s goes past the end of a buffer of %lld bytes", command, (long long)bytes);
    return offset + size <= bytes;
}

/* Counts an allocation of storage and what is uploaded with it. Returns false if it is refused. */
static bool may_allocate(GLsizeiptr uploaded_bytes) {
    faults.storage_allocations++;
    faults.uploaded_bytes += uploaded_bytes;
    return !runs_out_of_memory();
}

static void spoil_buffer(GLuint buffer) {
    REAL(glClearNamedBufferData)(buffer, GL_R8UI, GL_RED_INTEGER, GL_UNSIGNED_BYTE, &(GLubyte){GARBAGE});
}

void glNamedBufferData(GLuint buffer, GLsizeiptr size, const void *data, GLenum usage) {
    check_guard(buffer);
    faults.allocated_bytes += size;
    if (!may_allocate(data ? size : 0)) {
        REAL(glNamedBufferData)(buffer, 0, NULL, usage); /* what it held is lost too */
    } else if (current()->is_lenient) {
        REAL(glNamedBufferData)(buffer, size, data, usage);
    } else {
        REAL(glNamedBufferData)(buffer, size + GUARD_BYTES, NULL, usage);
        spoil_buffer(buffer);
        if (data)
            REAL(glNamedBufferSubData)(buffer, 0, size, data);
    }
}

void glNamedBufferStorage(GLuint buffer, GLsizeiptr size, const void *data, GLbitfield flags) {
    if (!may_allocate(data ? size : 0))
        return;
    REAL(glNamedBufferStorage)(buffer, size, data, flags);
    if (!data && !current()->is_lenient)
        spoil_buffer(buffer);
}

static void spoil_texture(GLuint texture, GLsizei levels) {
    if (current()->is_lenient || !texture)
        return;
    GLint red = GL_NONE;
    REAL(glGetTextureLevelParameteriv)(texture, 0, GL_TEXTURE_RED_TYPE, &red);
    const GLenum format = red == GL_NONE           ? GL_DEPTH_COMPONENT
                          : red == GL_UNSIGNED_INT ? GL_RGBA_INTEGER
                                                   : GL_RGBA;
    GLuint texel[4];
    memset(texel, GARBAGE, sizeof texel);
    for (GLint level = 0; level < levels; level++)
        REAL(glClearTexImage)(texture, level, format, GL_UNSIGNED_INT, texel);
}

void glTextureStorage2D(GLuint texture, GLsizei levels, GLenum internalformat, GLsizei width,
                        GLsizei height) {
    if (!may_allocate(0))
        return;
    REAL(glTextureStorage2D)(texture, levels, internalformat, width, height);
    spoil_texture(texture, levels);
}

void glTextureStorage3D(GLuint texture, GLsizei levels, GLenum internalformat, GLsizei width, GLsizei height,
                        GLsizei depth) {
    if (!may_allocate(0))
        return;
    REAL(glTextureStorage3D)(texture, levels, internalformat, width, height, depth);
    spoil_texture(texture, levels);
}

void glTextureSubImage2D(GLuint texture, GLint level, GLint xoffset, GLint yoffset, GLsizei width,
                         GLsizei height, GLenum format, GLenum type, const void *pixels) {
    faults.uploaded_texels += (long long)width * height;
    REAL(glTextureSubImage2D)(texture, level, xoffset, yoffset, width, height, format, type, pixels);
}

void glTextureSubImage3D(GLuint texture, GLint level, GLint xoffset, GLint yoffset, GLint zoffset,
                         GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type,
                         const void *pixels) {
    faults.uploaded_texels += (long long)width * height * depth;
    const PFNGLTEXTURESUBIMAGE3DPROC upload = REAL(glTextureSubImage3D);
    if (!faults.spoils_texels)
        upload(texture, level, xoffset, yoffset, zoffset, width, height, depth, format, type, pixels);
}
