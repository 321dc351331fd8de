/* The search for the triangle that is nearest to each cell of a chunk. */
#pragma once

#include "base/list.h"
#include "base/task_queue.h"

/* A triangle in a frame of its own. The apex is the corner opposite its longest edge, which is the base. The
 * x axis runs along the base, y from the base up to the apex, and z along the normal. */
typedef struct vxl_framed_triangle {
    double apex[3]; /* in cell space */
    float axes[3][3];
    float height; /* of the apex above the base */
    /* The edges from the apex down to the ends of the base, towards -x and towards +x. */
    struct vxl_slanted_edge {
        float width, length;
        float across, down; /* its unit direction, with neither part negative */
    } edges[2];
} vxl_framed_triangle;

/* A triangle, and those of a cube's 4x4x4 children in which it may be the nearest. */
typedef struct vxl_candidate {
    uint64_t children;
    uint32_t triangle;
} vxl_candidate;

/* Arrays go by brick or by cell of a cube of 64 cells a side, in Morton order. */
typedef struct vxl_distance_task {
    const vxl_framed_triangle *triangles;
    /* Every triangle that may be the nearest to a cell. The search sets their `children`. */
    vxl_candidate *candidates;
    size_t candidate_count;
    uint32_t *shortlist; /* room for as many numbers */
    const uint32_t *corner;
    float band;                   /* in cells; it may be infinite */
    float cell_size, band_length; /* in the unit of the results */
    const uint64_t *wanted, *inside;
    const vxl_pool_thread *thread;

    /* By brick, the wanted cells that are within the band. It must start zeroed. The two arrays below are
     * valid only for a brick that has such a cell. */
    uint64_t *near;
    uint32_t *distances; /* the bits of floats: negative inside, and clamped to the band */
    uint32_t *nearest;   /* optional: each cell's triangle */
} vxl_distance_task;
