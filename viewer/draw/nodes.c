#include "draw/nodes.h"

#include "notice.h"

#include <stdio.h>
#include <stdlib.h>
#include <voxelizer/gl.h>

enum { MOST_WINDOW_BITS = 28, IMAGES_BESIDE_WINDOWS = 3 };

static uint32_t at_most(uint32_t count, GLint limit) {
    return limit > 0 && (uint32_t)limit < count ? (uint32_t)limit : count;
}

node_windows no_node_windows(void) {
    GLint64 binding_bytes = 0;
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &binding_bytes);
    node_windows windows = {.bits = MOST_WINDOW_BITS, .most = MAX_WINDOWS};
    while (windows.bits > 3 && (GLint64)sizeof(uint32_t) << windows.bits > binding_bytes)
        windows.bits--;
    windows.most = at_most(windows.most, gl_limit(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS));
    windows.most = at_most(windows.most, gl_limit(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS));
    windows.most =
        at_most(windows.most, gl_limit(GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES) - IMAGES_BESIDE_WINDOWS);
    return windows;
}

void release_nodes(node_windows *windows) {
    glDeleteBuffers((GLsizei)windows->count, windows->buffers);
    windows->count = 0;
}

bool upload_nodes(node_windows *windows, const vxl_octree_info *octree) {
    release_nodes(windows);
    const uint64_t each = (uint64_t)1 << windows->bits;
    if (octree->node_count > each * windows->most)
        return false;
    windows->count = (uint32_t)((octree->node_count + each - 1) / each);
    glCreateBuffers((GLsizei)windows->count, windows->buffers);
    for (uint32_t i = 0; i < windows->count; i++) {
        const uint64_t left = octree->node_count - i * each;
        glNamedBufferStorage(windows->buffers[i],
                             (GLsizeiptr)((left < each ? left : each) * sizeof(uint32_t)),
                             octree->nodes + i * each, 0);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i, windows->buffers[i]);
    }
    return take_gl_error() == GL_NO_ERROR;
}

GLuint node_program(const node_windows *windows, const unsigned char *source) {
    char *preamble = NULL;
    if (asprintf(&preamble, "#define WINDOW_COUNT %u\n#define WINDOW_BITS %uu\n%s", windows->count,
                 windows->bits, vxl_gl_traversal_source()) < 0)
        return FAILED("out of memory");
    const GLuint program = compute_program(preamble, source);
    free(preamble);
    return program;
}
