/* Judging what an OpenGL driver says. The library and the viewer each have a glad of their own. */
#pragma once

#include "platform/text.h"

#include <glad/gl.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Mesa draws in software for a display adapter with no 3D of its own too, which EGL lists as hardware. */
static inline bool vxl_is_software_renderer(const char *renderer) {
    return vxl_strcasestr(renderer, "llvmpipe") || vxl_strcasestr(renderer, "softpipe");
}

/* Clears GL's pending errors, which come in any order, and returns the one that most likely caused the rest.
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

static inline bool vxl_has_gl_extension(PFNGLGETINTEGERVPROC get_integer, PFNGLGETSTRINGIPROC get_string,
                                        const char *name) {
    GLint count = 0;
    get_integer(GL_NUM_EXTENSIONS, &count);
    for (GLint i = 0; i < count; i++) {
        const char *found = (const char *)get_string(GL_EXTENSIONS, (GLuint)i);
        if (found && strcmp(found, name) == 0)
            return true;
    }
    return false;
}

static inline size_t vxl_bytes_in_kibibytes(GLint kibibytes) {
    if (kibibytes <= 0)
        return 0;
    return (size_t)kibibytes > SIZE_MAX / 1024 ? SIZE_MAX : (size_t)kibibytes * 1024;
}

/* Returns the bytes of video memory that are free now, or 0 if the driver does not say. */
static inline size_t vxl_free_video_memory(PFNGLGETINTEGERVPROC get_integer, PFNGLGETSTRINGIPROC get_string) {
    enum { CURRENT_AVAILABLE_VIDMEM_NVX = 0x9049, VBO_FREE_MEMORY_ATI = 0x87FB };
    GLint kibibytes[4] = {0}; /* ATI's query gives four numbers, of which the first is the total */
    if (vxl_has_gl_extension(get_integer, get_string, "GL_NVX_gpu_memory_info"))
        get_integer(CURRENT_AVAILABLE_VIDMEM_NVX, kibibytes);
    else if (vxl_has_gl_extension(get_integer, get_string, "GL_ATI_meminfo"))
        get_integer(VBO_FREE_MEMORY_ATI, kibibytes);
    return vxl_bytes_in_kibibytes(kibibytes[0]);
}

/* Returns the bytes of the device's own video memory, or if the driver does not say, those that are free. */
static inline size_t vxl_dedicated_video_memory(PFNGLGETINTEGERVPROC get_integer,
                                                PFNGLGETSTRINGIPROC get_string) {
    enum { DEDICATED_VIDMEM_NVX = 0x9047 };
    if (!vxl_has_gl_extension(get_integer, get_string, "GL_NVX_gpu_memory_info"))
        return vxl_free_video_memory(get_integer, get_string);
    GLint kibibytes = 0;
    get_integer(DEDICATED_VIDMEM_NVX, &kibibytes);
    return vxl_bytes_in_kibibytes(kibibytes);
}
