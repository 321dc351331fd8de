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
