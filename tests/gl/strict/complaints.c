/* What becomes of a complaint, and the driver's own. */
#include "layer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_COMPLAINT = 86 };

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(faults.complaint, sizeof faults.complaint, format, arguments);
    va_end(arguments);
    if (atomic_exchange(&faults.expects_complaint, false))
        return;
    fprintf(stderr, "strict GL: %s\n", faults.complaint);
    const char *path = getenv("STRICT_GL_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%s: %s\n", program_invocation_short_name, faults.complaint);
        fclose(log);
    }
    _exit(EXIT_COMPLAINT);
}

static void on_message(GLenum source, GLenum type, __attribute__((unused)) GLuint id, GLenum severity,
                       __attribute__((unused)) GLsizei length, const GLchar *text,
                       __attribute__((unused)) const void *user) {
    const bool is_compiler_warning = source == GL_DEBUG_SOURCE_SHADER_COMPILER &&
                                     type == GL_DEBUG_TYPE_OTHER &&
                                     severity != GL_DEBUG_SEVERITY_NOTIFICATION;
    /* Such as where a driver has put a buffer. */
    const bool is_remark = type == GL_DEBUG_TYPE_OTHER || type == GL_DEBUG_TYPE_PERFORMANCE;
    /* Calls on what could not be made fail too, until the program has had the chance to know. */
    if ((is_compiler_warning || !is_remark) && !current()->owes_out_of_memory)
        complain("%s", text);
}

void listen_to_driver(void) {
    GLint flags = 0;
    REAL(glGetIntegerv)(GL_CONTEXT_FLAGS, &flags);
    if (!(flags & GL_CONTEXT_FLAG_DEBUG_BIT))
        complain("this is not a debug context");
    REAL(glEnable)(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    REAL(glDebugMessageControl)(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, NULL, GL_TRUE);
    REAL(glDebugMessageCallback)(on_message, NULL);
    if (getenv("STRICT_GL_BLUNDER"))
        REAL(glEnable)(GL_TRIANGLES);
}

void glDebugMessageCallback(__attribute__((unused)) GLDEBUGPROC callback,
                            __attribute__((unused)) const void *userParam) {
    complain("a debug callback would replace the layer's");
}
