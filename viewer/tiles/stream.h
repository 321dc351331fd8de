/* A tileset on show. Tiles load in the background, and those in use are joined into one octree, so the
 * renderer draws it as it does any other. Positions are in the cells of the finest level that it can show. */
#pragma once

#include "camera.h"

#include <stddef.h>
#include <voxelizer/octree.h>

enum { PAGE_NODES = 1024, MOST_STREAMED_LEVELS = 24 };

typedef struct stream stream;

typedef struct stream_state {
    vxl_octree_info tree; /* its `levels` are those of the nodes, and its `voxels` those on show */
    int32_t base[3];      /* the tree's cell at the volume's first */
    size_t tiles;         /* on show */
    bool is_loading, lacks_memory, has_failed;
    int coarseness;         /* each step doubles the error that is allowed */
    uint8_t *is_page_stale; /* by page of nodes; for the renderer to clear */
} stream_state;

/* NULL, with a message, if it cannot be shown. `most_bytes` is for the nodes. */
stream *stream_open(vxl_context *context, const char *path, uint64_t most_bytes);
void stream_close(stream *tiles);
stream_state *stream_state_of(stream *tiles);
/* Before the first update. */
void stream_limit(stream *tiles, uint64_t most_bytes);

/* Takes in what has arrived, and asks for what this view lacks. Returns whether the tree has changed. */
bool stream_update(stream *tiles, const lens *eye, int height);
/* Until something has arrived, if it is loading. */
void stream_wait(stream *tiles);

/* As vxl_octree_raycast(), through what is on show. */
bool stream_raycast(const stream *tiles, const double origin[3], const double direction[3], vxl_hit *hit);
/* The id of the voxel on show at that cell, or 0. Its name lasts until the next call. */
uint32_t stream_id_at(stream *tiles, const uint32_t cell[3], const char **name);
