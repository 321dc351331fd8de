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
    windows.most = at_most(windows.most, gl_limit(GL_MAX_COMBINED_SHADER_STORAGE_BLOCKS));
    windows.most = at_most(windows.most, gl_limit(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS));
    windows.most =
        at_most(windows.most, gl_limit(GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES) - IMAGES_BESIDE_WINDOWS);
    return windows;
}

void release_nodes(node_windows *windows) {
    glDeleteBuffers((GLsizei)windows->count, windows->buffers);
    windows->count = 0;
    windows->node_count = 0;
}

bool upload_nodes(node_windows *windows, const vxl_octree_info *octree, bool may_change) {
    release_nodes(windows);
    const uint64_t each = (uint64_t)1 << windows->bits;
    if (octree->node_count > each * windows->most)
        return false;
    windows->count = (uint32_t)((octree->node_count + each - 1) / each);
    windows->node_count = octree->node_count;
    glCreateBuffers((GLsizei)windows->count, windows->buffers);
    for (uint32_t i = 0; i < windows->count; i++) {
        const uint64_t left = octree->node_count - i * each;
        glNamedBufferStorage(windows->buffers[i],
                             (GLsizeiptr)((left < each ? left : each) * sizeof(uint32_t)),
                             octree->nodes + i * each, may_change ? GL_DYNAMIC_STORAGE_BIT : 0);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i, windows->buffers[i]);
    }
    if (take_gl_error() == GL_NO_ERROR)
        return true;
    release_nodes(windows);
    return false;
}

void update_nodes(const node_windows *windows, const stream_state *tiles) {
    const uint64_t each = (uint64_t)1 << windows->bits;
    for (uint64_t first = 0; first < windows->node_count;) {
        uint64_t end = first;
        for (; end < windows->node_count && tiles->is_page_stale[end / PAGE_NODES] &&
               end / each == first / each;
             end += PAGE_NODES)
            tiles->is_page_stale[end / PAGE_NODES] = false;
        if (end > first)
            glNamedBufferSubData(windows->buffers[first / each], (GLintptr)(first % each * sizeof(uint32_t)),
                                 (GLsizeiptr)((end - first) * sizeof(uint32_t)), tiles->tree.nodes + first);
        first = end > first ? end : first + PAGE_NODES;
    }
}

GLuint node_program(const node_windows *windows, uint32_t levels, const unsigned char *source) {
    char *preamble = NULL;
    if (asprintf(&preamble, "#define WINDOW_COUNT %u\n#define WINDOW_BITS %uu\n#define VXL_MAX_LEVELS %u\n%s",
                 windows->count, windows->bits, levels, vxl_gl_traversal_source()) < 0)
        return FAILED("out of memory");
    const GLuint program = compute_program(preamble, source);
    free(preamble);
    return program;
}
