/* Compiling shaders, and asking GL whether all went well. */
#pragma once

#include <glad/gl.h>
#include <stdbool.h>
#include <stddef.h>

/* On failure, both report the cause and return 0. `preamble` goes between the version line and the source. */
GLuint compute_program(const char *preamble, const unsigned char *source);
GLuint raster_program(const unsigned char *vertex, const unsigned char *fragment);
/* Reports an error and returns false if the driver accepts every call and runs nothing, which would look like
 * an empty picture. */
bool runs_shaders(void);

/* Clears GL's errors, which come in any order, and returns the one that most likely caused the rest. */
GLenum take_gl_error(void);
/* Reports GL's error and returns false if there was one. `action` is such as "draw the picture". */
bool gl_succeeded(const char *action);

GLint gl_limit(GLenum name);
