/* A chunk: a cube small enough for one thread to voxelize in its cache, without atomics. */
#pragma once

#include "base/task_queue.h"
#include "voxelize/backend.h"
#include "voxelize/cpu/bins.h"
#include "voxelize/triangles.h"

#include <stdlib.h>

enum { VXL_MAX_CHUNK_LEVELS = 7, VXL_MAX_CHUNK_BRICKS = 32 }; /* along a side */
enum { VXL_BRICK_CELLS = 64, VXL_MOST_LANES = 16 };

/* Empty bricks are passed over this many at a time. */
enum { VXL_OCCUPIED_GROUP = 1024 };

/* A cell within its chunk is x | y << 8 | z << 16. */
enum { VXL_PLACE_BITS = 8, VXL_PLACE_MASK = 0xFF };

/* One triangle's cells within one brick. */
typedef struct vxl_item {
    uint64_t mask;
    uint64_t address; /* the brick's Morton number within the chunk | its first cell's place << 32 */
} vxl_item;

/* Of a cell that several triangles fill, as in shade.glsl. */
typedef struct vxl_sums {
    uint64_t colour[3], weight, clear;
} vxl_sums;

typedef struct vxl_cpu_tables {
    /* For the projection along each axis: the cells of a brick that 4x2 of its squares stand for. */
    uint64_t columns[3][256];
    uint8_t sign_bytes[3][VXL_BRICK_CELLS];      /* by axis and cell: its square's top byte, of 16 words */
    uint8_t cells[VXL_BRICK_CELLS][4];           /* by mask bit: x, y and z */
    uint8_t counting[VXL_BRICK_CELLS];           /* 0, 1, 2 and so on */
    uint32_t places[VXL_BRICK_CELLS];            /* the same as a place */
    uint64_t addresses[3][VXL_MAX_CHUNK_BRICKS]; /* by axis and brick: its share of an item's address */
    uint64_t packings[256];                      /* the numbers of a byte's set bits, in a byte each */
    uint8_t srgb[VXL_LINEAR_ONE + 1];
} vxl_cpu_tables;

/* What all of a region's chunks have in common. */
typedef struct vxl_chunking {
    const struct vxl_kernels *kernels;
    const vxl_cpu_tables *tables;
    const vxl_placement *placement;
    uint32_t levels; /* of the largest */
    size_t batch_triangles, batch_items;
} vxl_chunking;

/* One thread's working memory. The masks are all zeros between chunks. */
typedef struct vxl_scratch {
    uint64_t *filled, *shared; /* by brick */
    uint64_t *occupied;        /* a bit for each brick, in whole groups */
    uint16_t *numbers;         /* of those that are */
    uint32_t *uniform_colours; /* if all of a filled brick's triangles have one flat colour; else 0 */
    struct vxl_brick_ranks {
        uint32_t filled, shared; /* cells in the bricks before */
    } * ranks;
    vxl_triangle_arrays triangles;
    uint32_t *item_ends; /* by triangle */
    vxl_item *items;
    VXL_LIST(vxl_sums) sums;
} vxl_scratch;

typedef struct vxl_chunk_task {
    const vxl_chunking *chunking;
    const vxl_bin *bins; /* each has some of its triangles */
    size_t bin_count;
    vxl_cube cube;
    vxl_detail detail;
    const vxl_pool_thread *thread;
    vxl_scratch *scratch;
    vxl_surface_chunk *out;
} vxl_chunk_task;

/* kernels/voxelize_chunk.c, once for each instruction set. They leave no message. */
typedef struct vxl_kernels {
    vxl_snap_fn snap;
    vxl_status (*voxelize_chunk)(const vxl_chunk_task *task);
} vxl_kernels;

extern const vxl_kernels vxl_kernels_baseline, vxl_kernels_avx2, vxl_kernels_avx512;

static inline size_t vxl_bricks_in(uint32_t levels) {
    return levels > VXL_BRICK_LEVELS ? (size_t)1 << 3 * (levels - VXL_BRICK_LEVELS) : 1;
}

/* A plane enters at most three bricks of each column along the axis that it faces most. Empty items are
 * written too, and then overwritten. */
static inline size_t vxl_most_items_of_triangle(uint32_t levels) {
    return (levels > VXL_BRICK_LEVELS ? (size_t)3 << 2 * (levels - VXL_BRICK_LEVELS) : 1) + 1;
}
