/* Runs one pass over a solid's cubes in Morton order. It works in rounds: the calling thread gathers some
 * cubes with their faces and surface voxels, and then all threads fill those that are chunks. */
#pragma once

#include "voxelize/solid/chunk_builder.h"
#include "voxelize/solid/voids.h"

typedef enum vxl_fill_pass { VXL_FIND_VOIDS, VXL_COUNT_BLOCKS, VXL_MAKE_CHUNKS } vxl_fill_pass;

/* A chunk, or a uniform cube: one that is all full or all empty. Its lists are reused from round to round. */
typedef struct vxl_fill_task {
    vxl_traversal_node node;
    bool is_chunk;
    uint32_t interior_colour;
    const uint8_t *voids; /* by component, whether it is enclosed; NULL if none is */
    vxl_surface_voxels surface;
    vxl_components components; /* from VXL_FIND_VOIDS, whose uniform cubes are empty */
    vxl_solid_chunk made;      /* from the other passes, whose uniform cubes are full */
} vxl_fill_task;

/* Set the first five fields and the traversal's first two, and zero the rest. It must not move. */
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
/* Gives the next finished task, which lasts until the next call, or NULL at the end. */
vxl_status vxl_scheduler_next(vxl_fill_scheduler *scheduler, vxl_fill_task **task);
void vxl_scheduler_free(vxl_fill_scheduler *scheduler);
