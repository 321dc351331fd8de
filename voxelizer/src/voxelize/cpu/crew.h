/* How many threads take a region, in what size of tile, and the memory that they work in. */
#pragma once

#include "voxelize/cpu/tile.h"

/* Zeroed, it has no memory. */
typedef struct vxl_crew {
    vxl_tiling tiling;
    size_t threads, window;
    vxl_workbench *benches;   /* one for each thread */
    vxl_surface_chunk *tiles; /* one for each place in the window */
} vxl_crew;

/* Chooses so that even tiles whose every cell is contested stay within the context's budget. Follow it with
 * vxl_crew_free() whatever it returns. */
vxl_status vxl_crew_hire(vxl_context *context, vxl_tiling tiling, const vxl_region *region, vxl_crew *crew);
/* Gives a thread its memory, unless it has it. Leaves no message. */
vxl_status vxl_crew_equip(const vxl_crew *crew, size_t thread);
void vxl_crew_free(vxl_crew *crew);
