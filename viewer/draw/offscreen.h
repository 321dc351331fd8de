/* An OpenGL 4.5 context that needs no display. */
#pragma once

#include <stdbool.h>

/* Makes it current, on hardware if there is any, and loads GL's functions. Says why if it cannot. */
bool open_offscreen(void);
void close_offscreen(void);
