/* The node array on the GPU, in windows that each fit one storage buffer binding. */
#pragma once

#include "draw/program.h"

#include <voxelizer/octree.h>

enum { MAX_WINDOWS = 32 };

typedef struct node_windows {
    uint32_t bits; /* a window holds 2^bits nodes */
    uint32_t most; /* tests lower these two */
    uint32_t count;
    GLuint buffers[MAX_WINDOWS];
} node_windows;

/* None yet, with this device's limits. */
node_windows no_node_windows(void);
/* Replaces and binds them. Returns false, in silence, if the device cannot hold so many nodes. */
bool upload_nodes(node_windows *windows, const vxl_octree_info *octree);
void release_nodes(node_windows *windows);

/* A compute program that includes shaders/voxels.glsl, for this many windows. */
GLuint node_program(const node_windows *windows, const unsigned char *source);
