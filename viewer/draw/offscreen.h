/* An OpenGL 4.5 context that needs no display. */
#pragma once

#include <stdbool.h>

/* Creates the context, on hardware if there is any, makes it current and loads GL's functions. Reports a
 * failure. */
bool open_offscreen(void);
void close_offscreen(void);
