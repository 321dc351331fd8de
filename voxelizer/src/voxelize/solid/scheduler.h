/* One pass over a solid's cubes in Morton order. The calling thread gathers a batch of them, with their
 * surface voxels, and then all threads fill its tiles. */
#pragma once

#include "voxelize/solid/chunk_builder.h"
#include "voxelize/solid/voids.h"

typedef enum vxl_fill_pass { VXL_FIND_VOIDS, VXL_COUNT_BLOCKS, VXL_MAKE_CHUNKS } vxl_fill_pass;

/* A tile, or a cube that is all alike. Its lists keep their room from one batch to the next. */
typedef struct vxl_fill_task {
    vxl_traversal_node node;
    bool is_chunk;
    uint32_t interior_colour;
    const uint8_t *voids; /* by space, or NULL */
    vxl_surface_voxels surface;
    vxl_components components; /* what the first pass finds in a tile. Another cube is then empty. */
    vxl_solid_chunk made;      /* what the others do. Another cube is then one leaf. */
} vxl_fill_task;

/* Set the first five fields and the two of the descent, and zero the rest. It must not move. */
typedef struct vxl_fill_scheduler {
    vxl_context *context;
    vxl_surface_reader *surface;
    const vxl_borders *borders;
    const vxl_voids *voids;
    vxl_fill_options options;
    vxl_traversal traversal;

    vxl_fill_pass pass;
    vxl_nearest_children nearest;
    struct vxl_fill_scratch *scratches; /* one for each thread */
    vxl_fill_task *tasks;
    size_t threads, most_tasks;
    vxl_task_queue queue;
} vxl_fill_scheduler;

vxl_status vxl_scheduler_rewind(vxl_fill_scheduler *scheduler, vxl_fill_pass pass);
/* The task lasts until the next call. NULL at the end. */
vxl_status vxl_scheduler_next(vxl_fill_scheduler *scheduler, vxl_fill_task **task);
bool vxl_scheduler_is_spent(const vxl_fill_scheduler *scheduler);
void vxl_scheduler_free(vxl_fill_scheduler *scheduler);
