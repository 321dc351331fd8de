/* Compiling shaders, and asking GL whether all went well. */
#pragma once

#include <glad/gl.h>
#include <stdbool.h>
#include <stddef.h>

/* Both return 0 after saying why. `preamble` goes between the version line and the source. */
GLuint compute_program(const char *preamble, const unsigned char *source);
GLuint raster_program(const unsigned char *vertex, const unsigned char *fragment);
/* Says so if the driver accepts every call and runs nothing, which would look like an empty picture. */
bool runs_shaders(void);

/* Of the errors since the last call, which come in any order, the likeliest cause of the rest. */
GLenum take_gl_error(void);
/* Says so if there was one. `action` is such as "draw the picture". */
bool gl_succeeded(const char *action);

GLint gl_limit(GLenum name);
