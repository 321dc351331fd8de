#include "draw/program.h"

#include "notice.h"

#include <gl_driver.h>

enum { LOG_BYTES = 2048 };

static bool attach(GLuint program, GLenum stage, const char *preamble, const unsigned char *source) {
    const GLchar *parts[] = {"#version 450 core\n", preamble, (const GLchar *)source};
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 3, parts, NULL);
    glCompileShader(shader);
    GLint compiled = 0;
    char log[LOG_BYTES] = "";
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return gl_succeeded("compile a shader") &&
           (compiled || FAILED("the driver cannot compile a shader: %s", log));
}

static GLuint linked(GLuint program, bool compiled) {
    GLint done = 0;
    if (compiled) {
        char log[LOG_BYTES] = "";
        glLinkProgram(program);
        glGetProgramiv(program, GL_LINK_STATUS, &done);
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        done = gl_succeeded("link a shader") && (done || FAILED("the driver cannot link a shader: %s", log));
    }
    if (!done)
        glDeleteProgram(program);
    return done ? program : 0;
}

GLuint compute_program(const char *preamble, const unsigned char *source) {
    const GLuint program = glCreateProgram();
    return linked(program, attach(program, GL_COMPUTE_SHADER, preamble, source));
}

GLuint raster_program(const unsigned char *vertex, const unsigned char *fragment) {
    const GLuint program = glCreateProgram();
    return linked(program, attach(program, GL_VERTEX_SHADER, "", vertex) &&
                               attach(program, GL_FRAGMENT_SHADER, "", fragment));
}

bool runs_shaders(void) {
    static const unsigned char source[] = "layout(local_size_x = 1) in;\n"
                                          "layout(std430, binding = 0) buffer Word { uint word; };\n"
                                          "void main() { word = 3u * word + 1u; }\n";
    const GLuint program = compute_program("", source);
    if (!program)
        return false;
    GLuint words[4] = {411}; /* a driver may round a block up to this */
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, sizeof words, words, 0);
    bool has_tried = gl_succeeded("try a shader");
    if (has_tried) {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
        glUseProgram(program);
        glDispatchCompute(1, 1, 1);
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
        glGetNamedBufferSubData(buffer, 0, sizeof words, words);
        glUseProgram(0);
        has_tried = gl_succeeded("try a shader");
    }
    glDeleteBuffers(1, &buffer);
    glDeleteProgram(program);
    return has_tried &&
           (words[0] == 1234 || FAILED("the OpenGL driver of %s accepts shaders but does not run them; "
                                       "check the driver's installation",
                                       (const char *)glGetString(GL_RENDERER)));
}

GLenum take_gl_error(void) {
    return vxl_take_gl_errors(glGetError);
}

bool gl_succeeded(const char *action) {
    const GLenum error = take_gl_error();
    if (error == GL_CONTEXT_LOST || glGetGraphicsResetStatus() != GL_NO_ERROR)
        return FAILED("cannot %s: the device was reset", action);
    if (error == GL_OUT_OF_MEMORY)
        return FAILED("cannot %s: the device is out of memory", action);
    return error == GL_NO_ERROR || FAILED("cannot %s: OpenGL error 0x%04X", action, error);
}

GLint gl_limit(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}
