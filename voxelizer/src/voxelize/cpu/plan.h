/* How many threads take a region, in what size of chunk, and the memory that they work in. */
#pragma once

#include "voxelize/cpu/chunk_task.h"

/* Zeroed, it has no memory. */
typedef struct vxl_cpu_plan {
    vxl_chunking chunking;
    size_t threads, lookahead;
    vxl_scratch *scratches;    /* one for each thread */
    vxl_surface_chunk *chunks; /* one for each place in the lookahead */
} vxl_cpu_plan;

/* Chooses so that even chunks whose every cell is shared stay within the context's budget. Follow it with
 * vxl_cpu_plan_free() whatever it returns. */
vxl_status vxl_cpu_plan_make(vxl_context *context, vxl_chunking chunking, const vxl_region *region,
                             vxl_cpu_plan *plan);
/* Gives a thread its memory, unless it has it. Leaves no message. */
vxl_status vxl_allocate_scratch(const vxl_cpu_plan *plan, size_t thread);
void vxl_cpu_plan_free(vxl_cpu_plan *plan);
