#include "draw/nodes.h"

#include "notice.h"
#include "platform/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <voxelizer/gl.h>

enum { MOST_BUFFER_BITS = 28, IMAGES_BESIDE_NODE_BUFFERS = 3 };

static uint32_t at_most(uint32_t count, GLint limit) {
    return limit > 0 && (uint32_t)limit < count ? (uint32_t)limit : count;
}

node_buffers empty_node_buffers(void) {
    GLint64 binding_bytes = 0;
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &binding_bytes);
    node_buffers buffers = {.bits = MOST_BUFFER_BITS, .most = MAX_NODE_BUFFERS};
    while (buffers.bits > 3 && (GLint64)sizeof(uint32_t) << buffers.bits > binding_bytes)
        buffers.bits--;
    buffers.most = at_most(buffers.most, gl_limit(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS));
    buffers.most = at_most(buffers.most, gl_limit(GL_MAX_COMBINED_SHADER_STORAGE_BLOCKS));
    buffers.most = at_most(buffers.most, gl_limit(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS));
    buffers.most =
        at_most(buffers.most, gl_limit(GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES) - IMAGES_BESIDE_NODE_BUFFERS);
    return buffers;
}

void release_nodes(node_buffers *buffers) {
    glDeleteBuffers((GLsizei)buffers->count, buffers->names);
    buffers->count = 0;
    buffers->node_count = 0;
}

bool upload_nodes(node_buffers *buffers, const vxl_octree_info *octree, bool may_change) {
    release_nodes(buffers);
    const uint64_t each = (uint64_t)1 << buffers->bits;
    if (octree->node_count > each * buffers->most)
        return false;
    buffers->count = (uint32_t)((octree->node_count + each - 1) / each);
    buffers->node_count = octree->node_count;
    glCreateBuffers((GLsizei)buffers->count, buffers->names);
    for (uint32_t i = 0; i < buffers->count; i++) {
        const uint64_t left = octree->node_count - i * each;
        glNamedBufferStorage(buffers->names[i], (GLsizeiptr)((left < each ? left : each) * sizeof(uint32_t)),
                             octree->nodes + i * each, may_change ? GL_DYNAMIC_STORAGE_BIT : 0);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i, buffers->names[i]);
    }
    if (take_gl_error() == GL_NO_ERROR)
        return true;
    release_nodes(buffers);
    return false;
}

void update_nodes(const node_buffers *buffers, const stream_state *tiles) {
    const uint64_t each = (uint64_t)1 << buffers->bits;
    for (uint64_t first = 0; first < buffers->node_count;) {
        uint64_t end = first;
        for (; end < buffers->node_count && tiles->is_page_stale[end / PAGE_NODES] &&
               end / each == first / each;
             end += PAGE_NODES)
            tiles->is_page_stale[end / PAGE_NODES] = false;
        if (end > first)
            glNamedBufferSubData(buffers->names[first / each], (GLintptr)(first % each * sizeof(uint32_t)),
                                 (GLsizeiptr)((end - first) * sizeof(uint32_t)), tiles->tree.nodes + first);
        first = end > first ? end : first + PAGE_NODES;
    }
}

GLuint node_program(const node_buffers *buffers, uint32_t levels, uint32_t record_words,
                    const unsigned char *source) {
    char *preamble =
        vxl_new_text("#define NODE_BUFFER_COUNT %u\n#define NODE_BUFFER_BITS %uu\n#define VXL_MAX_LEVELS %u\n"
                     "#define RECORD_WORDS %u\n%s",
                     buffers->count, buffers->bits, levels, record_words, vxl_gl_traversal_source());
    if (!preamble)
        return FAILED("out of memory");
    const GLuint program = compute_program(preamble, source);
    free(preamble);
    return program;
}
