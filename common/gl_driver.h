/* Judging what an OpenGL driver says. The library and the viewer each have a glad of their own. */
#pragma once

#include "platform/text.h"

#include <glad/gl.h>
#include <stdbool.h>
#include <string.h>

/* Mesa draws in software for a display adapter with no 3D of its own too, which EGL lists as hardware. */
static inline bool vxl_is_software_renderer(const char *renderer) {
    return vxl_strcasestr(renderer, "llvmpipe") || vxl_strcasestr(renderer, "softpipe");
}

/* GL may hold several errors, and gives them in any order. This clears them, and returns the likeliest cause.
 */
static inline GLenum vxl_take_gl_errors(PFNGLGETERRORPROC get_error) {
    enum { MOST_PENDING = 16 }; /* a lost context may report errors for ever */
    GLenum cause = GL_NO_ERROR;
    for (int i = 0; i < MOST_PENDING; i++) {
        const GLenum error = get_error();
        if (error == GL_NO_ERROR || error == GL_CONTEXT_LOST)
            return error == GL_NO_ERROR ? cause : error;
        if (cause == GL_NO_ERROR || error == GL_OUT_OF_MEMORY)
            cause = error;
    }
    return cause;
}
