/* Rectangles and text over the picture, in pixels from the top left. Colours are 0xRRGGBBAA. */
#pragma once

#include "draw/program.h"

#include <stddef.h>
#include <stdint.h>

enum { CANVAS_BATCH = 1024 };

typedef struct rectangle {
    float edges[4];
    uint8_t colour[4];
} rectangle;

typedef struct canvas {
    GLuint program, vertex_array, buffer;
    rectangle waiting[CANVAS_BATCH];
    size_t count;
} canvas;

bool canvas_open(canvas *sheet);
void canvas_close(canvas *sheet);

void canvas_begin(canvas *sheet, int width, int height);
void canvas_fill(canvas *sheet, int x, int y, int width, int height, uint32_t colour);
/* The font has only printable ASCII. `scale` is the pixels in one of its dots. */
void canvas_write(canvas *sheet, int x, int y, int scale, uint32_t colour, const char *text);
void canvas_end(canvas *sheet);
