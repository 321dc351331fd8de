/* A parallel loop with progress, on a pool of the context's threads. */
#pragma once

#include "base/context.h"

/* Runs on any thread, so it leaves the context alone and keeps its outcome with its own data. */
typedef void (*vxl_indexed_fn)(void *argument, size_t index);

typedef struct vxl_progress_range {
    vxl_stage stage;
    double from, to;
} vxl_progress_range;

/* Runs tasks 0 to count - 1, on fewer threads if no more can start. Fails only when cancelled, and some tasks
 * have then not run. With an empty range there is no progress and no cancelling. */
vxl_status vxl_parallel(vxl_context *context, vxl_progress_range range, size_t count, vxl_indexed_fn task,
                        void *argument);
