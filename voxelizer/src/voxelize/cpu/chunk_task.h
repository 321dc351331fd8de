/* The work that one thread takes: a chunk, small enough to voxelize in its cache and without atomics. */
#pragma once

#include "base/task_queue.h"
#include "voxelize/backend.h"
#include "voxelize/cpu/binning.h"
#include "voxelize/cpu/distances.h"
#include "voxelize/cpu/plan.h"

typedef struct vxl_cpu_tables {
    /* By axis, and by a mask of 4x2 squares of a brick's projection: the cells behind those squares. */
    uint64_t columns[3][256];
    uint8_t sign_bytes[3][VXL_BRICK_CELLS]; /* by axis and cell: where its square's sign is, in 16 words */
    uint8_t cells[VXL_BRICK_CELLS][4];      /* by mask bit: x, y and z */
    uint8_t counting[VXL_BRICK_CELLS];      /* 0, 1, 2 and so on */
    uint32_t places[VXL_BRICK_CELLS];       /* by mask bit: the cell's place */
    uint64_t addresses[3][VXL_MAX_CHUNK_BRICKS]; /* by axis and brick: its share of an item's address */
    uint64_t packings[256];                      /* by byte: the indices of its set bits, a byte each */
    uint8_t srgb[VXL_LINEAR_ONE + 1];
} vxl_cpu_tables;

typedef struct vxl_chunk_task {
    const vxl_cpu_plan *plan;
    const vxl_bin *bins; /* together they hold the chunk's triangles */
    size_t bin_count;
    vxl_cube cube;
    vxl_detail detail;
    const vxl_pool_thread *thread;
    vxl_scratch *scratch;
    vxl_surface_chunk *out;
} vxl_chunk_task;

/* These are compiled for each instruction set. They run on any thread, so a failure sets no message. */
typedef struct vxl_kernels {
    vxl_snap_fn snap;
    vxl_status (*voxelize_chunk)(const vxl_chunk_task *task);
    vxl_status (*find_distances)(const vxl_distance_task *task);
} vxl_kernels;

extern const vxl_kernels vxl_kernels_baseline, vxl_kernels_avx2, vxl_kernels_avx512;
