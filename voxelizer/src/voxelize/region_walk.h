/* Takes a job's regions through a back end in Morton order, and splits those that are too large for it. */
#pragma once

#include "voxelize/backend.h"
#include "voxelize/visibility.h"

typedef struct vxl_region_walk {
    vxl_volume volume; /* the surface voxels */
    vxl_context *context;
    vxl_backend *backend;
    vxl_placement placement;
    vxl_visibility visibility;      /* planned at the start, and drawn when the back end gets the scene */
    const vxl_wanted_cells *wanted; /* the placement's, unless all is needed for now */
    vxl_region waiting[VXL_BLOCK_NODES * VXL_MAX_LEVELS]; /* a stack: the next region is the last */
    size_t waiting_count;
    vxl_region running; /* in the back end now; it has no triangles if there is none */
    bool backend_has_scene, found_voxels, has_moved, may_be_empty;
    double expected_voxels;
    double done, running_done; /* progress from 0 to 1: of the job before that region, and within it */
    double voxelize_seconds;
} vxl_region_walk;

/* The back end may still be starting. Follow it with vxl_region_walk_end() whatever it returns. */
vxl_status vxl_region_walk_begin(vxl_context *context, vxl_backend *backend, const vxl_voxel_spec *spec,
                                 vxl_region_walk *walk);
void vxl_region_walk_end(vxl_region_walk *walk);

/* Has the back end make the next chunk that has voxels, and gives its counts. At the end, `counts->voxels` is
 * 0. A job without any voxel is VXL_ERROR_EMPTY, unless it may be empty. */
vxl_status vxl_region_walk_next(vxl_region_walk *walk, vxl_detail detail, vxl_chunk *counts);
/* Gives that chunk, which lasts until the next, and has the back end start on what follows. */
vxl_status vxl_region_walk_read(vxl_region_walk *walk, const vxl_surface_chunk **surface);
/* Fails with VXL_ERROR_EMPTY, and a message that says why the job has no voxels. */
vxl_status vxl_region_walk_found_nothing(const vxl_region_walk *walk);
