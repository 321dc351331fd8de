/* The chunks of a store that lie under one chunk of a result and around it, opened so that any cell can be
 * looked up. Places count from the window's origin, which need not be a chunk's corner in the store. Each
 * thread has its own windows, and they set no message. */
#pragma once

#include "volume/editing/survey.h"

enum { VXL_MOST_REACH = VXL_CHUNK_SIDE / 2 };

/* The numbers of a block's first child that is a parent, and of its first that is a leaf. */
typedef struct vxl_block_links {
    uint32_t block, leaf;
} vxl_block_links;

typedef struct vxl_open_chunk {
    vxl_chunk chunk; /* it has no voxel if the store has no chunk there */
    vxl_bytes buffer;
    VXL_LIST(vxl_block_links) links;
    bool has_values_by_leaf; /* otherwise the last level has no links */
} vxl_open_chunk;

/* Where a walk down a chunk stands. */
typedef struct vxl_window_node {
    uint32_t key;        /* of a brick that is remembered: its place, plus 1 */
    uint32_t number;     /* of its block or its leaf */
    vxl_filling filling; /* VXL_UNIFORM for a leaf, and VXL_MIXED for a block */
} vxl_window_node;

/* Zeroed, it is ready to be opened, as often as needed. */
typedef struct vxl_window {
    const vxl_store *store;
    int32_t start[3]; /* the corner of the first chunk */
    vxl_open_chunk chunks[3 * 3 * 3];
    vxl_window_node bricks[VXL_BLOCK_NODES]; /* the last cubes of 4 cells a side that were looked into */
    bool is_empty;
    bool is_uniform; /* it is not empty, and all the voxels of its chunks have these values */
    vxl_voxel_values values;
} vxl_window;

/* Opens the 64 cells a side from the cube's corner plus `offset`, and `reach` more on every side. */
vxl_status vxl_window_open(vxl_window *window, const vxl_store *store, const vxl_cube *cube,
                           const int32_t offset[3], int32_t reach);
void vxl_window_free(vxl_window *window);

/* Rows of up to 64 cells, whose bit 0 and first row are at the box's low corner. */
typedef struct vxl_row_target {
    vxl_cell_box box;
    uint64_t *rows;
    size_t y_step, z_step;  /* in words */
    bool wants_only_inside; /* only voxels with a negative distance */
} vxl_row_target;

/* Sets the bits of the voxels. Bits beyond the reach may be set or not. */
void vxl_window_draw(const vxl_window *window, const vxl_row_target *target);

/* Says what the cube of these levels holds, which may start at any cell. A single cell is never VXL_MIXED,
 * and nothing is VXL_FULL. */
vxl_filling vxl_window_look(vxl_window *window, const int32_t corner[3], uint32_t levels,
                            vxl_voxel_values *values);

/* The values of a voxel near that cell of the store. The window must have been opened on a chunk that has a
 * voxel, with no offset and no reach. */
void vxl_window_look_near(const vxl_window *window, const uint32_t cell[3], vxl_voxel_values *values);
