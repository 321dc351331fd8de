/* The handles of <voxelizer/gl.h>. */
#pragma once

#include "voxelize/gl/regions.h"

struct vxl_gl {
    vxl_gl_backend regions; /* first, so that its back end's address is this struct's */
    vxl_gl_voxels *results; /* all that exist, linked by `next` */
    vxl_gl_output spare;    /* the buffers of one that was destroyed, for the next */
    vxl_gl_bricks joined;
    vxl_buffer new_positions;
    vxl_gl_state state; /* the caller's, during a call */
};

/* Where a mesh's vertices lie among the scene's floats. */
typedef struct vxl_gl_mesh_layout {
    uint32_t first_float, vertex_count, stride;
    uint32_t normal_offset; /* 0 if it has no normals */
} vxl_gl_mesh_layout;

struct vxl_gl_scene {
    vxl_gl *owner;
    vxl_device_scene on_device;
    vxl_appearances appearances;
    uint32_t lacks;        /* from vxl_scene_lacks() */
    double projected_area; /* as the scene was at first */
    size_t instance_count, float_count;
    VXL_LIST(vxl_gl_mesh_layout) meshes;
};

/* What a second try needs of a submission. */
typedef struct vxl_gl_submission {
    const vxl_gl_scene *scene; /* NULL before the first submission, and once the scene is destroyed */
    vxl_placement placement;
    vxl_region region;
    /* Copies of the scene's buffers as they were at the submission, made when the scene is next changed. */
    vxl_buffer vertices, transforms;
    bool has_vertices, has_transforms;
} vxl_gl_submission;

struct vxl_gl_voxels {
    vxl_gl *owner;
    vxl_gl_voxels *next;
    vxl_gl_output output;
    vxl_chunk counts; /* of the latest submission that is known to be done */
    bool is_pending;  /* a later one is not */
    vxl_gl_submission latest;
    vxl_gl_capacities capacities;
    /* The reports on the latest submission and on an earlier one. An engine that runs ahead of its GPU never
     * sees the first arrive, so the capacities also grow by what the second says. */
    vxl_gl_report report, earlier_report;
};

/* All GL commands but those on fences lie between these two, which set the caller's state aside and put it
 * back. The first also places a barrier after the caller's commands. The second returns `status`. */
vxl_device *vxl_gl_enter(vxl_context *context, vxl_gl *gl);
vxl_status vxl_gl_leave(vxl_gl *gl, vxl_status status);

vxl_status vxl_gl_check_owner(vxl_context *context, const vxl_gl *gl, const vxl_gl *owner);
/* Copies and checks the shape's options, which cannot ask for a solid here. */
vxl_status vxl_gl_read_shape(vxl_context *context, const vxl_shape_options *theirs, vxl_shape_options *ours);

/* results.c */
vxl_status vxl_gl_add_result(vxl_gl *gl, uint32_t flags, vxl_gl_voxels **voxels);
/* Destroys the result. Its buffers are kept for the next one if there are no spare ones yet. */
void vxl_gl_remove_result(vxl_gl *gl, vxl_gl_voxels *voxels);
/* Checks that a copy may use these bytes of the caller's buffer. `what` names them in messages. */
vxl_status vxl_check_callers_buffer(vxl_device *device, const char *what, GLuint buffer, uint64_t offset,
                                    uint64_t bytes);

/* submit.c. Reads the latest submission's report, if it has arrived or `waits` is set, and queues another try
 * if that is needed. It calls vxl_gl_enter() itself. */
vxl_status vxl_gl_collect(vxl_context *context, vxl_gl_voxels *voxels, bool waits);
