/* One pass over a solid's cubes in Morton order. The calling thread gathers a batch of them, with their
 * surface voxels, and then all threads fill its tiles. */
#pragma once

#include "voxelize/solid/pockets.h"
#include "voxelize/solid/tree.h"

typedef enum vxl_fill_pass { VXL_FIND_SPACES, VXL_COUNT_BLOCKS, VXL_MAKE_NODES } vxl_fill_pass;

/* A tile, or a cube that is all alike. Its lists keep their room from one batch to the next. */
typedef struct vxl_fill_task {
    vxl_site site;
    bool is_tile;
    uint32_t inner_leaf;
    const uint8_t *pockets; /* by space, or NULL */
    vxl_surface_voxels surface;
    vxl_spaces spaces;   /* what the first pass finds in a tile. Another cube is then empty. */
    vxl_solid_tree made; /* what the others do. Another cube is then one leaf. */
} vxl_fill_task;

/* Set the first five fields and the two of the descent, and zero the rest. It must not move. */
typedef struct vxl_filler {
    vxl_context *context;
    vxl_surface_feed *surface;
    const vxl_beyond *beyond;
    const vxl_pockets *pockets;
    vxl_tree_rules rules;
    vxl_descent descent;

    vxl_fill_pass pass;
    vxl_nearest_children nearest;
    struct vxl_fill_bench *benches; /* one for each thread */
    vxl_fill_task *tasks;
    size_t threads, most_tasks;
    vxl_task_queue queue;
} vxl_filler;

vxl_status vxl_filler_rewind(vxl_filler *filler, vxl_fill_pass pass);
/* The task lasts until the next call. NULL at the end. */
vxl_status vxl_filler_next(vxl_filler *filler, vxl_fill_task **task);
bool vxl_filler_is_spent(const vxl_filler *filler);
void vxl_filler_free(vxl_filler *filler);
