/* The engine as a back end: it takes the regions of a walk, one job each. */
#pragma once

#include "voxelize/backend.h"
#include "voxelize/gl/engine.h"

typedef struct vxl_gl_backend {
    vxl_backend backend; /* its calls depend on whose GL context this is */
    vxl_engine engine;
    const vxl_placement *placement;
    vxl_device_scene scene;
    bool is_read_back;
    vxl_gl_output *output;        /* optional: where the next region's result is to go */
    vxl_gl_capacities capacities; /* the last region's, which the next keeps if it is about as large */
    double last_triangles, last_voxels;
    /* The device fills one of these while the host reads the other. */
    struct vxl_gl_region_result {
        vxl_gl_report report;
        vxl_gl_outcome outcome;
    } results[2];
    int filling;
    vxl_surface_chunk surface; /* its bricks and channels lie in a report */
} vxl_gl_backend;

/* These need the GL context. `placement` must be set for the first. The second voxelizes the back end's
 * region. The last does not free the struct itself. */
vxl_status vxl_gl_backend_set_scene(vxl_gl_backend *self);
vxl_status vxl_gl_backend_voxelize(vxl_gl_backend *self);
void vxl_gl_backend_close(vxl_gl_backend *self);

/* These do not. The first takes over the region that has just been voxelized, and gives its counts. The
 * second makes its chunk, and may run while the next region is voxelized. */
const vxl_gl_outcome *vxl_gl_backend_take(vxl_gl_backend *self);
vxl_status vxl_gl_backend_read(vxl_context *context, vxl_gl_backend *self);
