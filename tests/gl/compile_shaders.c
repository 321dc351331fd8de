/* Compiles compute shaders on the first OpenGL device, and prints what the driver's compiler says of each
 * one. Every line is a shader's file name, a tab and a message. scripts/test-shaders reads them. */
#include <headless_gl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *current_name = "";

static void print_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                          const GLchar *message, const void *user) {
    (void)source, (void)type, (void)id, (void)severity, (void)length, (void)user;
    printf("%s\t%.*s\n", current_name, (int)strcspn(message, "\n"), message);
}

/* Returns the file's text, which the caller frees, or NULL. */
static char *read_text(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *text = size >= 0 && fseek(file, 0, SEEK_SET) == 0 ? calloc((size_t)size + 1, 1) : NULL;
    if (text && fread(text, 1, (size_t)size, file) != (size_t)size) {
        free(text);
        text = NULL;
    }
    fclose(file);
    return text;
}

static bool compile(const char *path) {
    char *text = read_text(path);
    if (!text) {
        fprintf(stderr, "cannot read %s\n", path);
        return false;
    }
    const char *slash = strrchr(path, '/');
    current_name = slash ? slash + 1 : path;
    const GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &(const GLchar *){text});
    free(text);
    GLint is_linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (!is_linked) {
        char log[4096] = "";
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        fprintf(stderr, "%s does not compile:\n%s\n", path, log);
    }
    glDeleteProgram(program);
    return is_linked;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fprintf(stderr, "usage: compile_shaders PART_OF_DEVICE_NAME SHADER...\n");
        return 2;
    }
    if (!open_headless_gl()) {
        fprintf(stderr, "found no device with OpenGL 4.5\n");
        return 1;
    }
    const char *device = (const char *)glGetString(GL_RENDERER);
    if (!strstr(device, argv[1])) {
        fprintf(stderr, "the device is %s, not %s\n", device, argv[1]);
        close_headless_gl();
        return 1;
    }
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, NULL, GL_TRUE);
    glDebugMessageCallback(print_message, NULL);
    bool all_compile = true;
    for (int i = 2; i < argc; i++)
        all_compile &= compile(argv[i]);
    close_headless_gl();
    return all_compile ? 0 : 1;
}
