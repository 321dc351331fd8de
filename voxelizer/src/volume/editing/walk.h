/* Goes down a grid's octree from the root. A cube that is all alike is settled whole, on the calling thread.
 * The chunks that remain are worked on by all threads, and everything is taken in Morton order. */
#pragma once

#include "volume/components.h"
#include "volume/editing/row_builder.h"
#include "volume/editing/window.h"

/* One thread's working memory. */
typedef struct vxl_workspace {
    vxl_cube cube; /* the chunk that it works on, which has 64 cells a side even in a smaller grid */
    vxl_window windows[2];
    vxl_bytes buffer; /* for surveys */
    vxl_row_pyramid cells, others;
    vxl_labels labels;
    VXL_LIST(uint64_t) words;
    vxl_builder builder;
} vxl_workspace;

/* What a thread has made of a chunk. Its lists are reused. */
typedef struct vxl_chunk_result {
    vxl_bytes packed;
    vxl_components components;
    VXL_LIST(uint64_t) sizes; /* by component */
} vxl_chunk_result;

typedef struct vxl_walk {
    const vxl_editing *editing;
    const uint32_t *size;
    void *user;
    size_t bytes_per_thread; /* that `work` needs beyond the usual */
    /* A cube with VXL_NO_VOXEL is skipped, and one that is VXL_UNIFORM is taken whole. Any other is divided,
     * down to chunks. This and `work` set no message. */
    vxl_status (*judge)(const void *user, vxl_workspace *space, const vxl_cube *cube, vxl_survey *survey);
    vxl_status (*work)(const void *user, vxl_workspace *space, vxl_chunk_result *result);
    /* `result` is NULL for a cube that is taken whole, which has those values. */
    vxl_status (*take)(void *user, const vxl_cube *cube, const vxl_voxel_values *values,
                       vxl_chunk_result *result);
} vxl_walk;

vxl_status vxl_run_walk(const vxl_walk *walk);

/* Sets `rows` to the voxels of the window's own 64 cells a side. */
void vxl_draw_rows(const vxl_window *window, vxl_rows *rows);
/* Clears the cells of the chunk's rows that lie outside the box. */
void vxl_clip_rows(const vxl_cube *cube, const vxl_cell_box *box, vxl_rows *rows);
