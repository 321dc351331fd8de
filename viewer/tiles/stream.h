/* A tileset that is being shown. Tiles load in the background, and those in use are joined into one octree,
 * so the renderer draws it as it does any other. Positions are in the cells of the finest level that it can
 * show. */
#pragma once

#include "camera.h"
#include "leaves.h"

#include <stddef.h>
#include <voxelizer/octree.h>

enum { PAGE_NODES = 1024, MOST_STREAMED_LEVELS = 24 };

typedef struct stream stream;

typedef struct stream_state {
    /* Its `levels` are those of the nodes, and its `voxels` those on show. Its `channels` include the id once
     * a tile with ids has loaded. */
    vxl_octree_info tree;
    leaf_format format; /* of the tree's leaves */
    int32_t base[3];    /* the volume's first cell, in the tree's cells */
    size_t tiles;       /* how many are shown */
    bool is_loading, lacks_memory, has_failed;
    int coarseness;         /* each step doubles the error that is allowed */
    uint8_t *is_page_stale; /* marks each page that has changed; the renderer clears it on upload */
} stream_state;

/* Returns NULL, with a message, if the tileset cannot be shown. `most_bytes` caps the nodes. */
stream *stream_open(vxl_context *context, const char *path, uint64_t most_bytes);
void stream_close(stream *tiles);
stream_state *stream_state_of(stream *tiles);
/* Lowers the cap on the nodes, unless more than that is already in use. */
void stream_limit(stream *tiles, uint64_t most_bytes);

/* Stores the tiles that have loaded, and requests those that this view lacks. For another channel than
 * before, all tiles are loaded again. Returns whether the tree has changed. */
bool stream_update(stream *tiles, const frustum *eye, int height, uint32_t channel);
/* Waits until the requested tiles have loaded, or as many as may wait for the next update. */
void stream_wait(stream *tiles);

/* As vxl_octree_raycast(), through what is on show. The hit's colour is a leaf in the tree's format. */
bool stream_raycast(const stream *tiles, const double origin[3], const double direction[3], vxl_hit *hit);
/* The values of a voxel that stream_raycast() has found. The name lasts until the next call. */
voxel_values stream_values_at(stream *tiles, const vxl_hit *hit);
