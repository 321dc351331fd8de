/* A driver that miscompiles shaders. */
#include "layer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void write_replacing(FILE *out, const char *text, size_t length, const char *from, const char *to) {
    const char *end = text + length;
    for (const char *found; (found = memmem(text, (size_t)(end - text), from, strlen(from)));) {
        fprintf(out, "%.*s%s", (int)(found - text), text, to);
        text = found + strlen(from);
    }
    fprintf(out, "%.*s", (int)(end - text), text);
}

void glShaderSource(GLuint shader, GLsizei count, const GLchar *const *string, const GLint *length) {
    if (!faults.miscompiles[0]) {
        REAL(glShaderSource)(shader, count, string, length);
        return;
    }
    char *source = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&source, &bytes);
    if (!out)
        abort();
    for (GLsizei i = 0; i < count; i++)
        write_replacing(out, string[i], length && length[i] >= 0 ? (size_t)length[i] : strlen(string[i]),
                        faults.miscompiles[0], faults.miscompiles[1]);
    fclose(out);
    REAL(glShaderSource)(shader, 1, (const GLchar *[]){source}, NULL);
    free(source);
}
