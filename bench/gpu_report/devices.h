/* The two devices of a report, and the results of each as lists. */
#pragma once

#include "compare.h"

#include <egl_context.h>
#include <glad/gl.h>
#include <voxelizer/gl.h>

typedef struct devices {
    char id[16]; /* of the GPU, such as "gpu:0" */
    char name[256];
    bool is_hardware; /* false for a software renderer */
    bool has_timers;  /* its timer queries mean something */
    vxl_context *cpu, *gpu;
    /* The same GPU as an engine has it: a GL context that is current on this thread. */
    vxl_egl egl;
    GladGLContext gl;
    vxl_gl *engine;
} devices;

/* `wanted` is an id, or NULL for the preferred GPU. Close the devices even if this fails. */
bool open_devices(const char *wanted, devices *both, verdict *found);
void close_devices(devices *both);
/* `memory` is the cap, or 0 for the default. */
bool create_context(const char *device, uint64_t memory, vxl_context **context, verdict *found);

typedef struct job {
    const vxl_scene *scene;
    vxl_grid grid;
    vxl_shape_options shape;
} job;

/* These two fill a list that the caller frees, also if they note a problem and return false. */

/* Runs vxl_voxelize(), whose wall time goes to `seconds`. */
bool voxelize_to_list(vxl_context *context, const job *work, voxel_list *list, double *seconds,
                      verdict *found);
/* Reads back a result that is done and has an octree. If it has a list too, the two must be identical. */
bool read_back(const devices *both, const vxl_gl_voxels *voxels, voxel_list *list, verdict *found);
