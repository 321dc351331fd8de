/* Run-length coding of a label channel, in Morton order. A voxel has the value of the run that holds its
 * cell, or else 0. A run may pass over empty cells, so there need be only one for each change of value. */
#pragma once

#include "base/list.h"
#include "volume/cube.h"

typedef struct vxl_label_run {
    uint64_t first, last; /* Morton numbers */
    uint32_t value;
    bool hides_others; /* set by voxelizing: a greater value also reached one of its cells */
} vxl_label_run;

/* The runs are in Morton order, and do not overlap. */
typedef struct vxl_runs {
    const vxl_label_run *at;
    size_t count;
} vxl_runs;

typedef VXL_LIST(vxl_label_run) vxl_run_list;

static inline vxl_runs vxl_runs_in(const vxl_run_list *list) {
    return (vxl_runs){list->at, list->count};
}

/* Returns the runs that have a cell in the range. The first and the last may reach beyond it. */
vxl_runs vxl_runs_meeting(vxl_runs runs, vxl_cell_range cells);
uint32_t vxl_label_at(vxl_runs runs, const uint32_t cell[3]);

/* Appends a run, and joins it to the last one if their values are equal. The two may share one cell, which
 * then goes to the lesser value, with 0 counting as the greatest. */
vxl_status vxl_append_run(vxl_context *context, vxl_run_list *list, vxl_label_run run);
/* Appends the parts of the runs that lie in the cube, scaled to a grid `dropped_levels` coarser. */
vxl_status vxl_append_runs(vxl_context *context, vxl_run_list *list, vxl_runs runs, const vxl_cube *cube,
                           uint32_t dropped_levels);
