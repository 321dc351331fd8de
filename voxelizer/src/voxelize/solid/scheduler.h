/* The state of a solid, and the scheduler that runs one pass at a time over its cubes, in Morton order. */
#pragma once

#include "voxelize/solid/chunk_builder.h"
#include "voxelize/solid/voids.h"

typedef enum vxl_fill_pass { VXL_FIND_VOIDS, VXL_COUNT_BLOCKS, VXL_MAKE_CHUNKS } vxl_fill_pass;

/* A chunk, or a uniform cube: one that is all full or all empty. Its lists are reused from round to round. */
typedef struct vxl_fill_task {
    vxl_traversal_node node;
    bool is_chunk;
    vxl_voxel_values given; /* for its vxl_fill_options */
    const uint8_t *voids;   /* by component, whether it is enclosed; NULL if none is */
    vxl_surface_voxels surface;
    vxl_components components; /* from VXL_FIND_VOIDS, whose uniform cubes are empty */
    vxl_solid_chunk made;      /* from the other passes, whose uniform cubes are full */
} vxl_fill_task;

/* It points into itself, so it must not move. */
typedef struct vxl_solid_volume {
    vxl_volume volume;
    vxl_shape_options shape;
    vxl_context *context;
    vxl_surface_reader surface;
    vxl_shell shell;
    vxl_borders borders;
    vxl_connectivity voids;
    vxl_fill_options options;
    vxl_traversal traversal;
    bool omits_inside; /* it has only the surface and the voids */
    bool is_proxy, is_prepared, is_rewound, found_voxels, may_be_empty;
    double seconds; /* spent voxelizing so far */
    /* The scheduler's own: */
    vxl_fill_pass pass;
    vxl_nearest_children nearest;
    struct vxl_fill_scratch *scratches; /* one for each thread */
    vxl_fill_task *tasks;
    size_t threads, most_tasks;
    vxl_task_queue queue;
} vxl_solid_volume;

vxl_status vxl_scheduler_rewind(vxl_solid_volume *solid, vxl_fill_pass pass);
/* Gives the next finished task, which lasts until the next call, or NULL at the end. */
vxl_status vxl_scheduler_next(vxl_solid_volume *solid, vxl_fill_task **task);
void vxl_scheduler_free(vxl_solid_volume *solid);
