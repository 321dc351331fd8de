/* The node array on the GPU, split into buffers that each fit one storage buffer binding. */
#pragma once

#include "draw/program.h"
#include "tiles/stream.h"

enum { MAX_NODE_BUFFERS = 32 };

typedef struct node_buffers {
    uint32_t bits; /* a buffer holds 2^bits nodes */
    uint32_t most; /* how many buffers there may be; tests lower this and `bits` */
    uint32_t count;
    uint64_t node_count;
    GLuint names[MAX_NODE_BUFFERS];
} node_buffers;

/* An empty set of buffers, with this device's limits. */
node_buffers empty_node_buffers(void);
/* Replaces the buffers and binds them. Returns false, without a message, if the device cannot hold so many
 * nodes. */
bool upload_nodes(node_buffers *buffers, const vxl_octree_info *octree, bool may_change);
/* Uploads the stale pages and clears their marks. The number of nodes must not have changed. */
void update_nodes(const node_buffers *buffers, const stream_state *tiles);
void release_nodes(node_buffers *buffers);

/* A compute program that includes shaders/voxels.glsl, for this many buffers, up to that many levels, and
 * records of so many words. */
GLuint node_program(const node_buffers *buffers, uint32_t levels, uint32_t record_words,
                    const unsigned char *source);
