/* The node array on the GPU, in windows that each fit one storage buffer binding. */
#pragma once

#include "draw/program.h"
#include "tiles/stream.h"

enum { MAX_WINDOWS = 32 };

typedef struct node_windows {
    uint32_t bits; /* a window holds 2^bits nodes */
    uint32_t most; /* tests lower these two */
    uint32_t count;
    uint64_t node_count;
    GLuint buffers[MAX_WINDOWS];
} node_windows;

/* None yet, with this device's limits. */
node_windows no_node_windows(void);
/* Replaces and binds them. Returns false, in silence, if the device cannot hold so many nodes. */
bool upload_nodes(node_windows *windows, const vxl_octree_info *octree, bool may_change);
/* Uploads the stale pages of the same number of nodes, and clears their marks. */
void update_nodes(const node_windows *windows, const stream_state *tiles);
void release_nodes(node_windows *windows);

/* A compute program that includes shaders/voxels.glsl, for this many windows and up to that many levels. */
GLuint node_program(const node_windows *windows, uint32_t levels, const unsigned char *source);
