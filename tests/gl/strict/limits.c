/* The least that OpenGL 4.5 promises, reported and enforced, and what a pass needs bound. */
#include "layer.h"

enum { BLOCKS = 8, BLOCK_BYTES = 1 << 27, OFFSET_ALIGNMENT = 256, GROUPS = 65535 };

static const struct {
    GLenum name;
    GLint value;
} limits[] = {{GL_MAX_SHADER_STORAGE_BLOCK_SIZE, BLOCK_BYTES},
              {GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS, BLOCKS},
              {GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, BLOCKS},
              {GL_MAX_COMBINED_SHADER_STORAGE_BLOCKS, BLOCKS},
              {GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES, BLOCKS},
              {GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT, OFFSET_ALIGNMENT},
              {GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT, OFFSET_ALIGNMENT},
              {GL_MAX_TEXTURE_SIZE, 16384},
              {GL_MAX_ARRAY_TEXTURE_LAYERS, 2048}};

/* Returns the limit that this layer imposes, or 0 where the driver's own applies. */
static GLint limit_of(GLenum name) {
    for (size_t i = 0; i < COUNT_OF(limits) && !current()->is_lenient; i++) {
        if (limits[i].name == name)
            return limits[i].value;
    }
    return 0;
}

void glGetIntegerv(GLenum pname, GLint *data) {
    if (!answers_for_video_memory(pname, data))
        REAL(glGetIntegerv)(pname, data);
    if (limit_of(pname))
        *data = limit_of(pname);
}

void glGetInteger64v(GLenum pname, GLint64 *data) {
    REAL(glGetInteger64v)(pname, data);
    if (limit_of(pname))
        *data = limit_of(pname);
}

static void check_binding(GLuint index, GLintptr offset) {
    if (!current()->is_lenient && (index >= BLOCKS || offset % OFFSET_ALIGNMENT != 0))
        complain("not every device has binding %u with offset %lld", index, (long long)offset);
}

void glBindBufferBase(GLenum target, GLuint index, GLuint buffer) {
    check_binding(index, 0);
    REAL(glBindBufferBase)(target, index, buffer);
}

void glBindBufferRange(GLenum target, GLuint index, GLuint buffer, GLintptr offset, GLsizeiptr size) {
    check_binding(index, offset);
    REAL(glBindBufferRange)(target, index, buffer, offset, size);
}

static GLuint count_of(GLuint program, GLenum interface) {
    GLint count = 0;
    REAL(glGetProgramInterfaceiv)(program, interface, GL_ACTIVE_RESOURCES, &count);
    return (GLuint)count;
}

static GLint fact_of(GLuint program, GLenum interface, GLuint index, GLenum name) {
    GLint value = 0;
    REAL(glGetProgramResourceiv)(program, interface, index, 1, &name, 1, NULL, &value);
    return value;
}

static GLuint current_program(void) {
    GLint program = 0;
    REAL(glGetIntegerv)(GL_CURRENT_PROGRAM, &program);
    return (GLuint)program;
}

void check_program(GLuint program) {
    GLuint resources = count_of(program, GL_SHADER_STORAGE_BLOCK);
    for (GLuint i = 0, count = count_of(program, GL_UNIFORM); i < count; i++) {
        const GLint type = fact_of(program, GL_UNIFORM, i, GL_TYPE);
        resources += type >= GL_IMAGE_1D && type <= GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY;
    }
    if (resources > BLOCKS && !current()->is_lenient)
        complain("not every device lets a program have %u storage blocks and images", resources);
}

/* GL lets a pass use a buffer that is persistently mapped, but the layer could not hide its writes. */
static bool is_mapped_against_passes(GLuint buffer) {
    GLint64 is_mapped = GL_FALSE;
    GLint64 access = 0;
    glGetNamedBufferParameteri64v(buffer, GL_BUFFER_MAPPED, &is_mapped);
    glGetNamedBufferParameteri64v(buffer, GL_BUFFER_ACCESS_FLAGS, &access);
    return is_mapped && (!(access & GL_MAP_PERSISTENT_BIT) || is_mapped_as_copy(buffer));
}

static void check_block(GLuint program, GLuint block) {
    const GLuint binding = (GLuint)fact_of(program, GL_SHADER_STORAGE_BLOCK, block, GL_BUFFER_BINDING);
    GLint buffer = 0;
    GLint64 bytes = 0;
    REAL(glGetIntegeri_v)(GL_SHADER_STORAGE_BUFFER_BINDING, binding, &buffer);
    REAL(glGetInteger64i_v)(GL_SHADER_STORAGE_BUFFER_SIZE, binding, &bytes);
    if (buffer != 0 && bytes == 0)
        glGetNamedBufferParameteri64v((GLuint)buffer, GL_BUFFER_SIZE, &bytes);
    const bool mapped = buffer != 0 && is_mapped_against_passes((GLuint)buffer);
    if (mapped || bytes < fact_of(program, GL_SHADER_STORAGE_BLOCK, block, GL_BUFFER_DATA_SIZE) ||
        (bytes > BLOCK_BYTES && !current()->is_lenient))
        complain("a pass runs with %lld bytes%s at binding %u", (long long)bytes, mapped ? " mapped" : "",
                 binding);
}

bool check_groups(const GLuint groups[3]) {
    if (groups[0] <= GROUPS && groups[1] <= GROUPS && groups[2] <= GROUPS)
        return true;
    complain("not every device can dispatch %u x %u x %u groups", groups[0], groups[1], groups[2]);
    return false;
}

void check_bindings(void) {
    const GLuint program = current_program();
    for (GLuint block = 0, count = count_of(program, GL_SHADER_STORAGE_BLOCK); block < count; block++)
        check_block(program, block);
}

/* Mesa ignores a value for a location that the shader declares and does not use. Others may call it an error.
 */
static void check_uniform(GLint location) {
    const GLuint program = current_program();
    for (GLuint i = 0, count = count_of(program, GL_UNIFORM); i < count; i++) {
        const GLint first = fact_of(program, GL_UNIFORM, i, GL_LOCATION);
        if (first >= 0 && location >= first &&
            location < first + fact_of(program, GL_UNIFORM, i, GL_ARRAY_SIZE))
            return;
    }
    complain("the program does not use uniform %d", location);
}

void glUniform1ui(GLint location, GLuint v0) {
    check_uniform(location);
    REAL(glUniform1ui)(location, v0);
}

/* GL ignores the values past the last element that the shader uses, so only the first must be in use. */
void glUniform1uiv(GLint location, GLsizei count, const GLuint *value) {
    check_uniform(location);
    REAL(glUniform1uiv)(location, count, value);
}

void glUniform1i(GLint location, GLint v0) {
    check_uniform(location);
    REAL(glUniform1i)(location, v0);
}

void glUniform1f(GLint location, GLfloat v0) {
    check_uniform(location);
    REAL(glUniform1f)(location, v0);
}
