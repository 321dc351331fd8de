/* An OpenGL 4.5 debug context without a window. An engine has its own. */
#pragma once

#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/glcorearb.h>
#include <stdbool.h>

/* Makes it current. */
bool open_headless_gl(void);
void close_headless_gl(void);
