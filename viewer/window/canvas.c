#include "window/canvas.h"

#include <shader_sources.h>
#include <viewer_stb.h>

bool canvas_open(canvas *sheet) {
    glCreateBuffers(1, &sheet->buffer);
    glNamedBufferStorage(sheet->buffer, sizeof sheet->waiting, NULL, GL_DYNAMIC_STORAGE_BIT);
    glCreateVertexArrays(1, &sheet->vertex_array);
    const GLuint array = sheet->vertex_array;
    glVertexArrayVertexBuffer(array, 0, sheet->buffer, 0, sizeof(rectangle));
    glVertexArrayBindingDivisor(array, 0, 1);
    glVertexArrayAttribFormat(array, 0, 4, GL_FLOAT, GL_FALSE, offsetof(rectangle, edges));
    glVertexArrayAttribFormat(array, 1, 4, GL_UNSIGNED_BYTE, GL_TRUE, offsetof(rectangle, colour));
    for (GLuint attribute = 0; attribute < 2; attribute++) {
        glVertexArrayAttribBinding(array, attribute, 0);
        glEnableVertexArrayAttrib(array, attribute);
    }
    sheet->program = gl_succeeded("start drawing") ? raster_program(canvas_vert, canvas_frag) : 0;
    return sheet->program != 0;
}

void canvas_close(canvas *sheet) {
    glDeleteProgram(sheet->program);
    glDeleteVertexArrays(1, &sheet->vertex_array);
    glDeleteBuffers(1, &sheet->buffer);
}

void canvas_begin(canvas *sheet, int width, int height) {
    glViewport(0, 0, width, height);
    glUseProgram(sheet->program);
    glUniform2f(0, (float)width, (float)height);
    glBindVertexArray(sheet->vertex_array);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glEnable(GL_BLEND);
}

static void flush(canvas *sheet) {
    glNamedBufferSubData(sheet->buffer, 0, (GLsizeiptr)(sheet->count * sizeof *sheet->waiting),
                         sheet->waiting);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)sheet->count);
    sheet->count = 0;
}

void canvas_fill(canvas *sheet, int x, int y, int width, int height, uint32_t colour) {
    if (sheet->count == CANVAS_BATCH)
        flush(sheet);
    sheet->waiting[sheet->count++] = (rectangle){
        {(float)x, (float)y, (float)(x + width), (float)(y + height)},
        {(uint8_t)(colour >> 24), (uint8_t)(colour >> 16), (uint8_t)(colour >> 8), (uint8_t)colour}};
}

typedef struct pen {
    canvas *sheet;
    int x, y, scale;
    uint32_t colour;
} pen;

static void fill_stroke(void *user, const float edges[4]) {
    const pen *with = user;
    const int scale = with->scale;
    canvas_fill(with->sheet, with->x + scale * (int)edges[0], with->y + scale * (int)edges[1],
                scale * (int)(edges[2] - edges[0]), scale * (int)(edges[3] - edges[1]), with->colour);
}

void canvas_write(canvas *sheet, int x, int y, int scale, uint32_t colour, const char *text) {
    viewer_text_strokes(text, fill_stroke, &(pen){sheet, x, y, scale, colour});
}

void canvas_end(canvas *sheet) {
    flush(sheet);
    glDisable(GL_BLEND);
}
